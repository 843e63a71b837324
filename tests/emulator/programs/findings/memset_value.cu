// The value does not fit a byte.
int main() {
    int* distances;
    cudaMalloc(&distances, 8 * sizeof(int));
    cudaMemset(distances, 1000000, 8 * sizeof(int)); // warning: memset_value
    cudaFree(distances);
}
