// There is no place to put the event.
int main() {
    cudaEventCreate(nullptr); // error: invalid_argument
}
