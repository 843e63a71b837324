// One buffer is freed twice.
int main() {
    int* data;
    cudaMalloc(&data, 4);
    cudaFree(data);
    cudaFree(data); // error: bad_free
}
