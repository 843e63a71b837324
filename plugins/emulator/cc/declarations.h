// The functions and variables that CUDA's keywords mark.
#pragma once

#include "source.h"

namespace gpulab::emulator {

// All positions are those of tokens, and 0 stands for none.
struct Declaration {
    std::size_t start = 0;
    std::size_t keyword = 0;    // the first of CUDA's
    std::size_t name = 0;       // of a function, unless it is a lambda or an operator
    std::size_t parameters = 0; // their opening parenthesis
    std::size_t body = 0;       // its opening brace
    std::size_t end = 0;        // the closing brace, or the semicolon
    bool is_function = false;
    bool is_kernel = false;
    bool is_for_device = false;
    bool is_for_host = false;
    bool is_shared = false;
    bool is_managed = false;
    bool is_constant = false;

    bool has_device_code() const { return body != 0 && (is_kernel || is_for_device); }
    bool holds(std::size_t at) const { return body != 0 && body <= at && at <= end; }
};

bool is_cuda_keyword(const Token& token);

// In the order of the source. A lambda comes after the function that holds it.
std::vector<Declaration> marked_declarations(const Source& source);

// Whether the brace opens a namespace or an extern "C".
bool opens_namespace(const Source& source, std::size_t brace);

} // namespace gpulab::emulator
