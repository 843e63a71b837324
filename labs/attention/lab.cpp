#include "problem.h"

#include <gpulab/lab.h>

#include <numeric>

namespace {

using gpulab::Count;
using Input = gpulab::InputBuffer<bf16>;

enum class Scores { mild, large };

struct Params {
    unsigned heads;
    unsigned length;
    unsigned dimension;
    bool causal;
    Scores scores;

    std::uint64_t rows() const { return std::uint64_t{heads} * length; }
    std::uint64_t items() const { return rows() * dimension; }
};

// The queries of a very large problem repeat, so that checking every item still takes only seconds.
// The period is odd, so a misplaced tile cannot pass.
unsigned distinct_queries(const Params& p) {
    constexpr std::uint64_t budget = std::uint64_t{1} << 32;
    return std::min<std::uint64_t>(p.length, std::max<std::uint64_t>(budget / p.items(), 127) | 1);
}

class Reference {
public:
    Reference(const Params& p, const Input& q, const Input& k, const Input& v)
        : p_(p), items_(p.items()), weight_errors_(p.rows()) {
        const auto floats = [&](const Input& x) {
            return gpulab::tabulate<float>(p.items(), [&](std::uint64_t i) { return x[i]; });
        };
        const std::vector<float> queries = floats(q), keys = floats(k), values = floats(v);
        const std::uint64_t period = distinct_queries(p);
        gpulab::parallel_for(p.heads * period, 16, [&](std::uint64_t begin, std::uint64_t end) {
            for (std::uint64_t i = begin; i < end; ++i) {
                const std::uint64_t head = i / period * p.length;
                const std::uint64_t first = head * p.dimension;
                attend(head, i % period, &queries[first + i % period * p.dimension], &keys[first],
                       &values[first]);
            }
        });
    }

    double item(std::uint64_t i) const { return items_[i]; }

    // Rounding to bf16 is off by up to 2^-8. The item is rounded, and so may be each weight, both
    // in the sum and in the total.
    double tolerance(std::uint64_t i) const {
        return 0x1p-8 * (2 * std::abs(item(i)) + weight_errors_[i / p_.dimension]);
    }

private:
    // Answers row `row` of a head, and the later rows with the same query. A double holds the
    // exponential of any score, so nothing is subtracted or rescaled.
    void attend(std::uint64_t head, std::uint64_t row, const float* query, const float* key,
                const float* value) {
        const unsigned width = p_.dimension;
        std::vector<double> sums(width);
        double total = 0;
        double squares = 0;
        for (unsigned met = 0; row < p_.length; row += distinct_queries(p_)) {
            for (; met < (p_.causal ? row + 1 : p_.length); ++met, key += width, value += width) {
                const double score = std::transform_reduce(query, query + width, key, 0.0);
                const double weight = std::exp(score / std::sqrt(width));
                total += weight;
                squares += weight * weight;
                for (unsigned d = 0; d < width; ++d) {
                    sums[d] += weight * value[d];
                }
            }
            for (unsigned d = 0; d < width; ++d) {
                items_[(head + row) * width + d] = static_cast<float>(sums[d] / total);
            }
            // No value exceeds 1, and the errors of many weights mostly cancel.
            weight_errors_[head + row] = std::min(1.0, 3 * std::sqrt(squares) / total);
        }
    }

