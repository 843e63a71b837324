#include "problem.h"
#include "reference.h"

#include <gpulab/lab.h>

namespace {

using namespace outlinks;

struct Params {
    std::uint64_t n;
    double density;
    std::optional<std::filesystem::path> file;
    Presence header;
    Layout layout;
    Presence row_labels;
    unsigned block;
    unsigned blocks;
    Atomics atomics;
};

// A terabyte of matrix. The kernels' grids reach this far.
constexpr std::uint64_t largest_matrix = 1'000'000;

bool works_by_rows(const std::string& variant) {
    return variant == "strided_rows" || variant == "row_per_thread" || variant == "dynamic_rows";
}

// The matrix, and what the variant makes of it: 32-bit counts, or at most a bit for each link.
std::uint64_t device_bytes(std::uint64_t n, const std::string& variant) {
    // Beyond this the sizes overflow, and no device comes near.
    const std::uint64_t pitch = pitch_for(std::min<std::uint64_t>(n, 1 << 30));
    const std::uint64_t matrix = pitch * pitch;
    return matrix + (variant == "cublas" ? 4 * matrix : matrix / 8);
}

void plan(const Params& params, gpulab::Plan& plan) {
    for (const std::string seeded : {"n", "density"}) {
        if (params.file && plan.given(seeded)) {
            plan.mistake(seeded, seeded + " is for a seeded graph; give it or file, not both");
        }
    }
    for (const std::string of_file : {"header", "layout", "row_labels"}) {
        if (!params.file && plan.given(of_file)) {
            plan.mistake(of_file, of_file + " describes a file, and no file is given");
        }
    }
    if (!params.file) {
        plan.needs(gpulab::Capability::memory, device_bytes(params.n, plan.variant),
                   "for the n x n matrix");
    }
    if (works_by_rows(plan.variant)) {
        plan.needs(gpulab::Capability::max_threads_per_block, params.block);
    }
}

// The graph as a variant gets it, with its right answers.
struct Input {
    Problem problem{};
    Counts counts;
    std::optional<std::uint64_t> max_pair;
};

Input edges_input(const Graph& graph, gpulab::Case& test) {
    const std::uint64_t bytes = (graph.vertices + graph.edges.size()) * sizeof(Vertex);
    test.reserve(bytes, bytes);
    const auto targets = gpulab::tabulate<Vertex>(
        graph.edges.size(), [&](std::uint64_t edge) { return graph.edges[edge].target; });
    const Problem problem{
        .n = graph.vertices, .edges = targets.size(), .targets = test.input("targets", targets)};
    return {problem, count(graph)};
}

void reserve_matrix(std::uint64_t n, const gpulab::Case& test) {
    test.reserve(device_bytes(n, test.variant()), device_bytes(n, "bitset"));
}

Problem matrix_problem(const LinkMatrix& matrix, gpulab::Case& test) {
    return {matrix.n, matrix.pitch, test.input("links", matrix.links)};
}

Input file_input(const Params& params, gpulab::Case& test) {
    const Format format{params.header, params.layout, params.row_labels};
    const Graph& graph = test.reuse([&] { return read_graph(*params.file, format); });
    for (const std::string& note : graph.notes) {
        test.note(note);
    }
    if (test.variant() == "in_degree") {
        return edges_input(graph, test);
    }
    reserve_matrix(graph.vertices, test);
    return {matrix_problem(matrix_of(graph), test), count(graph),
            test.reuse([&] { return max_pair(graph); })};
}

Input seeded_input(const Params& params, gpulab::Case& test) {
    reserve_matrix(params.n, test);
    const LinkMatrix& matrix =
        test.reuse([&] { return random_matrix(params.n, params.density, test.seed()); });
    Input input{matrix_problem(matrix, test), test.reuse([&] { return count(matrix); })};
    if (test.variant() != "in_degree") {
        input.max_pair = test.reuse([&] { return max_pair(matrix); });
    }
    return input;
}

std::uint64_t row_threads(const Params& params, std::uint64_t n, const std::string& variant) {
    const std::uint64_t covering = (n + params.block - 1) / params.block;
    return (variant == "row_per_thread" ? covering : params.blocks) * params.block;
}

void run(const Params& params, gpulab::Case& test) {
    const Input input = params.file ? file_input(params, test) : seeded_input(params, test);
    const auto total = test.output<unsigned long long>("total", 1);
    const auto most = test.output<unsigned long long>("max_pair", 1);
    const auto divides = test.output<unsigned>("evenly_divides", 1);
    Problem problem = input.problem;
    problem.block = params.block;
    problem.blocks = params.blocks;
    problem.atomics = params.atomics;
    problem.total = total;
    problem.max_pair = most;
    problem.evenly_divides = divides;

    const std::uint64_t n = problem.n;
    const bool by_rows = works_by_rows(test.variant());
    test.run_and_time(problem, [&](gpulab::Checks& checks) {
        checks.equal(total, {input.counts.total});
        if (input.max_pair) {
            checks.equal(most, {*input.max_pair});
        }
        if (by_rows) {
            checks.equal(divides, {n % row_threads(params, n, test.variant()) == 0 ? 1U : 0U});
        }
    });

    if (test.variant() == "tensor_core" && test.device().compute_capability >= 10) {
        test.note("this GPU has no 1-bit tensor-core instruction: the compiler imitates it with "
                  "8-bit products, so the time is not that of the method; compare with bitset");
    }

    const std::uint64_t pairs = n * (n - 1) / 2;
    const double mean =
        pairs > 0 ? static_cast<double>(total.at(0)) / static_cast<double>(pairs) : 0;
    test.value("vertices", n);
    test.value("edges", input.counts.edges);
    test.value("total", total.at(0));
    test.value("mean", mean, mean * 1e-12);
    if (input.max_pair) {
        test.value("max_pair", most.at(0));
    }
    if (by_rows) {
        test.value("evenly_divides", divides.at(0) == 1);
    }
}

// The first row takes 2n^2 loads, and all rows together n^3.
double most_accesses(const Params& params) {
    const auto n = static_cast<double>(params.n);
    return params.file ? gpulab::no_limit : 8 * n * n + 1024;
}

void add_edge_cases(gpulab::Exercise& exercise) {
    exercise.edge_case({{"n", 1}})
        .edge_cases("n", {2, 3}, {{"density", 1.0}})
        .edge_case({{"n", 17}})
        .edge_case({{"n", 50}, {"density", 0.0}})
        .edge_case({{"n", 96}, {"block", 48}})
        .edge_cases("n", {192, 193})
        .edge_case({{"n", 210}, {"block", 64}, {"density", 0.05}})
        .edge_case({{"n", 260}, {"block", 130}, {"density", 1.0}}); // a pair overflows a byte
}

} // namespace

