// gpulab-emulator-cc: what nvcc is to a GPU. Every lab's variant, student's file and whole program
// reaches the emulator through it.
#include "compile.h"
#include "front_end/tokens.h"
#include "nvcc_check.h"
#include "passes/passes.h"
#include "toolkit.h"
#include "unsupported.h"

#include <cores.h>
#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <future>

using namespace gpulab::emulator;
namespace fs = std::filesystem;

namespace {

constexpr const char* usage = R"(Usage: gpulab-emulator-cc FILE... [-o OUTPUT] [FLAGS]

Compiles CUDA for the gpulab emulator, and links with $CXX or else c++. It takes nvcc's usual flags:
-c, -I, -D, -l and -arch, so it can stand in for nvcc in make and CMake. Files that end in .c, .cc, .cpp
or .cxx are plain host code. An OUTPUT that ends in .so is a shared object.

  --checks all|auto    all checks every block, however long that takes; the default for a .so
  --env                print shell commands that make this the CUDA Toolkit of every build
  --solution           build for the device on which labs and solutions run, as -arch=sm_90a does
  --gap-file FILE      if the source has valid CUDA that the emulator lacks, name it in FILE
  --[no-]nvcc-check    have nvcc check the files too, if it is installed; the default with -c or -arch

Exit code: 0 built, 1 the source has errors or needs a GPU, 2 bad command line, 3 the compiler cannot run.
)";

enum ExitCode { built = 0, source_errors = 1, bad_usage = 2, machine_fault = 3 };

Arguments compile_all(const Toolchain& toolchain, const Job& job) {
    Arguments objects;
    std::deque<std::future<std::string>> running;
    const auto finish_one = [&] {
        std::fputs(running.front().get().c_str(), stderr);
        running.pop_front();
    };
    for (const SourceFile& source : job.sources) {
        const std::string beside = fs::path(source.path).filename().replace_extension(".o");
        objects.push_back(job.action != Action::compile ? toolchain.scratch(".o")
                          : job.output.empty()          ? beside
                                                        : job.output);
        if (running.size() == gpulab::usable_cores()) {
            finish_one();
        }
        running.push_back(std::async(std::launch::async, compile, std::cref(toolchain),
                                     std::cref(job), source, objects.back()));
    }
    while (!running.empty()) {
        finish_one();
    }
    return objects;
}

// The emulator has its own form of some libraries, and no need of others.
Arguments library_flags(const Job& job, const fs::path& folder) {
    constexpr std::string_view needless[] = {"cuda",    "cudart",     "cudadevrt",
                                             "culibos", "nvToolsExt", "nvtx3interop"};
    Arguments flags;
    for (const std::string& library : job.libraries) {
        const std::string name = library.starts_with("cublasLt")
                                     ? "cublas"
                                     : library.substr(0, library.rfind("_static"));
        if (const fs::path own = folder / fmt::format("libgpulab_{}.so", name);
            name != "cuda" && fs::exists(own)) {
            flags.push_back(own);
        } else if (std::ranges::find(needless, name) == std::end(needless)) {
            flags.push_back("-l" + library);
        }
    }
    return flags;
}

// Clang's code for OpenMP needs LLVM's library, and not GCC's.
Arguments linker_flags(const Job& job, const fs::path& folder) {
    Arguments flags = job.compiler_flags;
    if (std::erase(flags, "-fopenmp") != 0 || std::ranges::count(job.libraries, "gomp") != 0) {
        flags.push_back(folder / "libomp.so");
    }
    return flags;
}

void link(const Toolchain& toolchain, const Job& job, const Arguments& objects) {
    const fs::path folder = toolchain.tree() / "lib/gpulab";
    Arguments flags = {"-pthread",
                       folder / "libgpulab_emulator.so",
                       "-Xlinker",
                       "-rpath",
                       "-Xlinker",
                       folder,
                       "-Wl,-z,defs",
                       "-o",
                       job.output.empty() ? "a.out" : job.output};
#ifdef GPULAB_IS_SANITIZED
    // The emulator and the archives beside it then need the sanitizers' libraries.
    flags.emplace_back("-fsanitize=address,undefined");
#endif
    // Nothing in a solution calls its entry point, so an archive has to be taken whole.
    const Arguments opening =
        job.is_shared ? Arguments{"-shared", "-Wl,--whole-archive"} : Arguments();
    try {
        std::fputs(toolchain
                       .run({objects,
                             opening,
                             job.linker_inputs,
                             {"-Wl,--no-whole-archive"},
                             library_flags(job, folder),
                             linker_flags(job, folder),
                             flags})
                       .c_str(),
                   stderr);
    } catch (const CompileError& error) {
        if (std::string_view(error.what()).find("__cudaRegister") != std::string_view::npos) {
            throw CompileError(error.what() +
                               std::string("error: nvcc built some of these files, "
                                           "and the emulator cannot run its kernels; "
                                           "build them with gpulab-emulator-cc\n"));
        }
        if (job.output.empty() &&
            std::string_view(error.what()).find("`main'") != std::string_view::npos) {
            throw UsageError(
                "there is no main(); for a shared object, name the output with -o NAME.so");
        }
        throw;
    }
}

