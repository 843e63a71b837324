// Instructions in which the lanes of a mask meet: shuffles, votes and the like.
#pragma once

#include "../warp.h"

namespace gpulab::emulator {

// Lets the lanes go on that have all come to such an instruction.
void hold_meetings(Warp& warp);

// For a path that waits in one.
Lanes member_mask(const Path& path, unsigned lane);
// "a shuffle with mask 0xffffffff"
std::string meeting_name(const Op& op, Lanes mask);

} // namespace gpulab::emulator
