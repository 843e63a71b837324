// No device has a terabyte.
int main() {
    char* bytes;
    cudaMalloc(&bytes, 1ULL << 40); // error: out_of_memory
}
