// Makes the object file of one source file, or its preprocessed text.
#pragma once

#include "options.h"

namespace gpulab::emulator {

// Writes the object file, and returns the warnings.
std::string compile(const Toolchain& toolchain, const Job& job, const SourceFile& source,
                    const std::string& object);

// The C++ that the compiler would be given, with line markers.
std::string preprocessed_text(const Toolchain& toolchain, const Job& job, const SourceFile& source);

// Writes OUTPUT.host.pch and OUTPUT.device.pch. Reading headers is most of a small file's time.
std::string precompile_headers(const Toolchain& toolchain, const Job& job,
                               const SourceFile& source);

// Its device code, which only the emulator can load.
std::string ptx_text(const Toolchain& toolchain, const Job& job, const SourceFile& source);

// The rule for make that lists the files which this one includes.
std::string dependency_rule(const Toolchain& toolchain, const Job& job, const SourceFile& source);

} // namespace gpulab::emulator
