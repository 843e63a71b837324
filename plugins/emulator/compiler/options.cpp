#include "options.h"

#include <fmt/format.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/StringSaver.h>

#include <algorithm>
#include <optional>
#include <span>

namespace gpulab::emulator {
namespace {

namespace fs = std::filesystem;
using Names = std::initializer_list<std::string_view>;

bool is_one_of(std::string_view word, Names names) {
    return std::ranges::find(names, word) != names.end();
}

bool starts_with_any(std::string_view word, Names prefixes) {
    return std::ranges::any_of(prefixes,
                               [&](std::string_view prefix) { return word.starts_with(prefix); });
}

Arguments split(const std::string& list, const char* separators) {
    Arguments parts;
    for (std::size_t at = 0; (at = list.find_first_not_of(separators, at)) != std::string::npos;) {
        const std::size_t end = list.find_first_of(separators, at);
        parts.push_back(list.substr(at, end - at));
        at = end;
    }
    return parts;
}

bool is_of_a_toolkit(const fs::path& folder) {
    std::error_code absent;
    return exists(folder / "crt/host_defines.h", absent) ||
           exists(folder / "../crt/host_defines.h", absent) ||
           equivalent(folder, toolkit_folder() / "include", absent);
}

// With the words of each --options-file in its place.
Arguments with_options_files(const Arguments& given) {
    Arguments words;
    for (auto word = given.begin(); word != given.end(); ++word) {
        const std::size_t equals = word->find('=');
        if (!is_one_of(word->substr(0, equals), {"--options-file", "-optf"}) ||
            (equals == std::string::npos && word + 1 == given.end())) {
            words.push_back(*word);
            continue;
        }
        const std::string file = equals == std::string::npos ? *++word : word->substr(equals + 1);
        if (!fs::is_regular_file(file)) {
            throw UsageError(fmt::format("there is no file '{}'", file));
        }
        llvm::BumpPtrAllocator memory;
        llvm::StringSaver saver(memory);
        llvm::SmallVector<const char*> found;
        llvm::cl::TokenizeGNUCommandLine(read_text(file), saver, found);
        words.insert(words.end(), found.begin(), found.end());
    }
    return words;
}

class Parser {
public:
    explicit Parser(const Arguments& words) : rest_(words) {}

    Job run() {
        if (flag({"--launcher"})) {
            job_.is_for_lab = true;
            for (; !rest_.empty() && !rest_[0].starts_with('-'); rest_ = rest_.subspan(1)) {
                job_.compiler.push_back(rest_[0]);
            }
        }
        while (!rest_.empty()) {
            if (!read_own() && !read_action() && !read_paths() && !read_target() &&
                !read_ignored()) {
                read_other(rest_[0]);
                rest_ = rest_.subspan(1);
            }
        }
        finish();
        return job_;
    }

private:
    bool flag(Names names) {
        const bool is_next = !rest_.empty() && is_one_of(rest_[0], names);
        rest_ = rest_.subspan(is_next ? 1 : 0);
        return is_next;
    }

    // NAME VALUE or NAME=VALUE, and for a few short names NAMEVALUE.
    bool option(Names names) {
        const std::string& word = rest_[0];
        for (const std::string_view name : names) {
            if (word == name && rest_.size() == 1) {
                throw UsageError(word + " needs a value");
            }
            const bool has_equals = word.starts_with(name) && word[name.size()] == '=';
            if (word == name || has_equals ||
                (is_one_of(name, {"-I", "-D", "-U", "-L", "-l"}) && word.starts_with(name))) {
                value_ = word == name ? rest_[1] : word.substr(name.size() + (has_equals ? 1 : 0));
                rest_ = rest_.subspan(word == name ? 2 : 1);
                return true;
            }
        }
        return false;
    }

