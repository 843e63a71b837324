// The online softmax of a warp's 16 queries, on scores as the tensor cores leave them. Item i of a
// lane is in its row i / 2 % 2, and four neighbouring lanes share two rows: see <gpulab/mma.h>.
#pragma once

#include "problem.h"

#include <gpulab/mma.h>
#include <gpulab/warp.h>

#include <cfloat>

template <unsigned Dimension>
class RunningSoftmax {
public:
    // Hides the keys that do not exist, or that come after the query in a causal problem.
    template <unsigned Count>
    __device__ static void mask(float (&scores)[Count], unsigned length, bool causal,
                                unsigned first_query, unsigned first_key) {
        if (first_key + 2 * Count <= (causal ? min(first_query + 1, length) : length)) {
            return;
        }
#pragma unroll
        for (unsigned row = 0; row < 2; ++row) {
            const unsigned query = first_query + threadIdx.x % 32 / 4 + 8 * row;
            const auto visible = static_cast<int>((causal ? min(query + 1, length) : length) -
                                                  first_key - threadIdx.x % 4 * 2);
#pragma unroll
            for (int i = 0; i < int{Count} / 2; ++i) {
                float& score = scores[i / 2 * 4 + row * 2 + i % 2];
                score = i / 2 * 8 + i % 2 < visible ? score : -INFINITY;
            }
        }
    }

    // Turns scores into weights, in the layout of a left factor, so they never leave the registers.
    //
    // What is subtracted from the scores need not be the largest: it only has to keep the weights
    // in range. So the old base is tried first, and after the first keys it nearly always does.
    template <unsigned Count>
    __device__ void weigh(const float (&scores)[Count], unsigned (&weights)[Count / 2],
                          float (&sums)[Dimension / 2], bool is_first) {
        constexpr float heaviest = 65536;
        float added[2];
#pragma unroll 1
        for (bool needs_base = is_first;; needs_base = true) {
            if (needs_base) {
                raise_base(scores, sums);
            }
            find_weights(scores, weights, added);
            if (!__any_sync(gpulab::all_lanes, fmaxf(added[0], added[1]) > heaviest) ||
                needs_base) {
                break;
            }
        }
        total_[0] += added[0];
        total_[1] += added[1];
    }

    // Divides the sums by the totals of the weights.
    __device__ void finish(const float (&sums)[Dimension / 2],
                           unsigned (&squares)[Dimension / 4]) const {
        const float share[2] = {__fdividef(1, gpulab::warp_sum(total_[0], 4)),
                                __fdividef(1, gpulab::warp_sum(total_[1], 4))};
#pragma unroll
        for (unsigned i = 0; i < Dimension / 2; i += 2) {
            squares[i / 2] =
                gpulab::pack_bf16(sums[i] * share[i / 2 % 2], sums[i + 1] * share[i / 2 % 2]);
        }
    }

private:
    // log2(e) / sqrt(Dimension), since the hardware has powers of 2 and not of e.
    static constexpr float scale = Dimension == 64 ? 0.18033688F : 0.12751743F;

    __device__ static float power_of_two(float x) {
        asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
        return x;
    }

    template <unsigned Count>
    __device__ void find_weights(const float (&scores)[Count], unsigned (&weights)[Count / 2],
                                 float (&totals)[2]) const {
#pragma unroll
        for (unsigned i = 0; i < Count; i += 2) {
            const unsigned row = i / 2 % 2;
            const float left = power_of_two(scores[i] * scale - base_[row]);
            const float right = power_of_two(scores[i + 1] * scale - base_[row]);
            totals[row] = (i < 4 ? left : totals[row] + left) + right;
            weights[i / 2] = gpulab::pack_bf16(left, right);
        }
    }

    template <unsigned Count>
    __device__ void raise_base(const float (&scores)[Count], float (&sums)[Dimension / 2]) {
#pragma unroll
        for (unsigned row = 0; row < 2; ++row) {
            float largest = -INFINITY;
#pragma unroll
            for (unsigned i = 2 * row; i < Count; i += 4) {
                largest = fmaxf(largest, fmaxf(scores[i], scores[i + 1]));
            }
            const float base = fmaxf(base_[row], gpulab::warp_max(largest, 4) * scale);
            const float rescale = power_of_two(base_[row] - base);
            base_[row] = base;
            total_[row] *= rescale;
#pragma unroll
            for (unsigned i = 2 * row; i < Dimension / 2; i += 4) {
                sums[i] *= rescale;
                sums[i + 1] *= rescale;
            }
        }
    }

    float base_[2] = {-FLT_MAX, -FLT_MAX};
    float total_[2] = {}; // of this lane's weights
};
