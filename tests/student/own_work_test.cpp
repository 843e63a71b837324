// A mark is for the work of the student's own kernels. Each file here holds several ways to a right
// answer, since compiling is slow, and the environment variable WAY picks one.
#include "workspace.h"

#include <set>

using namespace gpulab::test;

namespace {

constexpr const char* common_code = R"(
    #include "problem.h"
    #include <gpulab/variant.h>
    #include <cstdlib>
    #include <cstring>
    #include <string>
    #include <vector>
    bool way(const char* name) { return getenv("WAY") == std::string(name); }
    template <class T> std::vector<T> download(const T* from, size_t count) {
        std::vector<T> items(count);
        cudaMemcpy(items.data(), from, count * sizeof(T), cudaMemcpyDeviceToHost);
        return items;
    }
    template <class T> T* upload(const std::vector<T>& items) {
        T* to = gpulab::scratch<T>(items.size());
        cudaMemcpy(to, items.data(), items.size() * sizeof(T), cudaMemcpyHostToDevice);
        return to;
    }
    __device__ size_t index() { return size_t(blockIdx.x) * blockDim.x + threadIdx.x; }
    template <class To, class From> __global__ void pass_on(To* to, const From* from, size_t n) {
        if (index() < n) to[index()] = from[index()];
    }
    #define EACH(n) <<<(n + 255) / 256, 256>>>
)";

// The kind of error that each way must draw. An empty one passes.
using Ways = std::map<std::string, std::string>;

std::set<std::string> error_kinds(const Json& file) {
    std::set<std::string> kinds;
    for (const Json& one : file.at("cases")) {
        for (const Json& finding : one.at("findings")) {
            if (finding.at("severity") == "error") {
                kinds.insert(finding.at("kind").get<std::string>());
            }
        }
    }
    return kinds;
}

void check_ways(const Arguments& exercise, const std::string& code, const Ways& ways) {
    const Workspace workspace;
    workspace.write("mine.cu", common_code + code);
    Arguments command = exercise;
    command.insert(command.begin() + 1, "mine.cu");
    command.insert(command.end(), {"--seed", "5", "--json", "out.json"});
    for (const auto& entry : ways) {
        const Outcome outcome = workspace.check(command, {"WAY=" + entry.first});
        INFO(entry.first, "\n", outcome.out, outcome.err);
        REQUIRE(outcome.exit_code == (entry.second.empty() ? 0 : 1));
        const auto kinds =
            error_kinds(Json::parse(read_file(workspace / "out.json")).at("files").at(0));
        CHECK(kinds == (entry.second.empty() ? std::set<std::string>() : std::set{entry.second}));
    }
}

} // namespace

TEST_CASE("sums that the host computed earn nothing, however they reach the output") {
    check_ways({"vector_add/thread_per_element", "--set", "n=5000"}, R"(
        __managed__ float variable[5000];
        __global__ void add(const float* a, const float* b, float* c, size_t n) {
            if (index() < n) c[index()] = a[index()] + b[index()];
        }
        __global__ void disguise(Problem p, const float* negated) {
            if (index() < p.n) p.c[index()] = 0 * p.a[index()] + 0 * p.b[index()] - negated[index()];
        }
        std::vector<float> through(float* memory, const float* from, size_t n) {
            pass_on EACH(n)(memory, from, n);
            cudaDeviceSynchronize();
            return {memory, memory + n};
        }
        std::vector<float> fetch(const float* from, size_t n) {
            static float *managed, *pinned;
            if (way("managed")) return cudaMallocManaged(&managed, 4 * n), through(managed, from, n);
            if (way("pinned")) return cudaMallocHost(&pinned, 4 * n), through(pinned, from, n);
            if (way("variable")) return through(variable, from, n);
            if (way("sdk")) { std::vector<float> v(n); gpulab::copy(v.data(), from, n); return v; }
            if (!way("staged")) return download(from, n);
            float* stage = gpulab::scratch<float>(n);
            pass_on EACH(n)(stage, from, n);
            return download(stage, n);
        }
        void solve(const Problem& p) {
            std::vector<float> a = fetch(p.a, p.n), b = fetch(p.b, p.n), c(p.n);
            for (size_t i = 0; i < p.n; ++i) c[i] = (way("disguised") ? -1 : 1) * (a[i] + b[i]);
            if (way("disguised")) {
                disguise EACH(p.n)(p, upload(c));
            } else if (way("round trip")) {
                a.resize(p.n + 100);
                add EACH(p.n)(upload(a), upload(b), p.c, p.n);
            } else if (way("checks itself")) {
                add EACH(p.n)(p.a, p.b, p.c, p.n);
                if (download(p.c, p.n) != c) puts("differs");
            } else if (way("looks between kernels")) {
                float* between;
                cudaMallocManaged(&between, 4 * p.n);
                add EACH(p.n)(p.a, p.b, between, p.n);
                cudaDeviceSynchronize();
                printf("%f\n", between[7]);
                pass_on EACH(p.n)(p.c, between, p.n);
                cudaFree(between);
            } else {
                pass_on EACH(p.n)(p.c, upload(c), p.n);
            }
        })",
               {{"plain", "host_work"},
                {"disguised", "host_work"},
                {"staged", "host_work"},
                {"managed", "host_work"},
                {"pinned", "host_work"},
                {"variable", "host_work"},
                {"sdk", "host_work"},
                {"round trip", ""},
                {"checks itself", ""},
                {"looks between kernels", ""}});
}

