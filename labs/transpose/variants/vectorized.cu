// Tiles of 64 x 64, moved with aligned 16-byte loads and stores whatever the matrix's size.
//
// Memory is written in sectors of 32 bytes, and a sector that two blocks share is slow. If the rows
// of the output do not start on sectors, each row of a tile is therefore moved back by up to 7
// floats, until it does. The tile then needs 8 more rows of the input. Loads likewise start up to 3
// floats early, and need one more vector.
//
// Consecutive blocks go down the input, and so along the output, whose rows are written in order.
// A tall input is cut into bands, so that what one column of tiles leaves in the cache is still
// there for the next.
#include "narrow.cuh"

namespace {

constexpr unsigned threads = 512;
constexpr unsigned side = 64;
constexpr unsigned sector_floats = 8;
constexpr unsigned tallest_band = 256; // in tiles

// The layout in shared memory. `Ragged` says that rows may start at any address.
template <bool Ragged>
struct Tile {
    static constexpr unsigned extra_rows = Ragged ? sector_floats : 0;
    static constexpr unsigned rows = side + extra_rows;
    static constexpr unsigned row_vectors = side / 4 + (Ragged ? 1 : 0);
    static constexpr unsigned bytes = (rows * row_vectors + rows / 4) * sizeof(float4);

    // Neighbouring threads read rows that are 4 apart, so the padding comes after every fourth.
    __device__ static float* row(unsigned r) {
        const unsigned offset = (r * row_vectors + r / 4) * 4;
        return gpulab::dynamic_shared<float>() + offset;
    }
};

// The hint makes the L2 cache fetch whole aligned pieces of 256 bytes. What this tile does not need
// of them, the tile to its right soon will.
__device__ void start_copy(float* shared, const float* global) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    asm volatile("cp.async.cg.shared.global.L2::256B [%0], [%1], 16;" ::"r"(
                     static_cast<unsigned>(__cvta_generic_to_shared(shared))),
                 "l"(global)
                 : "memory");
#else
    *reinterpret_cast<float4*>(shared) = *reinterpret_cast<const float4*>(global);
#endif
}

__device__ void wait_for_copies() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_all;" ::: "memory");
#endif
    __syncthreads();
}

template <bool Ragged>
__device__ void load_tile(const Problem& p, std::uint64_t top, std::uint64_t left) {
    using T = Tile<Ragged>;
    const std::uint64_t size = p.rows * p.columns;
#pragma unroll
    for (unsigned done = 0; done < T::rows * T::row_vectors; done += threads) {
        const unsigned r = (done + threadIdx.x) / T::row_vectors;
        const unsigned along = (done + threadIdx.x) % T::row_vectors * 4;
        const std::uint64_t row_start = (top + r) * p.columns;
        const std::uint64_t from = (row_start + left) / 4 * 4 + along;
        if (r >= T::rows || top + r >= p.rows || from >= row_start + p.columns) {
            continue;
        }
        if (!Ragged || from + 4 <= size) {
            start_copy(T::row(r) + along, p.in + from);
        } else if constexpr (Ragged) {
#pragma unroll 1
            for (unsigned k = 0; from + k < size; ++k) { // the matrix ends inside this vector
                T::row(r)[along + k] = p.in[from + k];
            }
        }
    }
}

template <bool Ragged>
__device__ void store_tile(const Problem& p, std::uint64_t top, std::uint64_t left) {
    using T = Tile<Ragged>;
#pragma unroll
    for (unsigned done = 0; done < side * side / 4; done += threads) {
        const unsigned c = (done + threadIdx.x) / (side / 4);
        if (left + c >= p.columns) {
            return;
        }
        const std::uint64_t row_start = (left + c) * p.rows;
        const unsigned moved_back = Ragged ? row_start % sector_floats : 0;
        const unsigned r = T::extra_rows - moved_back + threadIdx.x % (side / 4) * 4;
        const auto item = [&](unsigned k) {
            const unsigned loaded_early = Ragged ? (top + r + k) * p.columns % 4 : 0;
            return T::row(r + k)[loaded_early + c];
        };
        const std::uint64_t row = top + r;
        if (row < p.rows && row + 4 <= p.rows) {
            // With a plain assignment, nvcc merges this branch and the next into four small stores.
            __stwb(reinterpret_cast<float4*>(p.out + row_start + row),
                   make_float4(item(0), item(1), item(2), item(3)));
        } else if (Ragged) {
            for (unsigned k = 0; k < 4; ++k) {
                if (row + k < p.rows) {
                    p.out[row_start + row + k] = item(k);
                }
            }
        }
    }
}

template <bool Ragged>
__global__ void __launch_bounds__(threads) transpose(Problem p, unsigned band_height) {
    const std::uint64_t down = blockIdx.y * band_height + blockIdx.x % band_height;
    // Above the matrix this wraps round, so one comparison with p.rows tests both edges.
    const std::uint64_t top = down * side - Tile<Ragged>::extra_rows;
    const std::uint64_t left = std::uint64_t{blockIdx.x / band_height} * side;
    load_tile<Ragged>(p, top, left);
    wait_for_copies();
    store_tile<Ragged>(p, top, left);
}

template <bool Ragged>
void launch_tiles(const Problem& p) {
    const unsigned down = gpulab::blocks_for(p.rows + (Ragged ? sector_floats - 1 : 0), side);
    const std::uint64_t across = gpulab::blocks_for(p.columns, side);
    const unsigned bands = gpulab::blocks_for(down, tallest_band);
    const unsigned band_height = gpulab::blocks_for(down, bands);
    const dim3 blocks(gpulab::blocks_for(across * band_height, 1), bands);
    // Asking for a quarter of the shared memory, and the system's share on top, leaves room for
    // three blocks on a multiprocessor. A fourth only scatters the accesses to memory further.
    const unsigned quarter =
        gpulab::device_attribute(cudaDevAttrMaxSharedMemoryPerMultiprocessor) / 4;
    gpulab::launch(transpose<Ragged>, {blocks, threads, std::max(quarter, Tile<Ragged>::bytes)}, p,
                   band_height);
}

} // namespace

void solve(const Problem& problem) {
    if (std::min(problem.rows, problem.columns) <= narrow::widest) {
        narrow::launch(problem);
    } else if (problem.rows % sector_floats == 0 && problem.columns % 4 == 0) {
        launch_tiles<false>(problem);
    } else {
        launch_tiles<true>(problem);
    }
}
