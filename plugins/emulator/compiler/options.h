// The command line of gpulab-emulator-cc, which is also nvcc's.
#pragma once

#include "toolchain.h"

namespace gpulab::emulator {

struct UsageError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

enum class Language { cuda, cpp, c };

struct SourceFile {
    std::string path;
    Language language;
};

enum class Action {
    link,
    compile,      // -c
    archive,      // -lib
    device_link,  // -dlink, which has nothing to do here
    device_code,  // -ptx, and the like
    preprocess,   // -E: for the host, and then for the device
    dependencies, // -M
    precompile,   // the headers that every CUDA file starts with
};

struct Job {
    Action action = Action::link;
    std::vector<SourceFile> sources;
    std::string output;
    std::string gap_file;
    std::string precompiled; // what --precompile wrote with the same flags
    Arguments compiler;      // if not $CXX
    Arguments preprocessor_flags;
    Arguments dependency_flags;
    Arguments compiler_flags;
    Arguments linker_inputs;
    Arguments libraries; // NAME of each -lNAME
    std::string standard;
    int architecture = 0;
    bool is_architecture_specific = false; // as sm_90a is
    bool is_shared = false;
    bool is_for_lab = false; // a build system's own compile command, which nvcc gets separately
    bool per_thread_default_stream = false;
    bool has_device_launches = false; // -rdc=true
    bool is_for_debugger = false;     // -G
    bool describes_host_code = false; // -g, for gdb
    bool is_always_checked = false;
    bool checks_with_nvcc = false;
    bool may_ask_nvcc = false; // whether what does not build here is valid
    bool runs_output = false;
};

Job parse_options(const Arguments& words);

} // namespace gpulab::emulator
