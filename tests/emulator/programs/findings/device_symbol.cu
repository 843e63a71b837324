// A symbol is given by its name, and not by its address.
__device__ int total;

int main() {
    int on_host;
    cudaMemcpyFromSymbol(&on_host, &total, sizeof on_host); // error: device_symbol
}
