// A CUDA file is read twice, once for each side. Its device code becomes PTX, which goes into the
// object file of its host code.
#include "compile.h"

#include "nvcc_check.h"
#include "passes/passes.h"

#include <emulator/abi.h>
#include <fmt/format.h>

#include <algorithm>
#include <future>

namespace gpulab::emulator {
namespace {

namespace fs = std::filesystem;

// Programs that were tried only with nvcc and GCC count on these. The warnings that are turned off
// are errors here and not in nvcc, or are about what nvcc has a use for.
const Arguments for_all = {"-O2",
                           "-fPIC",
                           "-pthread",
                           "-fno-strict-aliasing",
                           "-fno-delete-null-pointer-checks",
                           "-fno-finite-loops",
                           "-fno-semantic-interposition",
                           "-fno-optimize-sibling-calls",
                           "-fdiagnostics-color=never",
                           "-U_FORTIFY_SOURCE",
                           "-DGPULAB_EMULATOR",
                           "-Wno-unknown-warning-option"};
const Arguments for_cpp = {"-fno-strict-return",
                           "-Wno-narrowing",
                           "-Wno-register",
                           "-Wno-deprecated",
                           "-Wno-writable-strings",
                           "-Wno-vla-cxx-extension",
                           "-Wno-reserved-user-defined-literal",
                           "-Wno-unknown-pragmas",
                           "-Wno-attributes",
                           "-Wno-duplicate-decl-specifier",
                           "-Wno-missing-field-initializers"};
// The version that Clang is told decides only how it makes a launch.
const Arguments for_cuda = {"-x",
                            "cuda",
                            "-nocudainc",
                            "-nocudalib",
                            "--cuda-path=/nonexistent",
                            "--cuda-gpu-arch=sm_90",
                            "--cuda-feature=+ptx83",
                            "-Xclang",
                            "-target-sdk-version=12.9",
                            "-fuse-cuid=none",
                            "-U__CUDA_ARCH_LIST__",
                            "-DGPULAB_EMULATOR_CC",
                            "-include",
                            "cuda_runtime.h"};
const Arguments for_host = {"-gdwarf-4", "-fwrapv", "-ffp-contract=off"};
// With errno, maths functions stay calls, which the engine answers. And malloc may fail, and a lane
// may give a shuffle a variable that only another lane has set.
const Arguments for_device = {"--cuda-device-only",
                              "-w",

                              "-ffp-contract=on",
                              "-Xclang",
                              "-fmath-errno",
                              "-Xclang",
                              "-fsanitize=array-bounds",
                              "-Xclang",
                              "-fsanitize-recover=array-bounds",
                              "-fstrict-flex-arrays=1",
                              "-fno-builtin-malloc",
                              "-Xclang",
                              "-no-enable-noundef-analysis",
                              "-U__CUDA_ARCH__"};

Arguments joined(std::initializer_list<Arguments> parts) {
    Arguments all;
    for (const Arguments& part : parts) {
        all.insert(all.end(), part.begin(), part.end());
    }
    return all;
}

struct Refused {
    std::string messages;
    std::vector<SourceError> errors;
};

class Compilation {
public:
    Compilation(const Toolchain& toolchain, const Job& job, const SourceFile& source)
        : toolchain_(toolchain), job_(job), source_(source), unsupported_(toolchain.tree()) {}

    std::string run(const std::string& object) const {
        auto nvcc = std::async(std::launch::async, [&] {
            return is_cuda() && job_.checks_with_nvcc ? check_with_nvcc(toolchain_, job_, source_)
                                                      : "";
        });
        auto device = std::async(std::launch::async,
                                 [&] { return is_cuda() ? compile_for_device() : DeviceCode(); });
        const Parsed host = checked(parse(host_command(dependency_flags(object)), unsupported_));
        optimise_host_code(*host.code.module, is_cuda());
        if (is_cuda()) {
            add_device_code(*host.code.module, device.get(), job_);
        }
        const std::string bytes = object_file_of(*host.code.module);
        const std::string warnings = host.messages + nvcc.get();
        write_text(object, bytes);
        return warnings;
    }

    std::string preprocessed() const {
        const auto text_of = [&](const Arguments& command) {
            const std::string file = toolchain_.scratch(".ii");
            checked(preprocess(command, unsupported_, file));
            return read_text(file);
        };
        auto device = std::async(std::launch::async,
                                 [&] { return is_cuda() ? text_of(device_command()) : ""; });
        const std::string host = text_of(host_command({}));
        return host + device.get();
    }

    std::string precompiled() const {
        auto device = std::async(std::launch::async, [&] {
            checked(precompile(device_command(), unsupported_, job_.output + ".device.pch"));
        });
        checked(precompile(host_command(dependency_flags(job_.output)), unsupported_,
                           job_.output + ".host.pch"));
        device.get();
        return "";
    }

    std::string ptx() const { return compile_for_device().checked_ptx; }

    std::string dependencies() const {
        const std::string rule = toolchain_.scratch(".d");
        Arguments flags =
            dependency_flags(fs::path(source_.path).filename().replace_extension(".o"));
        std::ranges::replace(flags, std::string("-M"), std::string("-MD"));
        std::ranges::replace(flags, std::string("-MM"), std::string("-MMD"));
        checked(preprocess(host_command(joined({flags, {"-MF", rule}})), unsupported_,
                           toolchain_.scratch(".ii")));
        return read_text(rule);
    }

