// When a GPU would run each copy and kernel: as early as the waits allow, with one kernel and one
// copy in each direction at a time, in the order of the calls.
#pragma once

#include "../runtime/events.h"

#include <gpu_figures.h>
#include <nlohmann/json_fwd.hpp>

namespace gpulab::emulator {

class Schedule {
public:
    explicit Schedule(const GpuFigures& gpu) : gpu_(&gpu) {}

    void on(const RunStarts& /*event*/) { *this = Schedule(*gpu_); }
    void on(const BytesCopied& event);
    void on(const Transfer& event);
    void add_kernel(const char* name, double ns);

    nlohmann::json spans() const;
    double end_ns() const { return end_; }

private:
    enum class Kind { to_device, kernel, to_host };

    struct Piece {
        Kind kind;
        std::string name;
        std::uint64_t work; // its number in the timeline
        std::size_t stream;
        bool runs_alone;
        double start, end;
    };

    void add(Kind kind, const char* name, double ns, bool runs_alone);

    const GpuFigures* gpu_;
    std::vector<Piece> pieces_;
    double end_ = 0;
    std::uint64_t last_fill_ = 0;
};

} // namespace gpulab::emulator
