// Runs matmul's split_precision on the inputs of inputs.h, and measures the worst item of C: its
// error over the sum of the sizes of its terms.
#include "inputs.h"
#include "problem.h"

#include <gpulab/lab.h>

namespace {

using hard_products::Input;
using std::uint64_t;

struct Params {
    uint64_t m;
    uint64_t n;
    uint64_t k;
    const Input* input;
};

struct Item {
    double exact = 0;
    double sizes = 0;
    float in_floats = 0; // added in order

    double error_of(float item) const { return item == exact ? 0 : std::abs(item - exact) / sizes; }
};

struct Product {
    std::vector<float> a;
    std::vector<float> b;
    std::vector<Item> c;
};

Product make_product(const Params& p, uint64_t seed) {
    const auto a = [&](uint64_t i) { return p.input->a({i / p.k, i % p.k, p.k, 2 * seed}); };
    const auto b = [&](uint64_t i) { return p.input->b({i % p.n, i / p.n, p.k, 2 * seed + 1}); };
    Product product{gpulab::tabulate<float>(p.m * p.k, a), gpulab::tabulate<float>(p.k * p.n, b),
                    std::vector<Item>(p.m * p.n)};
    gpulab::parallel_for(p.m, 1, [&](uint64_t begin, uint64_t end) {
        for (uint64_t i = begin * p.k; i < end * p.k; ++i) {
            Item* row = &product.c[i / p.k * p.n];
            const float* b_row = &product.b[i % p.k * p.n];
            for (uint64_t column = 0; column < p.n; ++column) {
                const double term = static_cast<double>(product.a[i]) * b_row[column];
                row[column].exact += term;
                row[column].sizes += std::abs(term);
                row[column].in_floats = static_cast<float>(row[column].in_floats + term);
            }
        }
    });
    return product;
}

void run(const Params& p, gpulab::Case& test) {
    const Product& product = test.reuse([&] { return make_product(p, test.seed()); });
    const auto a = test.input("A", product.a);
    const auto b = test.input("B", product.b);
    const auto c = test.output<float>("C", {p.m, p.n});
    test.run_once({p.m, p.n, p.k, a.data(), b.data(), c.data()}, [&](gpulab::Checks& checks) {
        checks.each(
            c, [](uint64_t, float item) { return std::isfinite(item); },
            [&](uint64_t i) { return product.c[i].exact; });
    });

    const std::vector<float> items = c.to_host();
    double error = 0;
    double floats_error = 0;
    double nearest = 0;
    for (uint64_t i = 0; i < items.size(); ++i) {
        const Item& right = product.c[i];
        error = std::max(error, right.error_of(items[i]));
        floats_error = std::max(floats_error, right.error_of(right.in_floats));
        nearest += items[i] == static_cast<float>(right.exact) ? 1 : 0;
    }
    test.metric("error", error);
    test.metric("floats_error", floats_error);
    // Of the items that are the float nearest to the exact sum: all with doubles, few with halves.
    test.metric("nearest_share", nearest / static_cast<double>(items.size()));
}

} // namespace

gpulab::Definition gpulab::define_lab() {
    Lab<Params> lab("Measures the error of a matrix product on hard inputs", run);
    lab.param("m", &Params::m, "rows of A and of C").fallback(1);
    lab.param("n", &Params::n, "columns of B and of C").fallback(1);
    lab.param("k", &Params::k, "columns of A, and rows of B").fallback(1);
    Named<const Input*> inputs;
    for (const Input& input : hard_products::inputs) {
        inputs.emplace_back(input.name, &input);
    }
    lab.choice("input", &Params::input, "the kind of A and B", inputs);
    lab.variant("split_precision", "matmul's");
    lab.variant("before_hopper", "the same, with WMMA");
    lab.variant("cublas", "matmul's").gpu_peer("cuBLAS");
    return lab.finish();
}
