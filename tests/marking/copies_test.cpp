// Likely copies.
#include "course.h"

#include <regex>

using namespace gpulab::test;

namespace {

// The files need not compile, and do so faster for that.
std::string unbuilt(const std::string& code) {
    return "#include <absent.h>\n" + code;
}

constexpr const char* summing_kernel = R"(
__global__ void sum(const float* x, size_t n, float* total) {
    __shared__ float part[256];
    float mine = 0; // this thread's share
    for (size_t i = blockIdx.x * 256 + threadIdx.x; i < n; i += gridDim.x * 256) mine += x[i];
    part[threadIdx.x] = mine;
    for (int half = 128; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half) part[threadIdx.x] = plus(part[threadIdx.x], part[threadIdx.x + half]);
    }
    if (threadIdx.x == 0) atomicAdd(total, part[0]);
})";
constexpr const char* summing_helper =
    "\n__device__ float plus(float a, float b) { return a + b; }";
constexpr const char* summing_solve = R"(
void solve(const Problem& p) { cudaMemset(p.sum, 0, 4); sum<<<64, 256>>>(p.x, p.n, p.sum); })";

std::string renamed(const std::string& code) {
    return std::regex_replace(
        code, std::regex(R"(([^.\w])(sum|part|mine|half|total|plus|x|n|i|p)\b)"), "$1my_$2");
}

} // namespace

TEST_CASE("renaming, reordering and comments hide no copy, and change no grade") {
    const Course course;
    course.write("week3.yaml", "exercises: [{exercise: reduction/sequential, points: 10}]");
    REQUIRE(course.gpulab({"starter", "reduction"}).exit_code == 0);
    const std::string starter = read_file(course / "reduction/sequential.cu");
    const std::string original = std::string(summing_helper) + summing_kernel + summing_solve;
    const std::string reordered = std::string(summing_solve) + "/* all my own work */" +
                                  edited(summing_kernel, "this thread's share", "{") +
                                  summing_helper;
    course.write_all("class", {{"ann/a.cu", unbuilt(original)},
                               {"bo/a.cu", unbuilt(renamed(reordered))},
                               {"cy/a.cu", unbuilt(right_solution("reduction/sequential"))},
                               {"di/a.cu", unbuilt(right_solution("reduction/shuffle"))},
                               {"ed/a.cu", unbuilt(starter)},
                               {"flo/a.cu", unbuilt(starter)}});
    CHECK(course.mark("class").exit_code == 0);
    auto pairs = course.csv_rows("out/copies.csv", "first");
    CHECK(pairs.size() == 1);
    CHECK(pairs["ann"]["second"] == "bo");
    CHECK(std::stod(pairs["ann"]["similarity"]) > 0.9);

    // Late work is compared with what came before, and a group is not a copy of itself.
    course.write("late/Team/a.cu", unbuilt(right_solution("reduction/shuffle")));
    course.write("sheet.csv", "ID,Group,week3\nann,,\ndi,,\ngus,Team,\nhal,Team,\n");
    course.mark("late", {"--resume", "--gradebook", "sheet.csv"});
    CHECK(course.column("out/copies.csv", "first", "second") ==
          Files{{"ann", "bo"}, {"di", "gus"}});
    CHECK(read_file(course / "out/changes.csv") != has(",di,"));
}

TEST_CASE("independent solutions of vector_add are no copies, however alike they come out") {
    const Course course;
    const std::string checked = R"(
        #define CHECK(call) do { cudaError_t e = (call); if (e != cudaSuccess) { \
            fprintf(stderr, "%s:%d %s\n", __FILE__, __LINE__, cudaGetErrorString(e)); exit(1); } } while (0)
        __global__ void add(const float* a, const float* b, float* c, size_t n) {
            size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
            if (i < n) { c[i] = a[i] + b[i]; }
        }
        void solve(const Problem& p) {
            const int threads = 256;
            const int blocks = (p.n + threads - 1) / threads;
            add<<<blocks, threads>>>(p.a, p.b, p.c, p.n);
            CHECK(cudaGetLastError());
            CHECK(cudaDeviceSynchronize());
        })";
    int student = 0;
    for (const std::string& code :
         {adding(), checked, right_solution("vector_add/thread_per_element"),
          right_solution("vector_add/grid_stride")}) {
        for (const std::string& form : {code, renamed(code)}) {
            course.write("class/" + std::to_string(++student) + "/" + usual_file, unbuilt(form));
        }
    }
    course.mark("class");
    CHECK(course.rows().size() == 8);
    CHECK(read_file(course / "out/copies.csv") == "first,second,similarity\n");
}
