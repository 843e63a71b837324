// What a lab declares, with the type of its parameters erased. Authors fill it in through Lab.
#pragma once

#include <gpulab/case.h>
#include <gpulab/limits.h>

#include <deque>

namespace gpulab {

enum class Capability {
    kind,
    compute_capability,
    cooperative_launch,
    max_threads_per_block,
    shared_memory_per_block,
    memory,
    multiprocessors
};

struct Need {
    Capability capability;
    Scalar value;
    std::string why; // follows the need in a skip's reason: "for the n x n matrix"
};

enum class ParamType { integer, real, boolean, choice, path };

struct Param {
    std::string name;
    std::string help;
    ParamType type = ParamType::integer;
    std::function<void(void* params, const Scalar&)> assign;
    std::optional<Scalar> default_value;
    std::optional<Scalar> min;
    std::optional<Scalar> max;
    bool only_powers_of_two = false;
    std::vector<std::string> choices;

    Param& fallback(const Scalar& value);
    Param& range(const Scalar& lowest, const Scalar& highest);
    Param& power_of_two();
};

enum class Role { ours, peer, cpu_peer };

struct Variant {
    std::string name;
    std::string summary;
    Role role = Role::ours;
    std::string library;
    bool timed_by_wall_clock = false;
    std::vector<Need> requirements;

    Variant& needs(Capability capability, const Scalar& value = true, std::string why = {});
    // Also name it after GPU_ONLY in gpulab_add_lab(). `why` reads like "for CUDA graphs".
    Variant& gpu_only(std::string why);
    // For a variant that synchronises or uses other streams, or where launch cost is the lesson.
    Variant& wall_clock();
    // Someone else's solution, built with gpulab_add_peer(). It skips if `library_name` is absent.
    // `peer` is for one that is built EMULATED, and so runs without a GPU too.
    Variant& peer(const std::string& library_name);
    Variant& gpu_peer(const std::string& library_name);
    Variant& cpu_peer(const std::string& library_name);
};

// Two ready-made limits: `solve` makes exactly one launch, which is cooperative; it shuffles.
enum class Rule { one_cooperative_launch, shuffles };

enum class Library { cub, thrust, cublas, curand };

struct Exercise {
    std::string name;
    std::vector<Rule> rules;
    std::vector<Named<Scalar>> cases;
    std::vector<std::string> host_outputs;
    bool allows_host_input = false;
    std::vector<Library> libraries;
    std::vector<detail::Limit> limits;

    Exercise& rule(Rule wanted);
    // A count is the total of one call of `solve`. The first limit that a solution breaks is
    // reported with its `advice`, a sentence that says what to look at.
    Exercise& at_most(Count count, detail::Bound bound, std::string advice);
    Exercise& at_least(Count count, detail::Bound bound, std::string advice);
    // At most `factor` times another count, such as the ideal.
    Exercise& at_most(Count count, detail::Bound factor, Count other, std::string advice);
    // Lets a solution copy this output up from the host. Kernels must write all the others.
    Exercise& allow_host_output(std::string output_name);
    // Lets a solution rework the inputs on the host, such as by scaling them, before kernels start.
    Exercise& allow_host_input();
    // A solution may call none of these libraries, unless it is named here.
    Exercise& allow_library(Library library);
    // Add them from small to large. Each must suit the emulator.
    Exercise& edge_case(Named<Scalar> params);
    // One for each value: edge_cases("n", {1, 33}). Each also gets the `others`.
    Exercise& edge_cases(const char* param, std::initializer_list<Scalar> values,
                         const Named<Scalar>& others = {});
    // One for each row: edge_cases({"rows", "columns"}, {{1, 1}, {2, 3}}).
    Exercise& edge_cases(std::initializer_list<const char*> params,
                         std::initializer_list<std::initializer_list<Scalar>> rows,
                         const Named<Scalar>& others = {});
};

// What can be said of a case from its parameters alone, before any device is there.
struct Plan {
    std::string variant;
    std::vector<std::string> given_params;
    Named<std::string> mistakes;
    std::vector<Need> requirements;

    // Whether the user set this parameter, and did not leave it to its default.
    bool given(const std::string& param) const;
    // Stops the session. The message stands alone: "lo (9) is above hi (5)".
    void mistake(const std::string& param, std::string message);
    void needs(Capability capability, const Scalar& value, std::string why = {});
};

struct Definition {
    using ReadParams = detail::Bound::ReadParams;

    std::string summary;
    // Deques, so that references to earlier entries outlive later declarations.
    std::deque<Param> params;
    std::deque<Variant> variants;
    std::deque<Exercise> exercises;
    Named<std::string> values;
    std::vector<std::function<Need(const ReadParams&, const std::string& variant)>> needs;
    std::function<void(const ReadParams&, Plan&)> plan;
    std::function<void(const ReadParams&, Case&)> run;

    // These are not inline, because compiling them would slow the build of every lab.
    Definition();
    Definition(const Definition& other);
    Definition(Definition&& other) noexcept;
    Definition& operator=(const Definition& other);
    Definition& operator=(Definition&& other) noexcept;
    ~Definition();

    Param& add_param(std::string name, std::string help, ParamType type);
    Variant& add_variant(std::string name, std::string variant_summary);
    Exercise& add_exercise(std::string name);
    void add_value(std::string name, std::string help);
    void add_need(Capability capability,
                  std::function<std::uint64_t(const ReadParams&, const std::string&)> amount,
                  std::string why);
};

// Each lab defines this, in its lab.cpp.
Definition define_lab();

} // namespace gpulab
