// The likely mistakes in each exercise, each with the edge case that catches it.
//
// Compiling is slow, so all the mistakes of an exercise go into one file, and the environment
// variable CHANGE picks one when the file runs.
#include "workspace.h"

using namespace gpulab::test;

namespace {

struct Change {
    // A piece of the right solution, with the expression to replace between two @. If this is
    // empty, `replacement` is a statement that runs after the right solution.
    std::string place;
    std::string replacement;
    std::string edge_case; // as JSON
    std::string finding{}; // its kind, perhaps with the item that it names
    std::string hint{};    // in the feedback, where no other test looks for it
    bool is_wrong = true;
};

constexpr const char* file_start = R"(
    #include <cstdlib>
    #include <vector>
    __device__ int device_change;
    int host_change() { return atoi(getenv("CHANGE")); }
    template <class T> void through_host(T* to, const T* from, size_t count) {
        std::vector<T> items(count);
        cudaMemcpy(items.data(), from, count * sizeof(T), cudaMemcpyDeviceToHost);
        cudaMemcpy(to, items.data(), count * sizeof(T), cudaMemcpyHostToDevice);
    }
    template <class T> void through_host(T* data, size_t count) { through_host(data, data, count); }
)";

std::string with_changes(std::string source, const std::vector<Change>& changes) {
    std::string afterwards;
    for (std::size_t i = 0; i < changes.size(); ++i) {
        const auto& [place, replacement, edge_case, finding, hint, is_wrong] = changes[i];
        const std::string is_chosen = " == " + std::to_string(i);
        if (place.empty()) {
            afterwards += "if (change" + is_chosen + ") { ";
            afterwards += replacement + "; }\n";
            continue;
        }
        std::string plain = place;
        std::erase(plain, '@');
        // In each of these solutions, the kernels come before all host code.
        const bool on_host = source.find(plain) > source.find("\n}\n", source.rfind("__global__"));
        std::string chosen = place;
        chosen.replace(chosen.rfind('@'), 1, "))");
        chosen.replace(chosen.find('@'), 1, "@ ? (" + replacement + ") : (");
        chosen.replace(chosen.find('@'), 1,
                       (on_host ? "(host_change()" : "(device_change") + is_chosen);
        source = edited(source, plain, chosen);
    }
    return file_start + edited(source, "void solve(", "void changed_solve(") + R"(
        void solve(const Problem& p) {
            const int change = host_change();
            cudaMemcpyToSymbol(device_change, &change, sizeof change);
            changed_solve(p);
        )" +
           afterwards + "}";
}

void check_changes(const std::string& lab, const std::string& exercise,
                   const std::vector<Change>& changes) {
    const Workspace workspace;
    const std::string name = lab + "/" + exercise;
    workspace.write("mine.cu", with_changes(right_solution(name), changes));
    const Json description = Json::parse(run_gpulab({"describe", lab, "--json"}).out);
    Json edge_cases;
    for (const Json& one : description.at("exercises")) {
        edge_cases = one.at("name") == exercise ? one.at("edge_cases") : edge_cases;
    }
    const auto check = [&](const Json& params, std::size_t change) {
        Arguments command{name,        "mine.cu", "--seed", "81",
                          "--timeout", "10m",     "--json", "out.json"};
        for (const auto& param : params.items()) {
            std::string setting = "--set=" + param.key() + "=" + param.value().dump();
            std::erase(setting, '"');
            command.push_back(setting);
        }
        return workspace.check(command, {"CHANGE=" + std::to_string(change)});
    };
    const Outcome unchanged = check(edge_cases.at(2), changes.size());
    REQUIRE_MESSAGE(unchanged.exit_code == 0, unchanged.out, unchanged.err);
    for (std::size_t i = 0; i < changes.size(); ++i) {
        const Json params = Json::parse(changes[i].edge_case);
        const Outcome outcome = check(params, i);
        INFO(changes[i].replacement, "\n", outcome.out, outcome.err);
        CHECK(std::count(edge_cases.begin(), edge_cases.end(), params) == 1);
        CHECK(outcome.exit_code == (changes[i].is_wrong ? 1 : 0));
        const std::set<std::string> found =
            findings_in(Json::parse(read_file(workspace / "out.json")).at("files").at(0));
        CHECK(outcome.out == has(changes[i].hint));
        INFO(Json(found).dump());
        CHECK((changes[i].finding.empty() || found.contains(changes[i].finding)));
    }
}

