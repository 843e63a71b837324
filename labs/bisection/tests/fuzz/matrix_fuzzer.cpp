// Any bytes give a well-formed matrix or a FileError.
#include "matrix_file.h"

#include <gpulab/line_reader.h>

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

namespace {

bool is_well_formed(const bisection::Matrix& matrix) {
    const auto is_finite = [](double entry) { return std::isfinite(entry); };
    return matrix.order() > 0 && matrix.e.size() == matrix.order() && matrix.e.back() == 0 &&
           std::ranges::all_of(matrix.d, is_finite) && std::ranges::all_of(matrix.e, is_finite);
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
    static const int file = memfd_create("matrix", 0);
    static const std::string path = "/proc/self/fd/" + std::to_string(file);
    const auto admit_small = [](std::uint64_t order) {
        if (order > 10'000) {
            throw gpulab::FileError(path, 1, "too large to fuzz");
        }
    };
    if (ftruncate(file, 0) != 0 || pwrite(file, bytes, size, 0) != static_cast<ssize_t>(size)) {
        std::abort();
    }
    const auto header = static_cast<gpulab::Presence>(size % 3);
    try {
        if (!is_well_formed(bisection::read_matrix(path, header, admit_small).matrix)) {
            std::abort();
        }
    } catch (const gpulab::FileError&) {
        return 0;
    }
    return 0;
}
