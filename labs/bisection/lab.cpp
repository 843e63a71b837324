#include "check.h"
#include "matrix_file.h"

#include <gpulab/lab.h>

#include <charconv>
#include <ostream>

namespace {

using namespace bisection;
using gpulab::text;

enum class Precision { f64, f32 };

struct Params {
    std::uint64_t n;
    Family matrix;
    std::optional<std::filesystem::path> file;
    gpulab::Presence header;
    Precision precision;
    double tolerance;
    std::optional<std::uint64_t> first;
    std::optional<std::uint64_t> last;
    std::optional<double> above;
    std::optional<double> up_to;
    unsigned max_threads_block;
    unsigned max_small_matrix;
    unsigned max_threads_block_small_matrix;
    double min_abs_interval;
};

// For the entries, their scaled copy and the answers. cuSOLVER's dense matrix comes with a
// workspace of about twice its size.
std::uint64_t device_bytes(const Params& params, const std::string& variant, std::uint64_t n) {
    const std::uint64_t real = params.precision == Precision::f32 ? sizeof(float) : sizeof(double);
    return (variant == "cusolver" ? 3 * n + 5 : 5) * n * real;
}

// What is wrong with `first` and `last` for a matrix of order n: the parameter and the message.
std::optional<std::pair<std::string, std::string>> index_beyond(const Params& params,
                                                                std::uint64_t n) {
    for (const auto& [name, index] : {std::pair{"first", params.first}, {"last", params.last}}) {
        if (index > n) {
            return {{name, text(name, " is ", *index, ", and the matrix has ", n, " eigenvalues")}};
        }
    }
    return std::nullopt;
}

void find_mistakes(const Params& params, gpulab::Plan& plan) {
    for (const char* name : {"n", "matrix"}) {
        if (params.file && plan.given(name)) {
            plan.mistake(name, text("give either 'file' or '", name, "', not both"));
        }
    }
    if (!params.file && plan.given("header")) {
        plan.mistake("header", "header describes a file, and no file is given");
    }
    if ((params.first || params.last) && (params.above || params.up_to)) {
        plan.mistake(params.above ? "above" : "up_to",
                     "give either 'first' and 'last', or 'above' and 'up_to', not both");
    }
    if (params.last && params.first > params.last) {
        plan.mistake("first",
                     text("first (", *params.first, ") is above last (", *params.last, ")"));
    }
    if (params.up_to && params.above >= params.up_to) {
        plan.mistake("above",
                     text("above (", *params.above, ") is not below up_to (", *params.up_to, ")"));
    }
    if (const auto beyond = index_beyond(params, params.n); beyond && !params.file) {
        plan.mistake(beyond->first, beyond->second);
    }
    if (params.max_threads_block_small_matrix < params.max_small_matrix) {
        const char* block = "max_threads_block_small_matrix";
        plan.mistake(plan.given(block) ? block : "max_small_matrix",
                     text(block, " (", params.max_threads_block_small_matrix,
                          ") is below max_small_matrix (", params.max_small_matrix,
                          "), and the one block needs a thread for each row"));
    }
}

unsigned classic_block(const Params& params, std::uint64_t n) {
    return n <= params.max_small_matrix ? params.max_threads_block_small_matrix
                                        : params.max_threads_block;
}

void plan(const Params& params, gpulab::Plan& plan) {
    find_mistakes(params, plan);
    if (params.file) {
        return;
    }
    plan.needs(gpulab::Capability::memory, device_bytes(params, plan.variant, params.n));
    if (plan.variant == "classic") {
        plan.needs(gpulab::Capability::max_threads_per_block, classic_block(params, params.n));
    }
}

// Skips a case that this order makes too large.
void admit(const Params& params, const gpulab::Case& test, std::uint64_t n) {
    constexpr std::uint64_t host_bytes_per_row = 128; // two copies, and LAPACK's workspace
    test.reserve(device_bytes(params, test.variant(), n), host_bytes_per_row * n);
    const gpulab::Device& device = test.device();
    if (test.variant() == "classic" && classic_block(params, n) > device.max_threads_per_block) {
        throw gpulab::Skip(text("needs ", classic_block(params, n), " threads in a block, and ",
                                device.name, " allows ", device.max_threads_per_block));
    }
}

Matrix load_matrix(const Params& params, gpulab::Case& test) {
    const auto admit_order = [&](std::uint64_t n) { admit(params, test, n); };
    if (!params.file) {
        admit_order(params.n);
        return make_matrix(params.matrix, params.n, test.seed());
    }
    MatrixFile file = read_matrix(*params.file, params.header, admit_order);
    if (const auto beyond = index_beyond(params, file.matrix.order())) {
        throw std::runtime_error(beyond->second);
    }
    admit_order(file.matrix.order());
    for (const std::string& note : file.notes) {
        test.note(note);
    }
    return std::move(file.matrix);
}

// The matrix that the variant sees, which is the one that its answers are judged on.
template <class Real>
Matrix rounded_to(Matrix matrix) {
    const long double norm = infinity_norm(matrix);
    const bool too_large = norm > std::numeric_limits<Real>::max() / 2;
    if (too_large || (norm > 0 && norm < std::numeric_limits<Real>::min())) {
        throw std::runtime_error(
            text("the matrix has a norm of about 1e", std::lround(std::log10(norm)),
                 ", which is too ", too_large ? "large" : "small", " for ",
                 std::same_as<Real, float> ? "f32; use f64" : "f64; scale it"));
    }
    for (std::vector<double>* entries : {&matrix.d, &matrix.e}) {
        for (double& entry : *entries) {
            entry = static_cast<Real>(entry);
        }
    }
    return matrix;
}

Problem problem_for(const Params& params, std::uint64_t n) {
    constexpr double infinity = std::numeric_limits<double>::infinity();
    return {.n = n,
            .single_precision = params.precision == Precision::f32,
            .wanted = {params.first.value_or(1) - 1, params.last.value_or(n)},
            .by_value = params.above || params.up_to,
            .above = params.above.value_or(-infinity),
            .up_to = params.up_to.value_or(infinity),
            .tolerance = params.tolerance,
            .min_abs_interval = params.min_abs_interval,
            .max_threads_block = params.max_threads_block,
            .max_small_matrix = params.max_small_matrix,
            .max_threads_block_small_matrix = params.max_threads_block_small_matrix};
}

gpulab::Plot spectrum_plot(const std::vector<double>& eigenvalues, std::uint64_t begin) {
    const std::uint64_t points = std::min<std::uint64_t>(eigenvalues.size(), 64);
    gpulab::Series series{"eigenvalues"};
    for (std::uint64_t point = 0; point < points; ++point) {
        const std::uint64_t i = points > 1 ? point * (eigenvalues.size() - 1) / (points - 1) : 0;
        series.points.push_back({static_cast<double>(begin + i + 1), eigenvalues[i]});
    }
    return {"Spectrum", "index", "eigenvalue", {series}};
}

void record(gpulab::Case& test, const std::vector<double>& eigenvalues, std::uint64_t begin,
            double bound) {
    test.value("count", eigenvalues.size());
    if (!eigenvalues.empty()) {
        // Two right answers may lie on opposite sides of the truth.
        test.value("smallest", eigenvalues.front(), 2 * bound);
        test.value("largest", eigenvalues.back(), 2 * bound);
        test.show(spectrum_plot(eigenvalues, begin));
    }
    test.artifact("eigenvalues", "eigenvalues.txt", [&](std::ostream& file) {
        for (const double eigenvalue : eigenvalues) {
            char digits[32];
            const char* end =
                std::to_chars(digits, std::end(digits), eigenvalue, std::chars_format::general, 17)
                    .ptr;
            file << std::string_view(digits, end) << '\n';
        }
    });
}

template <class Real>
void run_in(const Params& params, gpulab::Case& test, Arrays<Real> Problem::* arrays) {
    const Matrix matrix = rounded_to<Real>(load_matrix(params, test));
    Problem problem = problem_for(params, matrix.order());
    const auto d = test.input("d", std::vector<Real>(matrix.d.begin(), matrix.d.end()));
    const auto e = test.input("e", std::vector<Real>(matrix.e.begin(), matrix.e.end()));
    const auto eigenvalues =
        test.output<Real>("eigenvalues", problem.wanted.end - problem.wanted.begin);
    const auto found = test.output<Indices>("found", 1);
    problem.*arrays = {d, e, eigenvalues};
    problem.found = found;

    const bool is_peer = test.variant() == "lapack" || test.variant() == "cusolver";
    const double bound = error_bound(matrix, problem, is_peer ? Promise::peer : Promise::ours);
    test.run_and_time(problem, [&](gpulab::Checks& checks) {
        check_answers(checks, matrix, problem, bound, found, eigenvalues);
    });

    const Indices indices = found.at(0);
    std::vector<Real> answers = eigenvalues.to_host();
    answers.resize(indices.end - indices.begin);
    record(test, {answers.begin(), answers.end()}, indices.begin, bound);
    if (test.variant() == "classic" && !test.is_exercise()) {
        test.value("path", problem.is_small() ? "small" : "large");
    }
}

void run(const Params& params, gpulab::Case& test) {
    if (params.precision == Precision::f32) {
        run_in(params, test, &Problem::f32);
    } else {
        run_in(params, test, &Problem::f64);
    }
}

void add_params(gpulab::Lab<Params>& lab) {
    constexpr double largest = std::numeric_limits<double>::max();
    lab.param("n", &Params::n, "order of the matrix").fallback(256).range(1, max_order);
    lab.choice("matrix", &Params::matrix, "which matrix to make",
               {{"random", Family::random},
                {"toeplitz", Family::toeplitz},
                {"wilkinson", Family::wilkinson},
                {"clement", Family::clement}});
    lab.param("file", &Params::file, "a matrix to read instead: a table or a Matrix Market file");
    lab.choice("header", &Params::header, "whether the table's first row holds column titles",
               {{"auto", gpulab::Presence::detect},
                {"yes", gpulab::Presence::yes},
                {"no", gpulab::Presence::no}});
    lab.choice("precision", &Params::precision, "of the entries, the arithmetic and the answers",
               {{"f64", Precision::f64}, {"f32", Precision::f32}});
    lab.param("tolerance", &Params::tolerance, "absolute error allowed; 0 is full precision")
        .fallback(0.0)
        .range(0.0, largest);
    lab.param("first", &Params::first, "index of the first eigenvalue wanted").range(1, max_order);
    lab.param("last", &Params::last, "index of the last eigenvalue wanted").range(1, max_order);
    lab.param("above", &Params::above, "only the eigenvalues above this");
    lab.param("up_to", &Params::up_to, "only the eigenvalues up to and including this");
    lab.param("max_threads_block", &Params::max_threads_block, "block size of the large path")
        .fallback(256)
        .range(1, 1024)
        .power_of_two();
    lab.param("max_small_matrix", &Params::max_small_matrix, "largest order on the small path")
        .fallback(512)
        .range(0, 1024);
    lab.param("max_threads_block_small_matrix", &Params::max_threads_block_small_matrix,
              "size of the small path's one block")
        .fallback(512)
        .range(1, 1024);
    lab.param("min_abs_interval", &Params::min_abs_interval,
              "no narrower interval is split, on the matrix scaled to a norm in [1, 2)")
        .fallback(5.0e-37)
        .range(0.0, 1.0);
}

// Any method and grid will do, if they share the work. Only a whole spectrum shows that.
void add_limits(gpulab::Exercise& exercise) {
    const auto if_whole = [](const Params& p, double bound) {
        const bool is_part = p.first || p.last || p.above || p.up_to;
        return p.file || is_part || p.n < 64 ? gpulab::no_limit : bound;
    };
    const std::string advice = "One thread does much of the work. Give each eigenvalue a thread.";
    exercise
        .at_least(
            gpulab::Count::threads, [=](const Params& p) { return if_whole(p, 32); }, advice)
        // A count reads up to 3n entries, and an eigenvalue of 0 may take 1,077 counts.
        .at_most(
            gpulab::Count::busiest_thread_accesses,
            [=](const Params& p) {
                const auto n = static_cast<double>(p.n);
                return if_whole(p, n * std::max(8 * n, 3500.0));
            },
            advice);
}

void add_edge_cases(gpulab::Exercise& exercise) {
    add_limits(exercise);
    exercise.edge_case({{"n", 1}})
        .edge_case({{"n", 1}, {"matrix", "clement"}})
        .edge_case({{"n", 2}})
        .edge_case({{"n", 3}, {"matrix", "toeplitz"}})
        .edge_case({{"n", 21}, {"matrix", "wilkinson"}})
        .edge_case({{"n", 33}, {"matrix", "clement"}})
        .edge_case({{"n", 40}, {"precision", "f32"}})
        .edge_case({{"n", 50}, {"first", 7}, {"last", 45}})
        .edge_case({{"n", 50}, {"above", -0.5}, {"up_to", 0.75}})
        .edge_case({{"n", 50}, {"above", 4.0}})
        .edge_case({{"n", 101}, {"max_small_matrix", 100}, {"max_threads_block", 32}})
        .edge_case({{"n", 512}, {"first", 490}})
        .edge_case({{"n", 513}, {"tolerance", 1e-2}})
        .edge_case({{"n", 1500}, {"matrix", "wilkinson"}, {"first", 1491}});
}

} // namespace

gpulab::Definition gpulab::define_lab() {
    Lab<Params> lab("Eigenvalues of a symmetric tridiagonal matrix, by counting", run);
    lab.plan(plan);
    add_params(lab);

    lab.variant("classic", "a thread bisects each eigenvalue, in one block or in many")
        .needs(Capability::max_threads_per_block, 256, "to scale the matrix");
    lab.variant("multisection", "many division-free counts in a pass, placed by interpolation")
        .needs(Capability::max_threads_per_block, 256, "to scale the matrix")
        .needs(Capability::shared_memory_per_block, 48 * 1024, "for a tile of the matrix");
    lab.variant("lapack", "dsterf for a whole spectrum, dstebz for a part").cpu_peer("LAPACKE");
    lab.variant("cusolver", "syevd on the dense matrix, values only").gpu_peer("cuSOLVER");

    lab.value("count", "how many eigenvalues were found");
    lab.value("smallest", "the smallest of them, if any");
    lab.value("largest", "the largest of them, if any");
    lab.value("path", "which path `classic` took: small or large");

    add_edge_cases(lab.exercise("classic").allow_host_output("found").allow_host_input());
    return lab.finish();
}
