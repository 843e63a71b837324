// One variant with one set of parameters, as the lab's `run` function sees it.
//
// `run` makes the inputs and outputs, hands them to `run_and_time` with a check, and records the
// answers. An exception ends the case as an error, or as skipped if it is a gpulab::Skip.
#pragma once

#include <gpulab/checks.h>
#include <gpulab/random.h>

#include <array>
#include <filesystem>
#include <memory>

// Each lab defines this in its problem.h.
struct Problem;

namespace gpulab {

// The capabilities of the device, after --assume.
struct Device {
    std::string name; // "cuda:0"
    std::string kind; // "cuda" or "emulator"
    double compute_capability = 0;
    bool cooperative_launch = false;
    std::uint64_t max_threads_per_block = 0;
    std::uint64_t shared_memory_per_block = 0;
    std::uint64_t memory = 0;
    std::uint64_t multiprocessors = 0;
};

// Shown in the terminal and the report. Keep it to a screenful.
struct Table {
    std::string title;
    std::vector<std::string> columns;
    std::vector<std::vector<std::string>> rows;
};

struct Series {
    std::string name;
    std::vector<std::array<double, 2>> points;
};

// Drawn in the report. Keep it to a few hundred points.
struct Plot {
    std::string title;
    std::string x_label;
    std::string y_label;
    std::vector<Series> series;
    bool across_cases = false; // join with the same title's points from this variant's other cases
    bool is_timeline = false;  // each series is a row of bars, and each point a bar's start and end
};

namespace detail {

struct CaseState;

// 0 if a copy of the bytes, which is all that a solution's process gets, would be no valid object.
template <class T>
constexpr std::size_t copyable_bytes = std::is_trivially_copyable_v<T> ? sizeof(T) : 0;

template <class T>
struct Reused {
    std::string key;
    std::optional<T> result;
};

} // namespace detail

class Case {
public:
    using Check = std::function<void(Checks&)>;

    explicit Case(detail::CaseState& state) : state_(state) {}

    std::uint64_t seed() const;
    const std::string& variant() const;
    const Device& device() const;
    // Whether a student's file stands in for the variant.
    bool is_exercise() const;
    // Whether the emulator counts this case. The counts add up every run of the variant.
    bool is_profiled() const;

    // Skips, giving both sizes, unless this much is free. Call it before anything large is made.
    void reserve(std::uint64_t device_bytes, std::uint64_t host_bytes = 0) const;

    // A copy on the device. The case fails if the variant changes it.
    template <class T>
    Buffer<T> input(const std::string& name, const std::vector<T>& items) {
        void* memory = add_input(name, items.data(), items.size() * sizeof(T));
        return {name, static_cast<T*>(memory), items.size()};
    }

    // The same, with `make(i)` as item i. It is made piece by piece, on all cores, so an input of
    // gigabytes needs little host memory.
    template <class T, class Make>
    InputBuffer<T> input(const std::string& name, std::uint64_t count, Make make,
                         Location location = Location::device) {
        const auto item = [kept = std::make_shared<Make>(std::move(make))](std::uint64_t i) {
            return static_cast<T>((*kept)(i));
        };
        void* memory = add_input(name, count, sizeof(T), location,
                                 [&](void* items, std::uint64_t begin, std::uint64_t end) {
                                     for (std::uint64_t i = begin; i < end; ++i) {
                                         static_cast<T*>(items)[i - begin] = item(i);
                                     }
                                 });
        return {{name, static_cast<T*>(memory), count}, item};
    }

    // A `make` for seeded numbers from `low` up to `high`. Each call gives other numbers.
    UniformItems uniform(double low = 0, double high = 1);

    // A file of the lab's data/ folder, by its path there. The plugin holds it, and this is a name
    // by which to read it until the case ends.
    std::filesystem::path data_file(const std::string& name);

    // Memory that is poisoned before each verified run.
    template <class T>
    Buffer<T> output(const std::string& name, std::uint64_t count,
                     Location location = Location::device) {
        return {name, static_cast<T*>(add_output(name, count, sizeof(T), location)), count};
    }

    // The same for a row-major array of several dimensions: output<float>("C", {rows, columns}).
    // Checks still take a flat index, and their messages name an item as C[20][0].
    template <class T>
    Buffer<T> output(const std::string& name, std::initializer_list<std::uint64_t> shape,
                     Location location = Location::device) {
        std::uint64_t count = 1;
        for (const std::uint64_t length : shape) {
            count *= length;
        }
        return {name, output<T>(name, count, location).data(), count, shape};
    }

    // The result of `make()`, kept while consecutive cases have the same parameters and seed, so
    // that the variants share one input or reference.
    template <class Make>
    const auto& reuse(Make make) {
        // Every lambda has a type of its own, so each call site has its own `last`.
        static detail::Reused<decltype(make())> last;
        if (!last.result || last.key != reuse_key()) {
            last.result.reset();
            last.result.emplace(make());
            last.key = reuse_key();
        }
        return *last.result;
    }

    // Runs the variant once and calls `check`. A failed check ends the case there.
    template <class P = Problem>
    void run_once(const std::type_identity_t<P>& problem, const Check& check) {
        run(problem, detail::copyable_bytes<P>, check, false);
    }

    // As `run_once`, then times the variant and checks again if the last output differs from the
    // first. Returns the median in milliseconds; nothing on the emulator or under --no-timing.
    template <class P = Problem>
    std::optional<double> run_and_time(const std::type_identity_t<P>& problem, const Check& check) {
        return run(problem, detail::copyable_bytes<P>, check, true);
    }

    // An answer: the same for a seed on every device. Declare it with Lab::value.
    void value(const std::string& name, const Scalar& answer);
    void value(const std::string& name, double answer, double tolerance);
    // A measurement, which may differ from run to run.
    void metric(const std::string& name, double measured);
    // The bytes that a memory-bound variant must move. The host makes GB/s of them.
    void traffic(std::uint64_t read, std::uint64_t written);
    // The same for a variant that reads each input once and writes each output once.
    void traffic();
    void note(std::string remark);
    void show(Table table);
    void show(Plot plot);
    // Keeps a file with the results. `write` gets the open file.
    void artifact(const std::string& name, const std::string& file_name,
                  const std::function<void(std::ostream&)>& write);

private:
    std::optional<double> run(const Problem& problem, std::size_t problem_bytes, const Check& check,
                              bool may_time);
    void* add_input(const std::string& name, const void* items, std::uint64_t bytes);
    // `fill(items, begin, end)` makes those items.
    void* add_input(const std::string& name, std::uint64_t count, std::uint64_t item_bytes,
                    Location location,
                    const std::function<void(void*, std::uint64_t, std::uint64_t)>& fill);
    void* add_output(const std::string& name, std::uint64_t count, std::uint64_t item_bytes,
                     Location location);
    const std::string& reuse_key() const;

    detail::CaseState& state_;
};

} // namespace gpulab
