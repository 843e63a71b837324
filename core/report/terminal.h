// A run as the terminal shows it.
#pragma once

#include "model/result.h"

namespace gpulab::host {

// A verdict for each device, a table for each lab, the failures, and what is absent.
std::string terminal_view(const Results& results);

} // namespace gpulab::host
