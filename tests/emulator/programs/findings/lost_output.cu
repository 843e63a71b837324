#include <cstdio>

__global__ void greet() {
    printf("hello\n");
}

int main() {
    greet<<<1, 1>>>(); // error: lost_output
}
