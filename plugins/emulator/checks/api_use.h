// Finds error codes that nobody looks at, and memory that nobody frees.
#pragma once

#include "../runtime/events.h"

#include <set>

namespace gpulab::emulator {

class ApiUse {
public:
    void on(const RunStarts& event);
    void on(const CallFails& event);
    void on(const ErrorRead& event);
    void on(const GridStarts& event);
    void on(const RunEnds& event);

private:
    struct Failure {
        Finding finding;
        cudaError_t code;
        bool is_ignored;
        bool is_last_launch;
    };

    void report_leaks() const;

    // They wait for the end, as cudaGetLastError may yet be called.
    std::vector<Failure> failures_;
    std::set<std::uintptr_t> earlier_buffers_;
};

} // namespace gpulab::emulator
