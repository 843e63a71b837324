// A pointer hides the call from the compiler.
__global__ void idle() {} // error: execution_space

int main() {
    void (*volatile call)() = idle;
    call();
}
