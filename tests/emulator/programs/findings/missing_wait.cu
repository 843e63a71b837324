// The host reads managed memory while the kernel may still run.
__global__ void set(int* answer) {
    *answer = 42;
}

int main() {
    int* answer;
    cudaMallocManaged(&answer, sizeof(int));
    set<<<1, 1>>>(answer);
    printf("%d\n", *answer); // error: missing_wait
    cudaFree(answer);
}
