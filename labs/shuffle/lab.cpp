#include "problem.h"

#include <gpulab/lab.h>

namespace {

enum class Input { index, random };

struct Params {
    std::uint64_t n;
    unsigned block;
    unsigned group;
    Input input;
};

constexpr std::uint64_t most_rows_shown = 100;

gpulab::Table exchange_table(const std::vector<std::int64_t>& rows, unsigned group) {
    gpulab::Table table{"What each thread learnt", {"thread"}};
    for (unsigned member = 0; member < group; ++member) {
        table.columns.push_back(gpulab::text("member ", member));
    }
    for (std::size_t i = 0; i < rows.size(); ++i) {
        if (i % group == 0) {
            table.rows.push_back({gpulab::text(i / group)});
        }
        table.rows.back().push_back(gpulab::text(rows[i]));
    }
    return table;
}

std::uint64_t device_bytes(const Params& params) {
    return params.n * (params.group + (params.input == Input::random ? 1 : 0)) *
           sizeof(std::int64_t);
}

void plan(const Params& params, gpulab::Plan& plan) {
    if (params.block % params.group != 0) {
        plan.mistake(plan.given("block") ? "block" : "group",
                     gpulab::text("block (", params.block, ") is not a multiple of group (",
                                  params.group, "), so a group would span two blocks"));
    }
}

void run(const Params& params, gpulab::Case& test) {
    const std::uint64_t n = params.n;
    const unsigned group = params.group;
    const bool random = params.input == Input::random;

    // Random numbers need more than 32 bits, and are never the -1 of a missing member.
    const auto number = [random, seed = test.seed()](std::uint64_t t) {
        return static_cast<std::int64_t>(random ? gpulab::random_bits(seed, t) >> 24 : t);
    };
    const std::int64_t* numbers =
        random ? test.input<std::int64_t>("numbers", n, number).data() : nullptr;
    const auto rows = test.output<std::int64_t>("rows", {n, group});

    test.run_and_time({n, params.block, group, numbers, rows}, [&](gpulab::Checks& checks) {
        checks.equal(rows, [&](std::uint64_t i) {
            const std::uint64_t thread = i / group;
            const std::uint64_t member = thread - thread % group + i % group;
            return member < n ? number(member) : -1;
        });
    });

    test.value("sum", static_cast<std::int64_t>(rows.wrapping_sum()));
    test.traffic();
    if (n <= most_rows_shown) {
        test.show(exchange_table(rows.to_host(), group));
    }
}

void add_edge_cases(gpulab::Exercise& exercise) {
    exercise.rule(gpulab::Rule::shuffles)
        .at_least(
            gpulab::Count::shuffles, [](const Params& params) { return params.n / 64; },
            "Every warp must exchange its values by shuffles, and not read them from memory.")
        .at_most(
            gpulab::Count::busiest_thread_accesses,
            [](const Params& p) { return std::max<std::uint64_t>(p.n * p.group / 8, 1024); },
            "One thread does much of the work. Launch a thread for each number.")
        .edge_case({{"n", 1}})
        .edge_case({{"n", 4}, {"input", "random"}})
        .edge_case({{"n", 10}})
        .edge_case({{"n", 70}, {"block", 36}, {"input", "random"}})
        .edge_case({{"n", 99}, {"block", 48}, {"group", 16}, {"input", "random"}})
        .edge_case({{"n", 300}})
        .edge_cases("group", {2, 8, 32}, {{"n", 1001}, {"input", "random"}})
        .edge_case({{"n", 20'003}, {"block", 1024}, {"input", "random"}});
}

} // namespace

gpulab::Definition gpulab::define_lab() {
    Lab<Params> lab("Threads in a group swap numbers through registers", run);
    lab.plan(plan);
    lab.param("n", &Params::n, "threads that hold a number").fallback(10).range(1, 1LL << 40);
    lab.param("block", &Params::block, "threads per block, a multiple of the group")
        .fallback(128)
        .range(2, 1024);
    lab.param("group", &Params::group, "threads that learn each other's numbers")
        .fallback(4)
        .range(2, 32)
        .power_of_two();
    lab.choice("input", &Params::input, "what a thread holds: its index, or a seeded number",
               {{"index", Input::index}, {"random", Input::random}});
    lab.needs(Capability::memory, device_bytes);
    lab.needs(Capability::max_threads_per_block, &Params::block);

    lab.variant("intrinsics", "__shfl_sync with a width");
    lab.variant("cooperative_groups", "a tile's shfl()");
    lab.variant("shared_memory", "no shuffle: a shared array and a barrier");

    lab.value("sum", "the sum of all entries, as a 64-bit integer that wraps round");

    add_edge_cases(lab.exercise("intrinsics"));
    add_edge_cases(lab.exercise("cooperative_groups"));
    return lab.finish();
}
