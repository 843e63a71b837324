// Compares a variant's outputs with what they should be, on all cores.
//
// A failure names the first wrong item, and maps the others. A case with no check cannot pass.
#pragma once

#include <gpulab/buffer.h>
#include <gpulab/finding.h>
#include <gpulab/parallel.h>
#include <gpulab/scalar.h>

#include <cmath>
#include <limits>
#include <mutex>

namespace gpulab {

using Finding = FindingWith<SourceLine>;

// The right value of an item, with words that follow it in the message: {14, " within 0.25"}.
struct ExpectedItem {
    Scalar value;
    std::string remark{};
};

// An item may differ from its expected value by absolute + relative * |expected|.
struct Tolerance {
    double absolute = 0;
    double relative = 0;

    double around(double expected) const {
        // A share of infinity would let every item pass.
        return std::isfinite(expected) ? absolute + relative * std::abs(expected) : absolute;
    }
};

namespace detail {

// An output that has wrong items.
struct Answers {
    std::uint64_t size;
    std::vector<std::uint64_t> shape;
    // Whether the item at `from` would be right at `index`. Empty if it is too large to map.
    std::function<bool(std::uint64_t index, std::uint64_t from)> fits{};
    std::function<bool(std::uint64_t index)> is_unwritten{};
};

} // namespace detail

class Checks {
public:
    // Every item of the output satisfies `is_right(index, item)`. For the first that does not,
    // `wanted(index)` gives the right value, or an ExpectedItem. Lower `grain` if `is_right` is
    // costly.
    template <class T, class IsRight, class Wanted>
    void each(const Buffer<T>& output, IsRight is_right, Wanted wanted,
              std::uint64_t grain = default_grain) {
        Mismatches wrong;
        output.for_each_piece([&](std::uint64_t first, std::span<const T> items) {
            parallel_for(items.size(), grain, [&](std::uint64_t begin, std::uint64_t end) {
                std::uint64_t count = 0;
                std::uint64_t lowest = 0;
                for (std::uint64_t i = begin; i < end; ++i) {
                    if ((is_nan(detail::widened(items[i])) || !is_right(first + i, items[i])) &&
                        count++ == 0) {
                        lowest = first + i;
                    }
                }
                wrong.add(count, lowest);
            });
        });
        if (wrong.count == 0) {
            count_ += output.size() > 0 ? 1 : 0;
            return;
        }
        detail::Answers answers{output.size(), output.shape()};
        const std::vector<T> items =
            output.size() <= most_mapped ? output.to_host() : std::vector<T>();
        if (!items.empty()) {
            answers.fits = [&](std::uint64_t index, std::uint64_t from) {
                return !is_nan(detail::widened(items[from])) && is_right(index, items[from]);
            };
            answers.is_unwritten = [&](std::uint64_t index) {
                return is_poison(items[index], index);
            };
        }
        const T item = output.at(wrong.first);
        add_wrong_item({output.name(), wrong.first, Scalar(item).held, false},
                       ExpectedItem{wanted(wrong.first)},
                       {sizeof(T), output.size(), wrong.count, is_poison(item, wrong.first)},
                       answers);
    }

    // Item i of the output is exactly `expected(i)`.
    template <class T, std::invocable<std::uint64_t> Right>
    void equal(const Buffer<T>& output, Right expected) {
        each(
            output,
            [&](std::uint64_t i, T item) {
                return detail::widened(item) == detail::widened(expected(i));
            },
            expected);
    }

    template <class T>
    void equal(const Buffer<T>& output, const std::vector<T>& expected) {
        equal(output, items_of(expected, output));
    }

    // Item i of the output is within the tolerance of `expected(i)`, as in
    // near(y, expected, {.absolute = 1e-9, .relative = 1e-6}).
    template <class T, std::invocable<std::uint64_t> Right>
    void near(const Buffer<T>& output, Right expected, Tolerance tolerance) {
        each(
            output,
            [&](std::uint64_t i, T item) {
                const auto right = detail::widened(expected(i));
                return distance(detail::widened(item), right) <=
                       tolerance.around(static_cast<double>(right));
            },
            [&](std::uint64_t i) {
                const auto right = detail::widened(expected(i));
                return ExpectedItem{right,
                                    text(" within ", tolerance.around(static_cast<double>(right)))};
            });
    }

    // The reference may have a more precise type than the output.
    template <class T, class Precise>
    void near(const Buffer<T>& output, const std::vector<Precise>& expected, Tolerance tolerance) {
        near(output, items_of(expected, output), tolerance);
    }

    // Either of the two, with an absolute tolerance alone.
    template <class T, class Right>
    void near(const Buffer<T>& output, const Right& expected, double tolerance) {
        near(output, expected, Tolerance{.absolute = tolerance});
    }

    // Anything else. `complaint` is the reason if the condition is false.
    void that(bool condition, std::string complaint) {
        ++count_;
        if (!condition) {
            failures_.push_back(complaint);
            findings_.push_back({"wrong_answer", std::move(complaint)});
        }
    }

    std::uint64_t count() const { return count_; }
    const std::vector<std::string>& failures() const { return failures_; }
    const std::vector<Finding>& findings() const { return findings_; }

private:
    static constexpr std::uint64_t most_mapped = 1 << 24;

    struct Mismatches {
        std::mutex mutex;
        std::uint64_t count = 0;
        std::uint64_t first = std::numeric_limits<std::uint64_t>::max();

        void add(std::uint64_t more, std::uint64_t lowest) {
            const std::scoped_lock lock(mutex);
            count += more;
            first = more > 0 ? std::min(first, lowest) : first;
        }
    };

    struct Extent {
        std::uint64_t item_bytes;
        std::uint64_t items;
        std::uint64_t wrong_items;
        bool is_unwritten; // the first wrong item
    };

    void add_wrong_item(WrongItem item, const ExpectedItem& expected, Extent extent,
                        const detail::Answers& answers);

    // A reference as a function of the index.
    template <class Item, class T>
    static auto items_of(const std::vector<Item>& reference, const Buffer<T>& output) {
        if (output.size() != reference.size()) {
            throw std::logic_error(text(output.name(), " has ", output.size(),
                                        " items and its reference ", reference.size()));
        }
        return [&reference](std::uint64_t i) { return reference[i]; };
    }

    // Right for unsigned types too, and 0 between equal infinities.
    template <class A, class B>
    static double distance(A first, B second) {
        const std::common_type_t<A, B> a = first;
        const std::common_type_t<A, B> b = second;
        return a == b ? 0 : static_cast<double>(a < b ? b - a : a - b);
    }

    template <class T>
    static bool is_nan(T item) {
        if constexpr (std::floating_point<T>) {
            return std::isnan(item);
        }
        return false;
    }

    std::uint64_t count_ = 0;
    std::vector<std::string> failures_;
    std::vector<Finding> findings_;
};

} // namespace gpulab
