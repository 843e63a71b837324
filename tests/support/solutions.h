// For a lab's tests of what its exercises accept and refuse. The student tests try each exercise's
// starter, and the right solution in the lab's tests/solutions.
#pragma once

#include "student/workspace.h"
#include "support/wording.h"

namespace gpulab::test {

// Compiling is slow, so all of a lab's solutions go into one file, and the environment variable
// SOLUTION picks one when the file runs.
class Solutions {
public:
    // `shared` names the headers that `body` or several of the `variants` need. `body` is that of a
    // kernel that solves the Problem p. With one thread it is the solution "one_thread", and
    // `others` may launch it in more ways.
    Solutions(std::string lab, const Arguments& shared, const Arguments& variants,
              const std::string& body, const std::string& others = "")
        : lab_(std::move(lab)) {
        std::filesystem::copy(tree_root() / "libexec/gpulab/tests/variants" / lab_ / "",
                              workspace_.path());
        std::string source = "#include <gpulab/kernel.h>\n#include <bit>\n#include <cstdlib>\n"
                             "#include \"problem.h\"\n";
        for (const std::string& header : shared) {
            source += "#include \"" + header + "\"\n";
        }
        std::string choice = others;
        for (const std::string& name : variants) {
            source += "namespace in_" + name + " {\n";
            source += "#include \"" + name + ".cu\"\n}\n";
            choice += "if (chosen == \"" + name + "\") ";
            choice += "in_" + name + "::solve(p);\n";
        }
        workspace_.write("all.cu", source + "__global__ void kernel(Problem p) {" + body + R"(}
            void solve(const Problem& p) {
                const std::string chosen = getenv("SOLUTION");
                if (chosen == "one_thread") kernel<<<1, 1>>>(p);
            )" + choice + "}");
    }

    void check_passes(const std::string& exercise, const std::string& solution,
                      const Arguments& options = {}) const {
        const Outcome outcome = judge(exercise, solution, options);
        INFO(exercise, " with ", solution, "\n", outcome.out, outcome.err);
        CHECK(outcome.exit_code == 0);
    }

    void check_own_variant_passes(const std::string& exercise) const {
        check_passes(exercise, exercise);
    }

    std::string check_refused(const std::string& exercise, const std::string& solution,
                              const std::string& advice, const Arguments& options = {}) const {
        const Outcome outcome = judge(exercise, solution, options);
        INFO(exercise, " with ", solution, "\n", outcome.out, outcome.err);
        CHECK(outcome.exit_code == 1);
        CHECK(outcome.out == has(advice));
        return outcome.out;
    }

    // Its own variant passes, and neither the step before it nor one thread does.
    void check_exercise(const std::string& exercise, const std::string& step_before,
                        const std::string& advice) const {
        check_own_variant_passes(exercise);
        CHECK(check_refused(exercise, step_before, advice) == has(wording::limit_is_broken));
        check_refused(exercise, "one_thread", "One thread does much of the work");
    }

private:
    Outcome judge(const std::string& exercise, const std::string& solution,
                  Arguments options) const {
        options.insert(options.begin(),
                       {lab_ + "/" + exercise, "all.cu", "--seed", "81", "--timeout", "10m"});
        return workspace_.check(options, {"SOLUTION=" + solution});
    }

    std::string lab_;
    Workspace workspace_;
};

// The case is one of the exercise's edge cases.
inline void check_breaks_limit(const std::string& exercise, const std::string& source,
                               const Arguments& settings) {
    const Workspace workspace;
    workspace.write("serial.cu", source);
    Arguments arguments{exercise, "serial.cu", "--timeout", "10m"};
    for (const std::string& setting : settings) {
        arguments.insert(arguments.end(), {"--set", setting});
    }
    const Outcome outcome = workspace.check(arguments);
    INFO(exercise, "\n", outcome.out, outcome.err);
    CHECK(outcome.exit_code == 1);
    CHECK(outcome.out == has(wording::limit_is_broken));
}

inline void check_edit_breaks_limit(const std::string& exercise, std::string_view old,
                                    std::string_view replacement, const Arguments& settings) {
    check_breaks_limit(exercise, edited(right_solution(exercise), old, replacement), settings);
}

// The right solution, but the grid's first thread does the work of `threads` threads in turn.
// `kernel` is the head of its kernel, and `index` how a thread finds its place in the grid.
inline std::string in_turn(const std::string& exercise, const std::string& kernel,
                           const std::string& index, const std::string& threads) {
    const std::string source = edited(right_solution(exercise), index, "turn");
    return edited(edited(source, kernel,
                         kernel + "if (blockIdx.x + threadIdx.x > 0) return;" +
                             "for (size_t turn = 0; turn < " + threads + "; ++turn) [&] {"),
                  "\n}\n\nvoid solve", "}();\n}\n\nvoid solve");
}

} // namespace gpulab::test
