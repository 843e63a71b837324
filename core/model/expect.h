// Judges a case's answers against what its session expects.
#pragma once

#include "common/scalar.h"

#include <optional>

namespace gpulab::host {

// Integers agree exactly, and reals within the absolute tolerance. NaN agrees with nothing.
bool answers_agree(const Scalar& a, const Scalar& b, double tolerance);

// The reason that the case fails, naming each value that differs; nothing if all agree.
std::optional<std::string> unexpected_values(const Named<Scalar>& expect,
                                             const Named<Scalar>& values,
                                             const Named<double>& tolerances);

} // namespace gpulab::host