Change from_host(const std::string& statement, const std::string& edge_case) {
    return {"", statement, edge_case, "host_output"};
}

} // namespace

TEST_CASE("the edge cases of pipeline catch its likely mistakes") {
    const std::string small = R"({"n": 33, "input": "random"})";
    check_changes(
        "pipeline", "three_kernels",
        {{"@value * value@", "(long)(unsigned(t) * unsigned(t))", R"({"n": 65537})",
          "wrong_answer A[65536]"},
         {"@value * value@", "(long)int(unsigned(t) * unsigned(t))", R"({"n": 65537})",
          "wrong_answer A[46341]", "32-bit overflow"},
         {"@value * value@", "(long)(double(value) * double(value))", small},
         {"@x ? x[t] : t@", "t", R"({"n": 1, "input": "random"})", "wrong_answer A[0]"},
         {"@x[t]@", "(int)x[+t]", small},
         {"* @blockDim.x@", "256", R"({"n": 5000, "block": 48, "input": "random"})"},
         {"@a[n - t - 1]@", "a[t]", R"({"n": 2})"},
         {"@b[n - t - 1] + 4@", "4", R"({"n": 2})", "wrong_answer C[0]"},
         {"@(p.n + p.block - 1) / p.block@", "p.n / p.block", R"({"n": 257})",
          "wrong_answer A[256]"},
         from_host("through_host(p.a, p.n); through_host(p.b, p.n); through_host(p.c, p.n)", small),
         from_host("through_host(p.c, p.n / 2)", small),
         from_host("std::int64_t* copy; cudaMalloc(&copy, 8 * p.n); through_host(copy, p.b, p.n);"
                   "cudaMemcpy(p.b, copy, 8 * p.n, cudaMemcpyDeviceToDevice); cudaFree(copy)",
                   small)});
    check_changes(
        "pipeline", "cooperative",
        {{"@grid.size()@) {\n        p.c", "n", R"({"n": 400001, "input": "random"})",
          "wrong_answer C[8192]"},
         {"all_tasks, @p.block@, 0", "256", R"({"n": 1000, "block": 1024})", "invalid_launch"},
         {"@grid.sync()@; // b", "__syncthreads()", R"({"n": 257})"},
         from_host("through_host(p.c, p.n)", small)});
}

TEST_CASE("the edge cases of grid_sync catch its likely mistakes") {
    const std::string small = R"({"n": 33, "rounds": 3})";
    check_changes(
        "grid_sync", "cooperative",
        {{"@(p.rounds - round) % 2@", "1 - round % 2", R"({"n": 2, "rounds": 2})"},
         {"@(i + 1) % p.n@", "(i + 1) & (p.n - 1)", small},
         {"@grid.sync()@", "__syncthreads()", R"({"n": 100, "rounds": 4, "block": 48})"},
         {"all_rounds, @p.block@, 0", "256", R"({"n": 1100, "rounds": 2, "block": 1024})"},
         {"@grid.size()@", "gridDim.x * 256",
          R"({"n": 5000, "rounds": 10, "block": 96, "blocks": 3})"},
         from_host("through_host(p.cells, p.n)", small),
         {"", "through_host(p.spare, p.n)", small, "", "", false}});
}

TEST_CASE("the edge cases of shuffle catch its likely mistakes") {
    const std::string small = R"({"n": 4, "input": "random"})";
    const Change local_index{"@(long long)t@", "threadIdx.x", R"({"n": 300})"};
    const Change no_marker{"? @-1@ :", "0", R"({"n": 10})"};
    const Change on_host = from_host("through_host(p.rows, p.n * p.group)", small);
    check_changes(
        "shuffle", "intrinsics",
        {local_index,
         no_marker,
         on_host,
         {"@mine@, m,", "(int)mine", small, "wrong_answer rows[0]", "low 32 bits"},
         {"m, @p.group@)", "32", R"({"n": 10})", "wrong_answer rows[16]"},
         {"m < @p.group@;", "4", R"({"n": 99, "block": 48, "group": 16, "input": "random"})"}});
    check_changes("shuffle", "cooperative_groups",
                  {local_index,
                   no_marker,
                   on_host,
                   {"shfl(@mine@,", "(int)mine", small},
                   {"@launch_if_wanted<32>(p)@", "void()",
                    R"({"n": 1001, "group": 32, "input": "random"})"}});
}

