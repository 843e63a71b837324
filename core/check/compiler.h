// Compiles a student's file into a module that a worker can load, or into a whole program.
#pragma once

#include "check/sources.h"
#include "check/suite.h"

#include <set>

namespace gpulab::host {

struct Build {
    std::optional<std::filesystem::path> module; // absent if the file has errors
    std::string messages;                        // the compiler's errors or warnings
    std::string first_error{};
    // CUDA in the file that the emulator lacks, after its place: "mine.cu:3: the emulator has no
    // cuFFT (<cufft.h>)". It is why there is no module, or else the module was built without it.
    std::string gap{};
    // Those of "cub", "thrust", "cublas" and "curand" whose algorithms the module uses.
    std::set<std::string> libraries{};
};

// Uses nvcc for a GPU, or else the emulator's compiler, and the cache. With `rules`, the sources
// are a submission's, which have relative paths and are not on the disk. `allowed` names the
// libraries to link for a GPU.
// Throws MachineError if it is the compiler that is at fault, and Interrupted.
Build compile(const Sources& sources, const Capabilities& device,
              const std::optional<ClassRules>& rules, std::span<const std::string> allowed = {});

struct ProgramRecipe {
    std::vector<std::string> compiled{}; // the files on nvcc's command line
    std::vector<std::string> searched{}; // the subfolders that have headers
    std::vector<std::string> flags{};
};

// The same for a submission with a `main`, and always for the emulator. `module` is the program.
Build compile_program(const Sources& sources, const ProgramRecipe& recipe, const ClassRules& rules);

} // namespace gpulab::host
