// What is done to a file's code between Clang and the object file.
#pragma once

#include "../front_end/front_end.h"

#include <functional>

namespace gpulab::emulator {

// A kernel, or a variable that the host may know too.
struct DeviceSymbol {
    std::string ptx_name;
    std::string host_name; // for a kernel, but for the mark of its stub
    std::uint64_t kind;
    std::uint64_t bytes = 0;
    std::string name{};
    std::string file{};
    unsigned line = 0;
};

struct DeviceCode {
    std::string checked_ptx;
    std::string optimised_ptx;
    std::vector<DeviceSymbol> symbols;
    std::string link_symbols{};
    std::string debug_tables{}; // with -G
};

// Call it before any other function here, or Clang. Where LLVM cannot go on, it calls `give_up`
// with the reason, which must not return.
void prepare_llvm(std::function<void(const char*)> give_up);

// These throw CompileError.
DeviceCode compile_device_code(Code code, const Job& job);
// For -rdc=true: assembly that tells the host's linker what this device code defines and needs, so
// that it takes the members of an archive that only a kernel uses.
std::string link_symbols_of(const llvm::Module& device);
// The code of a CUDA file gets its accesses announced, and tells the runtime of its device code.
void optimise_host_code(llvm::Module& module, bool is_cuda);
void add_device_code(llvm::Module& module, const DeviceCode& device, const Job& job);
std::string object_file_of(llvm::Module& module);

} // namespace gpulab::emulator
