// The two pointers are in the wrong order.
int main() {
    int on_host = 0, *on_device;
    cudaMalloc(&on_device, 4);
    cudaMemcpy(&on_host, on_device, 4, cudaMemcpyHostToDevice); // error: wrong_direction
    cudaFree(on_device);
}
