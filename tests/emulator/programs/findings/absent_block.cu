#include <cooperative_groups.h>

__global__ void __cluster_dims__(2) swap(int* data) {
    __shared__ int own;
    const cooperative_groups::cluster_group cluster = cooperative_groups::this_cluster();
    *cluster.map_shared_rank(&own, 1 - blockIdx.x) = 1; // error: absent_block
    cluster.sync();
    data[blockIdx.x] = own;
}

int main() {
    int* data;
    cudaMalloc(&data, 64 * sizeof(int));
    cudaMemset(data, 0, 64 * sizeof(int));
    swap<<<2, 1>>>(data);
    cudaFree(data);
}
