#include "problem.h"

#include <gpulab/kernel.h>

namespace {

template <class T>
__global__ void multiply(Vectors<T> v, float scale, Fault fault) {
    const unsigned i = threadIdx.x;
    if (i != 6 || fault == Fault::none) {
        v.y[i] = T(scale * static_cast<float>(v.x[i]));
    } else if (fault != Fault::unwritten_item) {
        v.y[i] = T(fault == Fault::wrong_item ? 9.5F : nanf(""));
    }
}

} // namespace

void solve(const Problem& p) {
    if (p.halves.x != nullptr) {
        gpulab::launch(multiply<__half>, {1, length}, p.halves, p.scale, p.fault);
    } else {
        gpulab::launch(multiply<__nv_bfloat16>, {1, length}, p.bfloats, p.scale, p.fault);
    }
}
