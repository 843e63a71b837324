// More than 48 KiB has to be asked for first.
__global__ void idle() {}

int main() {
    idle<<<1, 32, 65536>>>(); // error: too_much_shared_memory
}
