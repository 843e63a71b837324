// A run of a launch that leaves no trace. It is undone when this object goes.
#pragma once

#include "region.h"

#include <functional>
#include <unordered_map>
#include <vector>

namespace gpulab::emulator {

class DryRun {
public:
    DryRun() = default;
    DryRun(const DryRun&) = delete;
    DryRun& operator=(const DryRun&) = delete;
    ~DryRun() {
        for (const auto& [start, bytes] : pages_) {
            std::ranges::copy(bytes, Region(start, bytes.size()).data());
        }
        for (const std::function<void()>& action : at_end) {
            action();
        }
    }

    // Before an aligned store to this address of `memory`.
    void save(std::uintptr_t address, Region memory) {
        constexpr std::size_t page = 4096;
        if (!last_.holds(address)) {
            const std::uintptr_t start = std::max(address / page * page, memory.start);
            last_ = {start, std::min((address / page + 1) * page, memory.end()) - start};
            pages_.try_emplace(start, last_.data(), last_.data() + last_.size);
        }
    }

    std::vector<std::function<void()>> at_end;

private:
    std::unordered_map<std::uintptr_t, std::vector<std::byte>> pages_;
    Region last_;
};

} // namespace gpulab::emulator
