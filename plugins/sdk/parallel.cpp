#include <gpulab/parallel.h>

#include <cores.h>

#include <algorithm>
#include <atomic>
#include <future>

void gpulab::parallel_for(std::uint64_t count, std::uint64_t grain,
                          const std::function<void(std::uint64_t, std::uint64_t)>& work) {
    grain = std::max<std::uint64_t>(grain, 1);
    const std::uint64_t pieces = count / grain + (count % grain != 0 ? 1 : 0);
    std::atomic<std::uint64_t> next = 0;
    const auto take_pieces = [&] {
        for (std::uint64_t piece = next++; piece < pieces; piece = next++) {
            const std::uint64_t begin = piece * grain;
            work(begin, begin + std::min(grain, count - begin));
        }
    };

    std::vector<std::future<void>> helpers(std::clamp<std::uint64_t>(pieces, 1, usable_cores()) -
                                           1);
    for (std::future<void>& helper : helpers) {
        helper = std::async(std::launch::async, take_pieces);
    }
    take_pieces();
    for (std::future<void>& helper : helpers) {
        helper.get();
    }
}
