// A grid may not be this high.
__global__ void idle() {}

int main() {
    idle<<<dim3(1, 70000), 32>>>(); // error: invalid_launch
}