gpulab::Definition gpulab::define_lab() {
    Lab<Params> lab("Mutual outlinks in a directed graph: from a thread per row to tensor cores",
                    run);
    lab.plan(plan);
    lab.param("n", &Params::n, "vertices of a seeded graph").fallback(400).range(1, largest_matrix);
    lab.param("density", &Params::density, "the chance of each link in a seeded graph")
        .fallback(0.5)
        .range(0.0, 1.0);
    lab.param("file", &Params::file, "a table or a Matrix Market file, in place of n");
    lab.choice("header", &Params::header, "whether the table's first row holds column titles",
               {{"auto", Presence::detect}, {"yes", Presence::yes}, {"no", Presence::no}});
    lab.choice("layout", &Params::layout, "how the table holds the graph",
               {{"auto", Layout::detect},
                {"edges", Layout::edges},
                {"matrix", Layout::matrix},
                {"adjacency_list", Layout::adjacency_list},
                {"two_rows", Layout::two_rows}});
    lab.choice("row_labels", &Params::row_labels,
               "whether the table's first column only labels its rows",
               {{"auto", Presence::detect}, {"yes", Presence::yes}, {"no", Presence::no}});
    lab.param("block", &Params::block, "threads per block in the row variants")
        .fallback(192)
        .range(1, 1024);
    lab.param("blocks", &Params::blocks, "blocks in strided_rows and dynamic_rows")
        .fallback(4)
        .range(1, 1 << 20);
    lab.choice("atomics", &Params::atomics, "how often the row variants add to the total",
               {{"per_thread", Atomics::per_thread},
                {"per_warp", Atomics::per_warp},
                {"per_pair", Atomics::per_pair}});

    lab.variant("strided_rows", "the threads of a fixed grid take the rows in turn");
    lab.variant("row_per_thread", "a thread for each row");
    lab.variant("dynamic_rows", "rows taken from an atomic queue");
    lab.variant("bitset", "rows as bits: tiled AND and population count");
    lab.variant("tensor_core", "1-bit tensor-core products over the upper triangle")
        .needs(Capability::compute_capability, 8.0, "for 1-bit tensor-core products");
    lab.variant("in_degree", "the total from the in-degrees, with no pairs");
    lab.variant("cublas", "an 8-bit matrix product, then a reduction")
        .gpu_peer("cuBLAS")
        .needs(Capability::compute_capability, 6.1, "for 8-bit products");

    lab.value("vertices", "vertices in the graph");
    lab.value("edges", "links in the graph, each counted once");
    lab.value("total", "mutual outlinks, summed over all pairs");
    lab.value("mean", "the total over the n(n-1)/2 pairs; 0 with no pair");
    lab.value("max_pair", "the most that one pair has; not from in_degree");
    lab.value("evenly_divides", "whether the thread count divides n; from the row variants");

    add_edge_cases(
        lab.exercise("row_per_thread")
            .at_least(
                Count::threads,
                [](const Params& params) {
                    return params.file ? no_limit : static_cast<double>(params.n - 1);
                },
                "Launch a thread for each row.")
            .at_most(Count::busiest_thread_accesses, most_accesses,
                     "One thread does much of the work. Let each take only its own row."));
    return lab.finish();
}
