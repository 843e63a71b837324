// A product as accurate as one in floats, from tensor cores that multiply only halves. It follows
// Ootomo and Yokota (arXiv 2203.03341). With each item split into high + low,
//
//     a b = a_low b_high + a_high b_low + a_high b_high + a_low b_low
//
// and the last term is too small to matter. That leaves three products of halves.
//
// Tensor cores round their sums toward zero, so over a long sum their errors do not cancel. Here
// they add only 16 items along k, starting from zero and with the small terms first. Ordinary
// additions, which round to nearest, keep the running sum.
#include "warp_product.cuh"
#include "warpgroup_product.cuh"

namespace {

constexpr unsigned side = band_lines; // of a block's tile of C
constexpr unsigned stages = 3;
constexpr std::size_t ring_bytes = sizeof(split::PaddedTile) * 2 * stages;

// A long sum of floats loses accuracy, so k is cut into slices. Those of one launch run side by
// side, each into a C of its own. Each further launch adds to what the launches before it left.
struct Slices {
    unsigned side_by_side;
    unsigned launches;
    float* sums;
};

// Each block multiplies one tile of C, over one slice.
template <class Product>
__device__ void multiply_tile(const Problem& p, const split::Factors& f, const Slices& slices,
                              unsigned launch) {
    struct Stage {
        typename Product::SharedTile a;
        typename Product::SharedTile b;
    };
    auto* ring = gpulab::dynamic_shared<Stage>();
    const unsigned slice = launch * slices.side_by_side + blockIdx.z;
    const unsigned slice_count = slices.launches * slices.side_by_side;
    const unsigned first_step = slice * f.bands.steps / slice_count;
    const unsigned steps = (slice + 1) * f.bands.steps / slice_count - first_step;
    const split::Tile* a = f.band(blockIdx.y) + first_step;
    const split::Tile* b = f.band(f.bands.of_a + blockIdx.x) + first_step;
    const auto start_step = [&](unsigned step, Stage& stage) {
        if (step < steps) {
            stage.a.start_copy(a[step]);
            stage.b.start_copy(b[step]);
        }
        __pipeline_commit();
    };

    for (unsigned step = 0; step < stages - 1; ++step) {
        start_step(step, ring[step]);
    }
    Product product;
#pragma unroll 1
    for (unsigned step = 0, at = 0; step < steps; ++step, at = at == stages - 1 ? 0 : at + 1) {
        __pipeline_wait_prior(stages - 2);
        Product::publish_copies(); // this step's stage is full, and that of the step before is free
        start_step(step + stages - 1, ring[at == 0 ? stages - 1 : at - 1]);
        product.add(ring[at].a, ring[at].b);
    }

    float* c = slices.sums + blockIdx.z * p.m * p.n;
    product.for_each_sum([&](unsigned tile_row, unsigned tile_column, float sum) {
        const unsigned row = blockIdx.y * side + tile_row;
        const unsigned column = blockIdx.x * side + tile_column;
        const float item = ldexpf(sum, -f.shift(row) - f.shift(f.bands.of_a * side + column));
        if (row >= p.m || column >= p.n) {
            return;
        }
        if (launch == 0) {
            c[row * p.n + column] = item;
        } else {
            atomicAdd(&c[row * p.n + column], item); // += would wait for its load
        }
    });
}

__global__ void __launch_bounds__(split::threads, 2)
    multiply([[maybe_unused]] Problem p, [[maybe_unused]] split::Factors f,
             [[maybe_unused]] Slices slices, [[maybe_unused]] unsigned launch) {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
    multiply_tile<split::WarpgroupProduct>(p, f, slices, launch);
#elif !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 700
    multiply_tile<split::WarpProduct>(p, f, slices, launch);
#endif
}

__global__ void add_slices(Problem p, Slices slices) {
    const std::uint64_t i = gpulab::global_thread();
    if (i < p.m * p.n) {
        double sum = 0;
        for (unsigned slice = 0; slice < slices.side_by_side; ++slice) {
            sum += slices.sums[slice * p.m * p.n + i];
        }
        p.c[i] = static_cast<float>(sum);
    }
}

__global__ void multiply_in_doubles(Problem p) {
    const std::uint64_t i = gpulab::global_thread();
    if (i < p.m * p.n) {
        const float* row = p.a + i / p.n * p.k;
        const float* column = p.b + i % p.n;
        double sum = 0;
#pragma unroll 8
        for (std::uint64_t d = 0; d < p.k; ++d) {
            sum += static_cast<double>(row[d]) * column[d * p.n];
        }
        p.c[i] = static_cast<float>(sum);
    }
}

// A small C has too few tiles to fill the GPU, so it gets several slices side by side.
Slices choose_slices(const Problem& p) {
    constexpr std::uint64_t most_items = 1 << 22; // of all that are side by side
    constexpr std::uint64_t shortest = 128;
    constexpr std::uint64_t longest = 4096;
    const std::uint64_t count =
        std::max<std::uint64_t>(std::min(most_items / (p.m * p.n), p.k / shortest), 1);
    return {static_cast<unsigned>(count), gpulab::blocks_for(p.k, count * longest),
            count == 1 ? p.c : gpulab::scratch<float>(count * p.m * p.n)};
}

} // namespace

void solve(const Problem& p) {
    const gpulab::Shape each_item{gpulab::blocks_for(p.m * p.n, 256), 256};
    // Tensor cores gain little on a thin matrix. And a short sum of floats has so few roundings
    // that the bits which the split loses would show.
    if (std::min(p.m, p.n) < 16 || p.k < 32) {
        gpulab::launch(multiply_in_doubles, each_item, p);
        return;
    }
    const split::Factors f = split::make_factors(p);
    const Slices slices = choose_slices(p);
    const dim3 blocks(f.bands.of_b, f.bands.of_a, slices.side_by_side);
    for (unsigned launch = 0; launch < slices.launches; ++launch) {
        gpulab::launch(multiply, {blocks, split::threads, ring_bytes}, p, f, slices, launch);
    }
    if (slices.side_by_side > 1) {
        gpulab::launch(add_slices, each_item, p, slices);
    }
}
