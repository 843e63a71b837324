#include "problem.h"

#include <gpulab/data_file.h>
#include <gpulab/lab.h>

namespace {

struct Params {
    Fault fault;
    bool is_half;
    bool is_exact;
    std::string table;
};

template <class T>
void run_in(const Params& p, gpulab::Case& test, Vectors<T> Problem::* vectors) {
    gpulab::DataFile table(test.data_file(p.table));
    table.next_row();
    Problem problem{p.fault, static_cast<float>(table.real(1))};
    const auto x = test.input<T>("x", length, test.uniform(-1, 1));
    const auto y = test.output<T>("y", length);
    problem.*vectors = {x, y};
    const auto exact = [&](std::uint64_t i) { return problem.scale * static_cast<float>(x[i]); };
    test.run_and_time(problem, [&](gpulab::Checks& checks) {
        if (p.is_exact) {
            checks.equal(y, gpulab::tabulate<T>(length, exact));
        } else {
            // So wide that only the poison's being a NaN can refuse an unwritten item.
            checks.near(y, exact, 4);
        }
    });
    test.value("first", y.at(0));
    test.value("scale", problem.scale, 0);
    test.value("streams_differ", test.uniform()(0) != test.uniform()(0));
}

void run(const Params& p, gpulab::Case& test) {
    p.is_half ? run_in(p, test, &Problem::halves) : run_in(p, test, &Problem::bfloats);
}

} // namespace

gpulab::Definition gpulab::define_lab() {
    Lab<Params> lab("Checks 16-bit floats, with a scale from a data file", run);
    lab.choice("fault", &Params::fault, "what goes wrong",
               {{"none", Fault::none},
                {"wrong_item", Fault::wrong_item},
                {"unwritten_item", Fault::unwritten_item},
                {"not_a_number", Fault::not_a_number}});
    lab.choice("type", &Params::is_half, "of the items", {{"half", true}, {"bf16", false}});
    lab.choice("check", &Params::is_exact, "which to call", {{"equal", true}, {"near", false}});
    lab.choice("table", &Params::table, "where the scale is",
               {{"good", "tables/scale 1.csv"}, {"bad", "bad.csv"}, {"absent", "absent.csv"}});
    lab.needs(Capability::memory, [](const Params&) { return 4 * length; });
    lab.variant("kernel", "has the fault");
    lab.value("first", "y[0]");
    lab.value("scale", "as it was read");
    lab.value("streams_differ", "whether two calls of `uniform` give different numbers");
    lab.exercise("kernel").edge_cases({"type", "check"}, {{"half", "equal"}, {"bf16", "near"}});
    return lab.finish();
}
