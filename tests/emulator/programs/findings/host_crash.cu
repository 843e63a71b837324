// The host has a null pointer of its own.
int main() {
    int* volatile missing = nullptr;
    return *missing; // error: host_crash
}
