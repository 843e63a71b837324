// The first buffer is lost when its pointer is used again.
int main() {
    char* bytes;
    cudaMalloc(&bytes, 10); // warning: leak
    cudaMalloc(&bytes, 20);
    cudaFree(bytes);
}
