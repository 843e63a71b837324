// The division rounds down to no blocks.
__global__ void idle() {}

int main() {
    const int n = 30;
    idle<<<n / 32, 32>>>(); // error: empty_grid
}
