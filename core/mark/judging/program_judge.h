// Judges a whole program, as check/judge does a `solve`. It always uses the emulator.
#pragma once

#include "check/judge.h"
#include "mark/assignment/program.h"

namespace gpulab::host {

// Throws only Interrupted.
Judgement judge_program(const Suite& suite, const Program& program, const Sources& sources);

// A sentence for each case that the instructor's own solution fails, if there is one. Its steps
// then set the limit of each case, and its estimate is kept. Throws MachineError or Interrupted.
std::vector<std::string> try_reference(const Suite& suite, Program& program, bool must_be_clean);

} // namespace gpulab::host