    bool read_own() {
        if (option({"--checks"})) {
            if (!is_one_of(value_, {"all", "auto"})) {
                throw UsageError("--checks is all or auto; GPULAB_CHECKS=none turns them off when "
                                 "the program runs");
            }
            is_always_checked_ = value_ == "all";
        } else if (option({"--gap-file"})) {
            job_.gap_file = value_;
        } else if (flag({"--precompile"})) {
            job_.action = Action::precompile;
        } else if (option({"--precompiled"})) {
            job_.precompiled = value_;
        } else if (flag({"--solution"})) {
            is_for_device_of_labs_ = true;
        } else if (flag({"--nvcc-check"})) {
            checks_with_nvcc_ = true;
        } else if (flag({"--no-nvcc-check"})) {
            checks_with_nvcc_ = false;
        } else {
            return false;
        }
        return true;
    }

    bool read_action() {
        job_.has_device_launches |= is_one_of(rest_[0], {"-dc", "--device-c"});
        if (flag({"-c", "--compile", "-dc", "--device-c", "-dw", "--device-w"})) {
            // An earlier step, such as -E, wins in either order.
            job_.action = job_.action == Action::link ? Action::compile : job_.action;
        } else if (is_one_of(rest_[0],
                             {"-ptx", "--ptx", "-cubin", "--cubin", "-fatbin", "--fatbin"})) {
            job_.action = Action::device_code;
            device_code_ending_ = rest_[0].substr(rest_[0].rfind('-') + 1);
            rest_ = rest_.subspan(1);
        } else if (flag({"-lib", "--lib"})) {
            job_.action = Action::archive;
        } else if (flag({"-dlink", "--device-link"})) {
            job_.action = Action::device_link;
        } else if (flag({"-E", "--preprocess"})) {
            job_.action = Action::preprocess;
        } else if (is_one_of(rest_[0], {"-M", "-MM", "-MD", "-MMD", "-MP"})) {
            job_.action = is_one_of(rest_[0], {"-M", "-MM"}) ? Action::dependencies : job_.action;
            job_.dependency_flags.push_back(rest_[0]);
            rest_ = rest_.subspan(1);
        } else if (flag({"-shared", "--shared"})) {
            job_.is_shared = true;
        } else if (flag({"-run", "--run"})) {
            job_.runs_output = true;
        } else {
            return false;
        }
        return true;
    }

    bool read_paths() {
        const std::string word = rest_[0];
        if (is_one_of(word, {"-lineinfo", "-link"})) {
            return false;
        }
        if (option({"-o", "--output-file"})) {
            job_.output = value_;
        } else if (option({"-I", "--include-path"}) ||
                   option({"-isystem", "--system-include", "-iquote"})) {
            const bool is_plain = starts_with_any(word, {"-I", "--include-path"});
            for (const std::string& folder :
                 fs::is_directory(value_) ? Arguments{value_} : split(value_, ",")) {
                // The toolkit's own headers would hide the emulator's.
                if (!is_of_a_toolkit(folder)) {
                    add(job_.preprocessor_flags, {is_plain            ? "-I"
                                                  : word == "-iquote" ? "-iquote"
                                                                      : "-isystem",
                                                  folder});
                }
            }
        } else if (option({"-D", "--define-macro"})) {
            job_.preprocessor_flags.push_back("-D" + value_);
        } else if (option({"-U", "--undefine-macro"})) {
            job_.preprocessor_flags.push_back("-U" + value_);
        } else if (option({"-include", "--pre-include"})) {
            add(job_.preprocessor_flags, {"-include", value_});
        } else if (option({"-MF", "-MT"})) {
            add(job_.dependency_flags, {word.substr(0, 3), value_});
        } else if (option({"-L", "--library-path"})) {
            add(job_.linker_inputs, {"-L", value_});
        } else if (option({"-l", "--library"})) {
            add(job_.libraries, split(value_, ","));
        } else if (option({"-u"})) {
            add(job_.linker_inputs, {"-u", value_});
        } else if (option({"-Xlinker", "--linker-options"})) {
            job_.linker_inputs.push_back("-Wl," + value_);
        } else {
            return false;
        }
        return true;
    }

