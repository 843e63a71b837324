// The work of kernels.cu, in plain C++ on one core.
#include "timing.h"

#include <numeric>
#include <vector>

// Visible, so that no compiler can drop the loops.
std::vector<float> x(length), y(length), out(length);

void multiply(int side) {
    for (int row = 0; row < side; ++row) {
        for (int column = 0; column < side; ++column) {
            float item = 0;
            for (int k = 0; k < side; ++k) {
                item += x[row * side + k] * y[k * side + column];
            }
            out[row * side + column] = item;
        }
    }
}

int main() {
    print_time("add", 5, [] { std::ranges::transform(x, y, out.begin(), std::plus()); });
    print_time("tiled_product", 5, [] { multiply(small_side); });
    print_time("tree_sum", 5, [] {
        for (int first = 0; first < length; first += 256) {
            out[first / 256] = std::accumulate(&x[first], &x[first] + 256, 0.0F);
        }
    });
    print_time("naive_product", 1, [] { multiply(large_side); });
}
