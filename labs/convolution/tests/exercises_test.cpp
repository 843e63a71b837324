#include "support/solutions.h"

using namespace gpulab::test;

TEST_CASE("convolution demands few global loads") {
    const Solutions solutions("convolution", {}, {"constant_filter", "tiled"}, R"(
        const int width = 2 * p.radius + 1;
        for (long at = 0; at < p.rows * p.columns; ++at) {
            float sum = 0;
            for (int tap = 0; tap < width * width; ++tap) {
                const long r = at / p.columns - p.radius + tap / width;
                const long c = at % p.columns - p.radius + tap % width;
                if (r >= 0 && r < p.rows && c >= 0 && c < p.columns)
                    sum += p.filter[tap] * p.in[r * p.columns + c];
            }
            p.out[at] = sum;
        })");
    solutions.check_exercise("tiled", "constant_filter", "its halo into shared memory");
}