    Params p_;
    std::vector<float> items_;
    std::vector<double> weight_errors_;
};

std::uint64_t device_bytes(const Params& p, const std::string& variant) {
    return 4 * p.items() * sizeof(bf16) +
           (variant == "three_kernels" ? p.rows() * p.length * sizeof(float) : 0);
}

void run(const Params& p, gpulab::Case& test) {
    test.reserve(0, 4 * p.items() * sizeof(float));
    const double size = p.scores == Scores::large ? 100 : 4;
    const std::uint64_t head = std::uint64_t{p.length} * p.dimension;
    const std::uint64_t period = std::uint64_t{distinct_queries(p)} * p.dimension;
    const auto q =
        test.input<bf16>("Q", p.items(), [&, make = test.uniform(-size, size)](std::uint64_t i) {
            return make(i / head * head + i % head % period);
        });
    const auto k = test.input<bf16>("K", p.items(), test.uniform(-1, 1));
    const auto v = test.input<bf16>("V", p.items(), test.uniform(-1, 1));
    const auto o = test.output<bf16>("O", {p.heads, p.length, p.dimension});

    double tolerance = 0;
    const std::optional<double> ms = test.run_and_time(
        {p.heads, p.length, p.dimension, p.causal, q, k, v, o}, [&](gpulab::Checks& checks) {
            const Reference& right = test.reuse([&] { return Reference(p, q, k, v); });
            checks.each(
                o,
                [&](std::uint64_t i, float item) {
                    return std::abs(item - right.item(i)) <= right.tolerance(i);
                },
                [&](std::uint64_t i) {
                    return gpulab::ExpectedItem{right.item(i),
                                                gpulab::text(" within ", right.tolerance(i))};
                });
            tolerance = right.tolerance(p.items() - 1);
        });

    test.value("last", static_cast<float>(o.at(p.items() - 1)), 2 * tolerance);
    if (ms) {
        // Two products, of which a causal problem needs half.
        const double multiply_adds = static_cast<double>(p.items()) * p.length * (p.causal ? 1 : 2);
        test.metric("tflop_per_s", 2 * multiply_adds / *ms / 1e9);
    }
}

// With few keys, the scores are no larger than the output.
double if_long(const Params& p, double bytes_for_each_item) {
    return p.length >= 256 ? bytes_for_each_item * static_cast<double>(p.items())
                           : gpulab::no_limit;
}

void add_exercise(gpulab::Exercise& exercise) {
    exercise
        .edge_cases({"heads", "length", "dimension", "causal", "scores"},
                    {{1, 1, 64, false, "mild"},
                     {1, 2, 64, true, "mild"},
                     {3, 7, 128, false, "mild"},
                     {1, 33, 128, false, "large"},
                     {2, 67, 64, true, "large"},
                     {1, 257, 64, false, "mild"}})
        .at_most(
            Count::busiest_thread_accesses,
            [](const Params& p) { return 8.0 * (p.length + 128) * p.dimension; },
            "One thread does much of the work. Give each query a thread, or a few.")
        // Room for the output in float, and again in bf16.
        .at_most(
            Count::global_store_bytes, [](const Params& p) { return if_long(p, 7); },
            "The scores go through global memory. Use each as soon as it is known: keep a query's "
            "largest score, total and sums in local variables, and rescale them as in the online "
            "softmax.")
        // What it takes if 8 queries share each key and each value.
        .at_most(
            Count::global_load_bytes,
            [](const Params& p) { return if_long(p, p.length / 2.0 + 32); },
            "Each query loads all of K and V for itself. Let a block copy a tile of each into "
            "shared memory, for all its queries.");
}

} // namespace

gpulab::Definition gpulab::define_lab() {
    Lab<Params> lab("Attention: in three kernels, fused into one, and on the tensor cores", run);
    lab.param("heads", &Params::heads, "separate problems").fallback(1).range(1, 65'535);
    lab.param("length", &Params::length, "rows of Q, K and V").fallback(256).range(1, 1'000'000);
    lab.param("dimension", &Params::dimension, "their columns")
        .fallback(64)
        .range(64, 128)
        .power_of_two();
    lab.param("causal", &Params::causal, "whether a query sees only the keys up to its own")
        .fallback(false);
    lab.choice("scores", &Params::scores, "up to about 5, or far too large for expf",
               {{"mild", Scores::mild}, {"large", Scores::large}});
    lab.needs(Capability::memory, device_bytes);

    lab.variant("three_kernels", "scores, softmax and product, through global memory");
    lab.variant("fused", "one kernel with an online softmax, which stores no score");
    lab.variant("tensor_cores", "the same, with both products by mma")
        .needs(Capability::compute_capability, 8.0, "for tensor cores with bf16");
    lab.variant("warpgroups", "wgmma and the TMA, with the softmax hidden behind the products")
        .needs(Capability::compute_capability, 9.0, "for wgmma and the TMA");

    lab.value("last", "the last item of O");

    add_exercise(lab.exercise("fused"));
    return lab.finish();
}
