// y[i] = scale * x[i] in both 16-bit types, done wrongly in whichever way a test asks for.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

enum class Fault { none, wrong_item, unwritten_item, not_a_number };

template <class T>
struct Vectors {
    const T* x;
    T* y;
};

struct Problem {
    Fault fault;
    float scale;
    Vectors<__half> halves;
    Vectors<__nv_bfloat16> bfloats;
};

inline constexpr unsigned length = 64;

void solve(const Problem& problem);
