// Nothing was allocated for one member.
struct Job {
    int* result;
};

__global__ void copy(Job job) {
    *job.result = 1; // error: null_pointer
}

int main() {
    copy<<<1, 1>>>({});
}