    bool read_target() {
        if (option({"-arch", "--gpu-architecture", "-gencode", "--generate-code"})) {
            const std::size_t digits = value_.find_first_of("123456789");
            if (digits == std::string::npos && !is_one_of(value_, {"native", "all", "all-major"})) {
                throw UsageError(
                    fmt::format("'{}' is no architecture; name one such as -arch=sm_86", value_));
            }
            job_.architecture =
                std::max(job_.architecture,
                         digits == std::string::npos ? 0 : std::stoi(value_.substr(digits, 3)));
            job_.is_architecture_specific |= value_.find("90a") != std::string::npos;
        } else if (option({"-std", "--std"})) {
            job_.standard = value_;
        } else if (flag({"-G", "--device-debug"})) {
            job_.is_for_debugger = true;
        } else if (flag({"-g", "--debug"})) {
            job_.describes_host_code = true;
        } else if (option({"-rdc", "--relocatable-device-code"})) {
            job_.has_device_launches = value_ == "true";
        } else if (option({"-default-stream", "--default-stream"})) {
            job_.per_thread_default_stream = value_ == "per-thread";
        } else if (option({"-x", "--x"})) {
            is_all_cuda_ = value_ == "cu";
        } else if (option({"-Xcompiler", "--compiler-options"})) {
            for (const std::string& each :
                 value_.starts_with("-Wl,") ? Arguments{value_} : split(value_, ", \"")) {
                read_other(each);
            }
        } else {
            return false;
        }
        return true;
    }

    // These only tune the code for a GPU, or what nvcc prints.
    bool read_ignored() {
        if (rest_.size() > 1 && is_one_of(rest_[0], {"-Werror", "--Werror"}) &&
            starts_with_any(rest_[1], {"all-warnings", "cross-execution", "reorder", "deprecated-",
                                       "default-stream", "ext-lambda"})) {
            rest_ = rest_.subspan(2);
            return true;
        }
        // clang-format off
        return option({"-code", "--gpu-code", "-ccbin", "--compiler-bindir", "-maxrregcount",
                       "--maxrregcount", "-Xptxas", "--ptxas-options", "-Xnvlink",
                       "--nvlink-options", "-Xcudafe", "-Xfatbin", "-t", "--threads", "-cudart",
                       "--cudart", "-cudadevrt", "--cudadevrt", "-diag-suppress", "--diag-suppress",
                       "-diag-warn", "--diag-warn", "-diag-error", "--diag-error", "-ftz", "--ftz",
                       "-prec-div", "--prec-div", "-prec-sqrt", "--prec-sqrt", "-fmad", "--fmad",
                       "-m", "--machine", "--optimize", "-dopt", "--dopt", "-keep-dir",
                       "--keep-dir", "-split-compile", "--split-compile", "-compress-mode",
                       "--compress-mode", "--Werror", "-static-global-template-stub",
                       "--static-global-template-stub", "-device-entity-has-hidden-visibility",
                       "--device-entity-has-hidden-visibility"}) ||
               flag({"-lineinfo", "--generate-line-info", "-m64",
                     "-use_fast_math", "--use_fast_math", "-expt-relaxed-constexpr",
                     "--expt-relaxed-constexpr", "-expt-extended-lambda", "--expt-extended-lambda",
                     "-extended-lambda", "--extended-lambda", "-Wno-deprecated-gpu-targets",
                     "--Wno-deprecated-gpu-targets", "--Wno-deprecated-declarations", "--Wreorder",
                     "-v", "--verbose", "-keep", "--keep", "-save-temps", "--save-temps",
                     "-res-usage", "--resource-usage", "-link", "--link", "-dlto", "-restrict",
                     "--restrict", "-src-in-ptx", "--source-in-ptx", "-no-compress",
                     "--no-compress", "-extra-device-vectorization", "--extra-device-vectorization",
                     "-forward-unknown-to-host-compiler", "--forward-unknown-to-host-compiler",
                     "-forward-unknown-to-host-linker", "--forward-unknown-to-host-linker",
                     "-allow-unsupported-compiler", "--allow-unsupported-compiler", "-err-no",
                     "--display-error-number", "--disable-warnings", "-Werror=all-warnings"});
        // clang-format on
    }

