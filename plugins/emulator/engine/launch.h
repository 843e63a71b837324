// A kernel, and one launch of it.
#pragma once

#include "place.h"
#include "region.h"

#include <memory>
#include <optional>
#include <vector>

namespace gpulab::emulator {

struct Program;

struct Parameter {
    std::uint64_t offset;
    std::uint64_t bytes;
    bool is_pointer;
};

struct Kernel {
    const char* name = "";
    Place place;
    const void* function = nullptr; // what its name stands for in host code
    bool is_from_solution = false;

    // Two compilations of one source: as it was written, and as a GPU would run it.
    std::shared_ptr<const Program> checked;
    std::shared_ptr<const Program> optimised;
    std::vector<Parameter> parameters;
    unsigned most_threads = ~0U; // from __launch_bounds__
    std::uint64_t static_shared_bytes = 0;

    std::optional<std::uint64_t> dynamic_shared_limit; // from cudaFuncSetAttribute
    int shared_carveout = -1;
    int architecture = 0;          // that it was compiled for
    std::optional<Extent> cluster; // from __cluster_dims__ or cudaFuncSetAttribute
    bool has_cluster_dims = false;
    bool allows_large_clusters = false;

    std::uint64_t most_dynamic_shared() const;
};

struct Shape {
    Extent blocks;
    Extent threads;
    std::uint64_t shared_bytes = 0;
    bool is_cooperative = false;
    Extent cluster{1, 1, 1};
    bool starts_early = false; // before the kernel ahead of it in the stream has ended

    Extent clusters() const {
        return {blocks.x / cluster.x, blocks.y / cluster.y, blocks.z / cluster.z};
    }
};

// A copy of the bits of each argument. Copies of this object share them.
class Arguments {
public:
    Arguments(const Kernel& kernel, const void* const* values);

    void* const* addresses() const { return addresses_.data(); }
    Region bits() const { return {chunks_->data(), chunks_->size() * sizeof(Chunk)}; }
    // Those that point to data, and null for the others.
    std::vector<const void*> pointers(const Kernel& kernel) const;

private:
    struct alignas(128) Chunk {
        std::byte bytes[128];
    };

    std::shared_ptr<std::vector<Chunk>> chunks_;
    std::vector<void*> addresses_;
};

struct Launch {
    Kernel* kernel;
    Shape shape;
    Arguments arguments;
    Place place;
    bool is_from_kernel = false;

    // "thread 3 of block 0"
    std::string thread_name(std::uint64_t block, unsigned thread) const;
};

// Returns when every block has ended, or the launch has failed.
void run_grid(const Launch& launch);

} // namespace gpulab::emulator
