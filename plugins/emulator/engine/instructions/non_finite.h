// Notices where an infinity or a NaN is made.
#pragma once

#include "../decoder.h"
#include "../warp.h"

namespace gpulab::emulator {

// The running lanes whose value, or either half of whose pair, is one of those.
Lanes non_finite_lanes(const Warp& warp, Slot slot, Type type);

// Whether this is a maths function of the engine's whose result is a float or a double.
bool gives_float(std::string_view function);

// Its slots are to be a result and its sources. With details, the sources are that call's
// arguments.
Op& emit_finite_check(Decoder& d, Type result, Type source, unsigned sources, bool is_overflow);

} // namespace gpulab::emulator
