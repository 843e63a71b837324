// The host fills device memory itself.
int main() {
    float* values;
    cudaMalloc(&values, sizeof(float));
    values[0] = 1; // error: device_pointer
    cudaFree(values);
}
