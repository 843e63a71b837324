// The files that Clang reads.
#pragma once

#include "../unsupported.h"

#include <llvm/Support/VirtualFileSystem.h>

namespace gpulab::emulator {

// Those of the machine, with two changes:
// - A toolkit's headers are hidden, since they may be on the compiler's own path. They would not
//   work, and their licence does not allow it.
// - In the program's own, `<< <` and `>> >` become a launch's brackets, as they are for nvcc. Some
//   editors write them so.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem>
files_for_clang(const UnsupportedNames& unsupported);

} // namespace gpulab::emulator
