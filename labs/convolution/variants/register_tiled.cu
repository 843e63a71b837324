// Each thread computes 16 pixels, one below the other. For each column of the filter it loads one
// column of the tile into registers, where a value serves up to 2 * radius + 1 of those pixels.
// With a radius of 2, a pixel then takes 6.25 loads from shared memory, and not 25.
//
// Registers cannot be indexed at run time, so there is a kernel for each radius. Neighbouring
// threads take neighbouring columns, so there are no bank conflicts, and stores are coalesced at
// any width. The tile arrives by asynchronous copies, which are all in flight at once and need no
// registers.
#include "problem.h"

#include <gpulab/kernel.h>

#include <cuda_pipeline_primitives.h>

namespace {

constexpr int tile_width = 128;
constexpr int tile_height = 32;
constexpr int per_thread = 16;
constexpr int threads = tile_width * tile_height / per_thread;
constexpr int line_floats = 32;

__constant__ float filter[widest_filter * widest_filter];

// Asynchronous copies are fastest from a line of 128 bytes to another such line. So the padding
// lets each row start on one, after its left margin.
template <int Radius>
struct alignas(line_floats * sizeof(float)) Tile {
    // The halo at the sides is rounded up to whole vectors of four pixels.
    static constexpr int margin = (Radius + 3) / 4 * 4;
    static constexpr int rows = tile_height + 2 * Radius;
    static constexpr int columns = tile_width + 2 * margin;

    float padding[line_floats - margin];
    float pixels[rows][tile_width + line_floats];
};

// The next two are for a tile that is inside the image with all its halo, as nearly all are.
// `corner` is the first pixel to copy. Here a thread copies four, and the margins go by themselves.
template <int Radius>
__device__ void copy_vectors(Tile<Radius>& tile, const float* corner, std::int64_t columns) {
    constexpr int margin = Tile<Radius>::margin;
    const auto copy = [&](int y, int x) {
        if (y < Tile<Radius>::rows) {
            __pipeline_memcpy_async(&tile.pixels[y][x], corner + y * columns + x, sizeof(float4));
        }
    };
    const int first = static_cast<int>(threadIdx.x) * 4;
#pragma unroll
    for (int y = 0; y < Tile<Radius>::rows; y += threads * 4 / tile_width) {
        copy(y + first / tile_width, margin + first % tile_width);
    }
    if constexpr (margin > 0) {
        static_assert(Tile<Radius>::rows * 2 * margin <= threads * 4);
        const int x = first % (2 * margin);
        copy(first / (2 * margin), x < margin ? x : x + tile_width);
    }
}

// If the image's rows do not start on a vector, each warp takes whole rows, a pixel to a lane.
template <int Radius>
__device__ void copy_pixels(Tile<Radius>& tile, const float* corner, std::int64_t columns) {
    constexpr int warps = threads / 32;
    const int warp = static_cast<int>(threadIdx.x / 32);
    const int x = static_cast<int>(threadIdx.x % 32);
#pragma unroll
    for (int y = 0; y < Tile<Radius>::rows; y += warps) {
        if (y + warp >= Tile<Radius>::rows) {
            return;
        }
        const float* from = corner + (y + warp) * columns + x;
#pragma unroll
        for (int done = 0; done < Tile<Radius>::columns; done += 32) {
            if (x + done < Tile<Radius>::columns) {
                __pipeline_memcpy_async(&tile.pixels[y + warp][x + done], from + done,
                                        sizeof(float));
            }
        }
    }
}

template <int Radius>
__device__ void copy_edge_tile(Tile<Radius>& tile, const Problem& p, int first_row,
                               int first_column) {
#pragma unroll 1
    for (int i = static_cast<int>(threadIdx.x); i < Tile<Radius>::rows * Tile<Radius>::columns;
         i += threads) {
        const int y = i / Tile<Radius>::columns;
        const int x = i % Tile<Radius>::columns;
        const int row = first_row + y;
        const int column = first_column + x;
        if (row >= 0 && row < p.rows && column >= 0 && column < p.columns) {
            __pipeline_memcpy_async(&tile.pixels[y][x], &p.in[row * p.columns + column],
                                    sizeof(float));
        } else {
            tile.pixels[y][x] = 0;
        }
    }
}

template <int Radius>
__device__ void start_copies(Tile<Radius>& tile, const Problem& p, int top, int left) {
    const int row = top - Radius;
    const int column = left - Tile<Radius>::margin;
    if (row < 0 || column < 0 || row + Tile<Radius>::rows > p.rows ||
        column + Tile<Radius>::columns > p.columns) {
        copy_edge_tile(tile, p, row, column);
    } else if (p.columns % 4 == 0) {
        copy_vectors(tile, &p.in[row * p.columns + column], p.columns);
    } else {
        copy_pixels(tile, &p.in[row * p.columns + column], p.columns);
    }
}

template <int Radius>
__global__ void __launch_bounds__(threads) convolve(Problem p) {
    __shared__ Tile<Radius> tile;
    const int top = static_cast<int>(blockIdx.y) * tile_height;
    const int left = static_cast<int>(blockIdx.x) * tile_width;
    start_copies(tile, p, top, left);
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __syncthreads();

    const int x = static_cast<int>(threadIdx.x % tile_width);
    const int y = static_cast<int>(threadIdx.x / tile_width) * per_thread;
    const int rows_left = static_cast<int>(p.rows) - top - y;
    if (rows_left <= 0 || left + x >= p.columns) {
        return;
    }
    constexpr int width = 2 * Radius + 1;
    float sums[per_thread] = {};
#pragma unroll Radius <= 2 ? width : 1
    for (int j = 0; j < width; ++j) {
        float column[per_thread + 2 * Radius];
#pragma unroll
        for (int r = 0; r < per_thread + 2 * Radius; ++r) {
            column[r] = tile.pixels[y + r][Tile<Radius>::margin - Radius + x + j];
        }
#pragma unroll
        for (int i = 0; i < width; ++i) {
            const float weight = filter[i * width + j];
#pragma unroll
            for (int r = 0; r < per_thread; ++r) {
                sums[r] += weight * column[r + i];
            }
        }
    }
    std::int64_t at = (top + y) * p.columns + left + x;
#pragma unroll
    for (int r = 0; r < per_thread; ++r, at += p.columns) {
        if (r < rows_left) {
            p.out[at] = sums[r];
        }
    }
}

} // namespace

void solve(const Problem& problem) {
    const std::size_t width = 2 * problem.radius + 1;
    gpulab::check(cudaMemcpyToSymbolAsync(filter, problem.filter, width * width * sizeof(float), 0,
                                          cudaMemcpyDeviceToDevice),
                  "cudaMemcpyToSymbolAsync");
    void (*const kernels[largest_radius + 1])(Problem) = {convolve<0>, convolve<1>, convolve<2>,
                                                          convolve<3>, convolve<4>, convolve<5>,
                                                          convolve<6>, convolve<7>};
    const dim3 blocks(gpulab::blocks_for(problem.columns, tile_width),
                      gpulab::blocks_for(problem.rows, tile_height));
    gpulab::launch(kernels[problem.radius], {blocks, threads}, problem);
}
