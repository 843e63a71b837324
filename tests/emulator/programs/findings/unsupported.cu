// The emulator has one process.
int main() {
    cudaIpcMemHandle_t handle;
    cudaIpcGetMemHandle(&handle, nullptr); // error: unsupported
}