    // Runs one of those, and throws Unsupported if it fails on valid CUDA. The table cannot list
    // every overload, or every way in which Clang and nvcc differ.
    std::string explaining_failure(auto step, const auto&... arguments) const try {
        return (this->*step)(arguments...);
    } catch (const Refused& refused) {
        const std::string advice = unsupported_.check(refused.errors);
        if (job_.may_ask_nvcc && is_cuda() && nvcc_accepts(toolchain_, job_, source_)) {
            throw Unsupported{refused.errors.front().place,
                              "the emulator cannot build this, although nvcc can",
                              refused.messages};
        }
        throw CompileError(refused.messages + advice);
    }

private:
    bool is_cuda() const { return source_.language == Language::cuda; }
    int architecture() const {
        return 10 *
               (job_.architecture != 0 ? job_.architecture : GPULAB_EMULATOR_DEFAULT_ARCHITECTURE);
    }

    DeviceCode compile_for_device() const {
        Code code = checked(parse(device_command(), unsupported_)).code;
        std::string symbols = job_.has_device_launches ? link_symbols_of(*code.module) : "";
        DeviceCode device = compile_device_code(std::move(code), job_);
        device.link_symbols = std::move(symbols);
        return device;
    }

    static Parsed checked(Parsed parsed) {
        if (!parsed.errors.empty()) {
            throw Refused{parsed.messages, parsed.errors};
        }
        return parsed;
    }

    Arguments dependency_flags(const std::string& object) const {
        Arguments flags = job_.dependency_flags;
        for (const auto& [flag, value] :
             {std::pair("-MT", object), {"-MF", fs::path(object).replace_extension(".d")}}) {
            if (!flags.empty() && std::ranges::find(flags, flag) == flags.end()) {
                flags.insert(flags.end(), {flag, value});
            }
        }
        return flags;
    }

    Arguments host_command(const Arguments& more) const {
        const Arguments described = job_.describes_host_code
                                        ? Arguments{"-g", "-fextend-variable-liveness"}
                                        : Arguments{"-gline-tables-only"};
        return command(
            joined({for_host, described, is_cuda() ? Arguments{"--cuda-host-only"} : Arguments(),
                    job_.compiler_flags, more}));
    }

    // Of the flags for the host's compiler, only macros concern the device.
    Arguments device_command() const {
        Arguments flags = joined(
            {for_device,
             {fmt::format("-D__CUDA_ARCH__={}", architecture())},
             job_.is_for_debugger ? Arguments{"-Xclang", "-debug-info-kind=standalone", "-Xclang",
                                              "-debug-info-macro"}
                                  : Arguments{"-Xclang", "-debug-info-kind=line-directives-only"}});
        if (job_.is_architecture_specific && job_.architecture == 90) {
            flags.insert(flags.end(),
                         {"-D__CUDA_ARCH_FEAT_SM90_ALL", "-D__CUDA_ARCH_SPECIFIC__=900"});
        }
        std::ranges::copy_if(
            job_.compiler_flags, std::back_inserter(flags), [](const std::string& flag) {
                return flag.starts_with("-D") || flag.starts_with("-I") || flag == "-fopenmp";
            });
        return command(flags);
    }

    Arguments command(const Arguments& side) const {
        const bool is_later = job_.standard.ends_with("++23") || job_.standard.ends_with("++2b");
        Arguments language =
            source_.language == Language::c
                ? Arguments{"-x", "c", "-std=gnu17"}
                : joined({for_cpp, {"-x", "c++", is_later ? "-std=gnu++23" : "-std=gnu++20"}});
        if (is_cuda()) {
            language = joined({language,
                               for_cuda,
                               {fmt::format("-D__CUDA_ARCH_LIST__={}", architecture())},
                               job_.has_device_launches ? Arguments{"-fgpu-rdc", "-D__CUDACC_RDC__"}
                                                        : Arguments()});
        }
        if (is_cuda() && !job_.precompiled.empty()) {
            const bool is_device = std::ranges::count(side, "--cuda-device-only") > 0;
            language.insert(
                language.end(),
                {"-include-pch", job_.precompiled + (is_device ? ".device.pch" : ".host.pch")});
        }
        // A hidden visibility keeps each solution's names to itself.
        if (job_.is_shared && job_.is_always_checked) {
            language.emplace_back("-fvisibility=hidden");
        }
        return joined({for_all,
                       language,
                       toolchain_.header_flags(),
                       job_.preprocessor_flags,
                       side,
                       {"--", source_.path}});
    }

    const Toolchain& toolchain_;
    const Job& job_;
    const SourceFile& source_;
    const UnsupportedNames unsupported_;
};

} // namespace

std::string compile(const Toolchain& toolchain, const Job& job, const SourceFile& source,
                    const std::string& object) {
    return Compilation(toolchain, job, source).explaining_failure(&Compilation::run, object);
}

std::string preprocessed_text(const Toolchain& toolchain, const Job& job,
                              const SourceFile& source) {
    return Compilation(toolchain, job, source).explaining_failure(&Compilation::preprocessed);
}

std::string precompile_headers(const Toolchain& toolchain, const Job& job,
                               const SourceFile& source) {
    return Compilation(toolchain, job, source).explaining_failure(&Compilation::precompiled);
}

std::string ptx_text(const Toolchain& toolchain, const Job& job, const SourceFile& source) {
    return Compilation(toolchain, job, source).explaining_failure(&Compilation::ptx);
}

std::string dependency_rule(const Toolchain& toolchain, const Job& job, const SourceFile& source) {
    return Compilation(toolchain, job, source).explaining_failure(&Compilation::dependencies);
}

} // namespace gpulab::emulator
