// What can be told of C++ source without compiling it.
#pragma once

#include <string>
#include <string_view>

namespace gpulab::host {

// With no comments, and no white space outside its string literals.
std::string without_spacing(std::string_view source);

// A declaration, as in problem.h, does not count.
bool defines_solve(std::string_view source);

// It defines `solve` or a kernel.
bool holds_cuda(std::string_view source);

} // namespace gpulab::host