void write_each(const Toolchain& toolchain, const Job& job, decltype(preprocessed_text) make) {
    std::string text;
    for (const SourceFile& source : job.sources) {
        text += make(toolchain, job, source);
    }
    if (job.output.empty()) {
        fmt::print("{}", text);
    } else {
        write_text(job.output, text);
    }
}

void report_unsupported(const Job& job, const Unsupported& feature) {
    save_unsupported(job, feature);
    fmt::print(stderr, "{}: error: {}; this program needs a GPU\n{}", feature.place, feature.what,
               feature.details);
}

void build(const Job& job) {
    const Toolchain toolchain(job.compiler);
    prepare_llvm([&](const char* reason) {
        report_unsupported(job, {job.sources.front().path,
                                 fmt::format("the emulator cannot build this ({})", reason)});
        std::_Exit(source_errors);
    });
    switch (job.action) {
    case Action::link:
        return link(toolchain, job, compile_all(toolchain, job));
    case Action::compile:
        compile_all(toolchain, job);
        return;
    case Action::archive: {
        Arguments command = compile_all(toolchain, job);
        command.insert(command.begin(), {"ar", "rcs", job.output.empty() ? "a.a" : job.output});
        command.insert(command.end(), job.linker_inputs.begin(), job.linker_inputs.end());
        if (fs::is_regular_file(command[2])) { // ar would add to it
            fs::remove(command[2]);
        }
        toolchain.run_tool(command);
        return;
    }
    case Action::device_link:
        toolchain.run({{"-c", write_text(toolchain.scratch(".cpp"), ""), "-o",
                        job.output.empty() ? "a_dlink.o" : job.output}});
        return;
    case Action::device_code:
        return write_each(toolchain, job, ptx_text);
    case Action::preprocess:
        return write_each(toolchain, job, preprocessed_text);
    case Action::precompile:
        return write_each(toolchain, job, precompile_headers);
    case Action::dependencies:
        return write_each(toolchain, job, dependency_rule);
    }
}

} // namespace

int main(int count, char** words) try {
    const Arguments arguments(words + 1, words + count);
    if (is_asked_as_nvcc()) {
        return machine_fault;
    }
    if (arguments == Arguments{"--help"}) {
        std::fputs(usage, stdout);
        return built;
    }
    if (arguments.size() == 3 && arguments[0] == "--tokens") { // for gpulab mark
        write_text(arguments[2], list_tokens(read_text(arguments[1])));
        return built;
    }
    // As a build system's launcher it is put before every compile command of a target.
    if (count > 2 && arguments[0] == "--launcher" && !arguments.back().ends_with(".cu")) {
        become({arguments.begin() + 1, arguments.end()});
    }
    if (const auto answer = answer_question(arguments)) {
        std::fputs(answer->c_str(), stdout);
        return built;
    }
    // CMake asks this with a file that does not exist.
    if (std::ranges::count(arguments, "-v") + std::ranges::count(arguments, "--verbose") > 0) {
        std::fputs(describe_toolkit(Toolchain({})).c_str(), stderr);
    }
    const Job job = parse_options(arguments);
    try {
        build(job);
    } catch (const Unsupported& feature) {
        report_unsupported(job, feature);
        return source_errors;
    }
    if (job.runs_output) {
        become({fs::absolute(job.output.empty() ? "a.out" : job.output)});
    }
    return built;
} catch (const CompileError& error) {
    std::fputs(error.what(), stderr);
    return source_errors;
} catch (const UsageError& error) {
    std::fprintf(stderr, "gpulab-emulator-cc: %s\n\n%s", error.what(), usage);
    return bad_usage;
} catch (const std::exception& error) {
    std::fprintf(stderr, "gpulab-emulator-cc: %s\n", error.what());
    return machine_fault;
}
