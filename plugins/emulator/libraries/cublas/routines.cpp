// Defines the routines of routines/ once for each type of element. Those files see:
//   T, Real      the type of an element, and that of its real part
//   P, p         its letter in cuBLAS's names and in CBLAS's
//   R, r         the same for Real; defined only where T is complex
#include "elements.h"

#include <algorithm>
#include <vector>

#define PASTE(a, b, c) a##b##c
#define JOIN(a, b, c) PASTE(a, b, c)
#define ROUTINE(letters, name)                                                                     \
    extern "C" [[gnu::visibility("default")]] cublasStatus_t JOIN(cublas, letters, name)
#define CBLAS(name) JOIN(cblas_, p, name)

// NOLINTBEGIN(readability-duplicate-include)
namespace gpulab::cublas_library {

namespace real_single {
using T = float;
using Real = float;
#define P S
#define p s
#include "routines/all.inc"
} // namespace real_single

namespace real_double {
using T = double;
using Real = double;
#define P D
#define p d
#include "routines/all.inc"
} // namespace real_double

namespace complex_single {
using T = cuComplex;
using Real = float;
#define P C
#define p c
#define R S
#define r s
#include "routines/all.inc"
} // namespace complex_single

namespace complex_double {
using T = cuDoubleComplex;
using Real = double;
#define P Z
#define p z
#define R D
#define r d
#include "routines/all.inc"
} // namespace complex_double

} // namespace gpulab::cublas_library
// NOLINTEND(readability-duplicate-include)
