// Estimated times, in words and tables.
#pragma once

#include "model/gpu.h"
#include "model/result.h"

namespace gpulab::host {

// "about 12.3 us"
std::string estimate_text(double microseconds);
// A sentence that says what estimates are.
std::string estimates_caveat(const GpuFigures& gpu);

// Each kernel's time, what limits it, the lines that cost it, and what to try.
std::string estimates_view(const Profile& profile);
// Two files, kernel by kernel.
std::string side_by_side(const std::string& name, const Profile& profile,
                         const std::string& other_name, const Profile& other);

} // namespace gpulab::host
