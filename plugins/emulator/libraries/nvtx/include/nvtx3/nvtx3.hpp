// NVTX for C++. Its types accept what NVIDIA's accept, and do nothing.
#pragma once

#include "nvToolsExt.h"

namespace nvtx3 {

struct ignored {
    template <class... Arguments>
    ignored(const Arguments&...) {}
    ~ignored() {} // A range is never an unused variable.
};

struct domain {
    struct global {};
};

using argb = ignored;
using category = ignored;
using color = ignored;
using event_attributes = ignored;
using message = ignored;
using payload = ignored;
using range_handle = ignored;
using rgb = ignored;
using scoped_range = ignored;
using unique_range = ignored;
template <class Domain = domain::global>
using scoped_range_in = ignored;
template <class Domain = domain::global>
using unique_range_in = ignored;

template <class... Arguments>
void mark(const Arguments&...) {}
template <class Domain = domain::global, class... Arguments>
void mark_in(const Arguments&...) {}
template <class... Arguments>
range_handle start_range(const Arguments&...) {
    return {};
}
inline void end_range(const range_handle&) {}

} // namespace nvtx3

#define NVTX3_FUNC_RANGE() static_cast<void>(0)
#define NVTX3_FUNC_RANGE_IN(Domain) static_cast<void>(0)
