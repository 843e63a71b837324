// Changes to what Clang has parsed, before it makes code of it.
#pragma once

#include <clang/AST/ASTConsumer.h>
#include <clang/Lex/Preprocessor.h>

namespace gpulab::emulator {

// nvcc takes a single % before a register's name in asm, where Clang wants two.
void accept_plain_registers(clang::Preprocessor& preprocessor);

// Finishes __shared__ variables, and leaves notes for the checks in the program's own functions.
std::unique_ptr<clang::ASTConsumer> make_annotator();

} // namespace gpulab::emulator