    void read_other(const std::string& word) {
        const std::string extension = fs::path(word).extension();
        if (word.starts_with("-Wl,") ||
            (!word.starts_with('-') && (is_one_of(extension, {".o", ".obj", ".a", ".so"}) ||
                                        word.find(".so.") != std::string::npos))) {
            job_.linker_inputs.push_back(word);
        } else if (word.starts_with('-')) {
            // The emulator decides how its code is optimised, described and checked.
            if (!starts_with_any(word,
                                 {"-O", "-g", "-fsanitize", "-fno-sanitize", "-flto", "-std="})) {
                job_.compiler_flags.push_back(word);
            }
        } else if (!fs::is_regular_file(word)) {
            throw UsageError(fmt::format("there is no file '{}'", word));
        } else {
            const bool is_plain = is_one_of(extension, {".c", ".cc", ".cpp", ".cxx", ".C"}) &&
                                  read_text(word).find(">>>(") == std::string::npos;
            job_.sources.push_back({word, !is_plain           ? Language::cuda
                                          : extension == ".c" ? Language::c
                                                              : Language::cpp});
        }
    }

    void finish() {
        if (job_.sources.empty() && job_.linker_inputs.empty()) {
            throw UsageError("name a source file");
        }
        if (job_.action == Action::compile && job_.sources.size() > 1 && !job_.output.empty()) {
            throw UsageError("with -c and -o, name one source file");
        }
        for (SourceFile& source : job_.sources) {
            // CMake learns the compiler's name and version from this file.
            if (source.path.ends_with("CMakeCUDACompilerId.cu")) {
                job_.preprocessor_flags.emplace_back("-D__NVCC__");
            }
            source.language = is_all_cuda_ ? Language::cuda : source.language;
            if (std::error_code absent; fs::equivalent(source.path, job_.output, absent)) {
                throw UsageError(fmt::format("the output would overwrite '{}'", source.path));
            }
        }
        if (job_.action == Action::device_code && job_.output.empty() && !job_.sources.empty()) {
            job_.output =
                fs::path(job_.sources[0].path).filename().replace_extension(device_code_ending_);
        }
        job_.is_shared |= job_.output.ends_with(".so");
        job_.is_always_checked = is_always_checked_.value_or(job_.is_shared);
        const bool stands_in_for_nvcc =
            !job_.is_for_lab && (job_.action == Action::compile || job_.architecture != 0);
        job_.checks_with_nvcc = checks_with_nvcc_.value_or(stands_in_for_nvcc);
        job_.may_ask_nvcc = checks_with_nvcc_.value_or(!job_.is_for_lab);
        if (job_.architecture == 0 && (job_.is_for_lab || is_for_device_of_labs_)) {
            job_.architecture = 90;
            job_.is_architecture_specific = true;
        }
    }

    static void add(Arguments& to, const Arguments& more) {
        to.insert(to.end(), more.begin(), more.end());
    }

    std::span<const std::string> rest_;
    std::string value_;
    std::string device_code_ending_;
    Job job_;
    bool is_all_cuda_ = false;
    bool is_for_device_of_labs_ = false;
    std::optional<bool> is_always_checked_;
    std::optional<bool> checks_with_nvcc_;
};

} // namespace

Job parse_options(const Arguments& words) {
    return Parser(with_options_files(words)).run();
}

} // namespace gpulab::emulator
