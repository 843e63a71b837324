// What the kernels and the plain loops share.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdio>

constexpr int length = 1 << 22, small_side = 256, large_side = 1024;

template <class Work>
void print_time(const char* name, int tries, Work work) {
    std::chrono::duration<double, std::milli> best = std::chrono::hours(1);
    for (int done = 0; done < tries; ++done) {
        const auto start = std::chrono::steady_clock::now();
        work();
        best = std::min<decltype(best)>(best, std::chrono::steady_clock::now() - start);
    }
    std::printf("%s %.1f ms\n", name, best.count());
}