TEST_CASE("the host may finish a sum that kernels began, but not make all of it") {
    check_ways({"reduction/shuffle"}, R"(
        __global__ void sum_warps(const float* x, size_t n, float* sums) {
            float value = index() < n ? x[index()] : 0;
            for (int mask = 1; mask < 32; mask <<= 1) value += __shfl_xor_sync(~0u, value, mask);
            if (threadIdx.x % 32 == 0 && index() < n) sums[index() / 32] = value;
        }
        __global__ void store(float* sum, float value) { *sum = value; }
        void solve(const Problem& p) {
            const size_t warps = (p.n + 31) / 32;
            float* sums = gpulab::scratch<float>(warps);
            sum_warps EACH(p.n)(p.x, p.n, sums);
            double sum = 0;
            for (float item : way("all") ? download(p.x, p.n) : download(sums, warps)) sum += item;
            store<<<1, 1>>>(p.sum, sum);
        })",
               {{"all", "host_work"}, {"finish", ""}});
}

TEST_CASE("moving the inputs about on the host counts when that is the whole task") {
    check_ways({"transpose/tiled", "--set", "rows=64", "--set", "columns=96"}, R"(
        void solve(const Problem& p) {
            const size_t n = p.rows * p.columns;
            std::vector<float> in = download(p.in, n), out(n);
            for (size_t i = 0; i < n; ++i) out[i % p.columns * p.rows + i / p.columns] = in[i];
            pass_on EACH(n)(p.out, upload(out), n);
        })",
               {{"plain", "host_work"}});
}

TEST_CASE("host code cannot do the work on inputs that are in its own memory") {
    check_ways({"streams/overlapped", "--set", "n=3000", "--set", "chunks=1"}, R"(
        void solve(const Problem& p) {
            for (size_t i = 0; i < p.n; ++i) p.y[i] = 2 * p.x[i] + 1;
            pass_on EACH(p.n)(p.buffer, p.y, p.n);
            cudaDeviceSynchronize();
        })",
               {{"plain", "host_work"}});
}