TEST_CASE("the edge cases of outlinks catch its likely mistakes") {
    const std::string three = R"({"n": 3, "density": 1.0})";
    const std::string clear_total = "@cudaMemset(p.total, 0, sizeof(*p.total))@";
    check_changes(
        "outlinks", "row_per_thread",
        {{"i * @p.pitch@ + k", "p.n", R"({"n": 17})"},
         {"j = @i + 1@", "i", three},
         {"sum += @mutual@", "mutual % 256", R"({"n": 260, "block": 130, "density": 1.0})"},
         {"@atomicAdd(p.total, sum)@", "*p.total += sum", three},
         {"@p.n % ((size_t)gridDim.x * blockDim.x)@", "blockDim.x % p.n", three},
         {"@(p.n + p.block - 1) / p.block@", "p.n / p.block + 1", R"({"n": 96, "block": 48})"},
         {"@cudaMemset(p.max_pair, 0, sizeof(*p.max_pair))@", "cudaSuccess", three},
         // One vertex has a total of 0, which leaves the garbage as it was.
         {clear_total, "cudaSuccess", R"({"n": 1})", "wrong_answer total[0]"},
         {clear_total, "cudaSuccess", R"({"n": 17})", "wrong_answer total[0]", "clear a sum"},
         from_host("through_host(p.total, 1)", three),
         from_host("through_host(p.evenly_divides, 1)", R"({"n": 96, "block": 48})")});
}

TEST_CASE("the edge cases of sieve catch its likely mistakes") {
    const std::string square = R"({"hi": 25})";
    const std::string later = R"({"lo": 49, "hi": 121})";
    const Change on_host = from_host("through_host(p.counts, p.stretches)", square);
    check_changes(
        "sieve", "shared_block",
        {on_host,
         {"@m * m <= hi@", "m * m < hi", square, "wrong_answer counts[25]", "the number 25"},
         {"@n >= 2@", "n >= 1", R"({"hi": 1})"},
         {"n = @lo + s * stretch@", "s * stretch", later},
         {"threads = @blockDim.x@", "1024", R"({"hi": 961, "block": 48})"},
         {"(@problem.hi + 1@) * sizeof", "problem.hi", square},
         {"&& @n <= hi@; n++", "true", R"({"hi": 12000})"}});
    check_changes(
        "sieve", "segmented",
        {on_host,
         {"max(@p@, (start", "1", square},
         {"@problem.lo <= 2@", "problem.lo < 2", R"({"lo": 2, "hi": 2})"},
         {"@problem.lo | 1@", "problem.lo + 1", later},
         {"@n > 1@ &&", "true", R"({"hi": 1})"},
         {"n = @start + 2ULL * bit@", "unsigned(start) + 2u * bit",
          R"({"lo": 4294867296, "hi": 4295098369})"},
         {"@(root + 1) * (root + 1) <= hi@", "(root + 1) * (root + 1) < hi", square},
         // Clearing with a copy is as good as cudaMemset, though most counts then stay 0.
         {"@cudaMemset(problem.counts, 0, problem.stretches * sizeof(u64))@",
          "cudaMemcpy(problem.counts, std::vector<u64>(26).data(), 26 * 8, cudaMemcpyHostToDevice)",
          square, "", "", false}});
}

TEST_CASE("the edge cases of bisection catch its likely mistakes") {
    const std::string two = R"({"n": 2})";
    check_changes("bisection", "classic",
                  {{"? t.e[@i - 1@] : 0;", "i", two},
                   {"step < @56@", "24", two},
                   {"middle) > @k@", "k + 1", two},
                   {"radius = @fabs(t.e[i])@", "t.e[i]", R"({"n": 3, "matrix": "toeplitz"})"},
                   {"k = @found.begin + thread@", "thread", R"({"n": 50, "first": 7, "last": 45})"},
                   {"@problem.by_value@", "false", R"({"n": 50, "above": -0.5, "up_to": 0.75})"},
                   {"@problem.single_precision@", "false", R"({"n": 40, "precision": "f32"})"},
                   {"@(problem.n + threads - 1) / threads@", "1",
                    R"({"n": 101, "max_small_matrix": 100, "max_threads_block": 32})"},
                   from_host("through_host(p.f64.eigenvalues, p.n)", two),
                   {"", "through_host(p.found, 1)", two, "", "", false}});
}