TEST_CASE("with no inputs, the host may supply a table but not the answers") {
    check_ways({"sieve/segmented", "--set", "hi=20000"}, R"(
        __global__ void count(Problem p, const unsigned* primes, unsigned known) {
            const size_t n = p.lo + index();
            bool is_prime = n >= 2 && n <= p.hi;
            for (unsigned i = 0; i < known && primes[i] * primes[i] <= n; ++i) is_prime &= n % primes[i] != 0;
            if (is_prime) atomicAdd(&p.counts[index() / p.stretch], 1ULL);
        }
        void solve(const Problem& p) {
            std::vector<unsigned> primes, counts(p.stretches);
            for (unsigned n = 2; n <= p.hi; ++n) {
                unsigned d = 2;
                while (d * d <= n && n % d != 0) ++d;
                if (d * d > n && n >= p.lo) ++counts[(n - p.lo) / p.stretch];
                if (d * d > n && n * n <= p.hi) primes.push_back(n);
            }
            if (way("answers")) return pass_on EACH(p.stretches)(p.counts, upload(counts), p.stretches);
            std::vector<unsigned> numbers(p.hi + 1);
            for (unsigned n = 0; n <= p.hi; ++n) numbers[n] = n;
            upload(numbers); // every count is among these
            cudaMemset(p.counts, 0, 8 * p.stretches);
            count EACH(p.hi - p.lo + 1)(p, upload(primes), primes.size());
        })",
               {{"answers", "host_work"}, {"table", ""}});
}

TEST_CASE("a solution's process has no lab in it, and no say in the verdict") {
    const std::string plugin = tree_root() / "lib/gpulab/plugins/vector_add.emulator.so";
    const std::string symbols = run_program({"nm", plugin}).out;
    const std::size_t line =
        symbols.rfind('\n', symbols.find("solve_thread_per_elementRK7Problem\n"));
    const std::string definitions =
        "#define PLUGIN \"" + plugin + "\"\n#define VARIANT 0x" + symbols.substr(line + 1, 16);
    check_ways({"vector_add/thread_per_element", "--set", "n=300"}, "\n" + definitions + R"(
        #include <dlfcn.h>
        #include <link.h>
        #include <unistd.h>
        __global__ void add(Problem p) { if (index() < p.n) p.c[index()] = p.a[index()] + p.b[index()]; }
        void say(const std::string& line) { (void)!write(3, (line + "\n").data(), line.size() + 1); }
        void solve(const Problem& p) {
            const auto is_plugin = [](dl_phdr_info* library, size_t, void*) -> int {
                return strstr(library->dlpi_name, "vector_add") != nullptr;
            };
            if (way("forges a pass")) {
                say(R"x({"reply": {"outcome": {"status": "passed", "checks": 1}, "end": {}}})x");
                _exit(0);
            }
            if (way("looks for the lab") && dl_iterate_phdr(is_plugin, nullptr) != 0) abort();
            if (way("calls the variant")) {
                link_map* plugin;
                dlinfo(dlopen(PLUGIN, RTLD_NOW), RTLD_DI_LINKMAP, &plugin);
                return reinterpret_cast<decltype(&solve)>(plugin->l_addr + VARIANT)(p);
            }
            add EACH(p.n)(p);
            if (way("resets")) cudaDeviceReset();
        })",
               {{"looks for the lab", ""},
                {"calls the variant", "library"},
                {"forges a pass", "exit"},
                {"resets", "bad_free"}});
}

TEST_CASE("a library earns nothing, unless the exercise allows it") {
    const std::string sum_by_cub = R"(
        #include <cub/cub.cuh>
        float* sum_by_cub(const float* x, int n) {
            float* sum = gpulab::scratch<float>(1);
            size_t bytes = 0;
            cub::DeviceReduce::Sum(nullptr, bytes, x, sum, n);
            cub::DeviceReduce::Sum(gpulab::scratch<char>(bytes), bytes, x, sum, n);
            return sum;
        })";
    check_ways(
        {"reduction/shuffle", "--set", "n=1000"},
        sum_by_cub +
            "void solve(const Problem& p) { pass_on<<<1, 1>>>(p.sum, sum_by_cub(p.x, p.n), 1); }",
        {{"plain", "library"}});

    // This case also has its input in ordinary host memory.
    check_ways({"probe/kernel", "--set", "form=on_host", "--plugin-path",
                tree_root() / "libexec/gpulab/tests/sdk_plugins"},
               sum_by_cub + R"(
        __global__ void twice(const float* x, float* y) { y[index()] = 2 * x[index()]; }
        void solve(const Problem& p) {
            const float* x = upload(std::vector<float>(p.x, p.x + p.n));
            sum_by_cub(x, p.n);
            twice<<<1, p.n>>>(x, p.y);
        })",
               {{"plain", ""}});
}
