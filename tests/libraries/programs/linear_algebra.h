// cuBLAS on small whole numbers, whose results are exact. Matrices are written column by column.
#pragma once

#include "common.h"

#include <cublas_v2.h>

namespace linear_algebra {

#define CALL(routine, ...) EXPECT(routine(blas.handle, __VA_ARGS__) == CUBLAS_STATUS_SUCCESS)

struct Blas {
    cublasHandle_t handle;
    Blas() { EXPECT(cublasCreate(&handle) == CUBLAS_STATUS_SUCCESS); }
    ~Blas() { cublasDestroy_v2(handle); }
};

const float one = 1, two = 2, zero = 0;
constexpr cublasOperation_t plain = CUBLAS_OP_N, transposed = CUBLAS_OP_T;
constexpr cublasFillMode_t lower = CUBLAS_FILL_MODE_LOWER, upper = CUBLAS_FILL_MODE_UPPER;

EXAMPLE(cublas_vectors) {
    const Blas blas;
    const Device<float> x = {3, -4, 0, 12}, y(4), on_device = {-1, 0};
    const float spaced[] = {1, 9, 2, 9, 3, 9, 4};
    EXPECT(cublasSetVector(4, sizeof(float), spaced, 2, y.data(), 1) == CUBLAS_STATUS_SUCCESS);
    float result = 0;
    int place = 0;
    CALL(cublasSdot, 4, x.data(), 1, y.data(), -1, &result);
    EXPECT(result == 12);
    CALL(cublasSnrm2, 4, x.data(), 1, &result);
    EXPECT(is_near(result, 13, 1e-6));
    CALL(cublasIsamax, 3, x.data(), 1, &place);
    EXPECT(place == 2);
    CALL(cublasIsamin, 4, x.data(), 1, &place);
    EXPECT(place == 3);
    CALL(cublasSaxpy, 2, &two, x.data(), 1, y.data(), 2);
    CALL(cublasSswap, 1, x.data(), 1, y.data() + 3, 1);
    EXPECT(y.is({7, 2, -5, 3}));
    CALL(cublasSrot, 2, y.data(), 1, y.data() + 2, 1, &zero, &one);
    EXPECT(y.is({-5, 3, -7, -2}));

    CALL(cublasSetPointerMode, CUBLAS_POINTER_MODE_DEVICE);
    CALL(cublasSscal, 4, on_device.data(), y.data(), 1);
    CALL(cublasSasum, 4, y.data(), 1, on_device.data() + 1);
    EXPECT(y[0] == 5 && on_device[1] == 17);
    CALL(cublasSetPointerMode, CUBLAS_POINTER_MODE_HOST);

    const Device<cuDoubleComplex> z = {cuDoubleComplex{1, 2}, cuDoubleComplex{0, -3}};
    cuDoubleComplex product;
    CALL(cublasZdotc, 2, z.data(), 1, z.data(), 1, &product);
    EXPECT(product.x == 14 && product.y == 0);
    CALL(cublasZdotu, 2, z.data(), 1, z.data(), 1, &product);
    EXPECT(product.x == -12 && product.y == 4);
}

EXAMPLE(cublas_matrices_and_vectors) {
    const Blas blas;
    const Device<float> a = {1, 2, 3, 4, 5, 6}, x = {1, -1, 2}, y = {1, 1, 1};
    CALL(cublasSgemv, plain, 2, 3, &one, a.data(), 2, x.data(), 1, &two, y.data(), 1);
    EXPECT(y.is({10, 12, 1}));
    CALL(cublasSgemv, transposed, 2, 3, &one, a.data(), 2, x.data(), 1, &zero, y.data(), 1);
    EXPECT(y.is({-1, -1, -1}));
    CALL(cublasSsymv, upper, 2, &one, a.data(), 2, x.data(), 1, &zero, y.data(), 1);
    EXPECT(y.is({-2, -1, -1}));
    CALL(cublasStrmv, lower, plain, CUBLAS_DIAG_NON_UNIT, 2, a.data(), 2, y.data(), 1);
    EXPECT(y.is({-2, -8, -1}));
    CALL(cublasStrsv, lower, plain, CUBLAS_DIAG_UNIT, 2, a.data(), 2, y.data(), 1);
    EXPECT(y.is({-2, -4, -1}));
    CALL(cublasSgbmv, plain, 3, 3, 1, 0, &one, a.data(), 2, x.data(), 1, &zero, y.data(), 1);
    EXPECT(y.is({1, -1, 6}));
    CALL(cublasSger, 2, 3, &one, x.data(), 1, y.data(), 1, a.data(), 2);
    EXPECT(a.is({2, 1, 2, 5, 11, 0}));
}

EXAMPLE(cublas_matrices) {
    const Blas blas;
    const Device<float> a = {1, 2, 3, 4}, b = {1, 0, -1, 2}, c = {1, 1, 1, 1};
    CALL(cublasSgemm, transposed, plain, 2, 2, 2, &one, a.data(), 2, b.data(), 2, &two, c.data(),
         2);
    EXPECT(c.is({3, 5, 5, 7}));
    CALL(cublasSgeam, transposed, plain, 2, 2, &two, a.data(), 2, &zero, nullptr, 2, c.data(), 2);
    EXPECT(c.is({2, 6, 4, 8}));
    CALL(cublasSsyrk, lower, plain, 2, 2, &one, a.data(), 2, &zero, c.data(), 2);
    EXPECT(c.is({10, 14, 4, 20}));
    CALL(cublasSsymm, CUBLAS_SIDE_RIGHT, lower, 2, 2, &one, a.data(), 2, b.data(), 2, &zero,
         c.data(), 2);
    EXPECT(c.is({-1, 4, -2, 8}));
    CALL(cublasStrmm, CUBLAS_SIDE_LEFT, upper, plain, CUBLAS_DIAG_NON_UNIT, 2, 2, &one, a.data(), 2,
         b.data(), 2, c.data(), 2);
    EXPECT(c.is({1, 0, 5, 8}));
    CALL(cublasStrsm, CUBLAS_SIDE_LEFT, upper, plain, CUBLAS_DIAG_NON_UNIT, 2, 2, &two, a.data(), 2,
         c.data(), 2);
    EXPECT(c.is({2, 0, -2, 4}));
    CALL(cublasSdgmm, CUBLAS_SIDE_RIGHT, 2, 2, a.data(), 2, b.data(), 3, c.data(), 2);
    float top_row[2];
    EXPECT(cublasGetMatrix(1, 2, sizeof(float), c.data(), 2, top_row, 1) == CUBLAS_STATUS_SUCCESS);
    EXPECT(top_row[0] == 1 && top_row[1] == 6);

    const Device<cuComplex> z = {cuComplex{1, 2}, cuComplex{3, -1}}, w(1);
    const cuComplex i = {0, 1}, none = {0, 0};
    CALL(cublasCgemm, CUBLAS_OP_C, plain, 1, 1, 2, &i, z.data(), 2, z.data(), 2, &none, w.data(),
         1);
    EXPECT(w[0].x == 0 && w[0].y == 15);
}

EXAMPLE(cublas_batches_and_types) {
    const Blas blas;
    const Device<float> a = {1, 2, 3, 4, 0, 2, 4, 0}, c(8);
    CALL(cublasSgemmStridedBatched, plain, plain, 2, 2, 2, &one, a.data(), 2, 4, a.data(), 2, 0,
         &zero, c.data(), 2, 4, 2);
    EXPECT(c.is({7, 10, 15, 22, 8, 2, 16, 6}));
    const Device<float*> as = {a.data(), a.data() + 4}, cs = {c.data(), c.data() + 4};
    CALL(cublasSgemmBatched, plain, transposed, 2, 2, 2, &one, as.data(), 2, as.data(), 2, &zero,
         cs.data(), 2, 2);
    EXPECT(c.is({10, 14, 14, 20, 16, 0, 0, 4}));

    const Device<int> pivots(4), infos = {7, 7};
    CALL(cublasSgetrfBatched, 2, as.data(), 2, pivots.data(), infos.data(), 2);
    EXPECT(a.is({2, 0.5, 4, 1, 2, 0, 0, 4}) && pivots.is({2, 2, 2, 2}) && infos.is({0, 0}));
    int info = 7;
    CALL(cublasSgetrsBatched, plain, 2, 2, as.data(), 2, pivots.data(), cs.data(), 2, &info, 1);
    EXPECT(info == 0 && c.is({1, 3, 2, 4, 16, 0, 0, 4}));
    CALL(cublasSgetriBatched, 2, as.data(), 2, pivots.data(), cs.data(), 2, infos.data(), 2);
    EXPECT(c.is({-2, 1, 1.5, -0.5, 0, 0.25, 0.5, 0}));

    const Device<half> h(tabulate<half>(4, [](int at) { return at + 1; })), square(4);
    CALL(cublasGemmEx, plain, plain, 2, 2, 2, &two, h.data(), CUDA_R_16F, 2, h.data(), CUDA_R_16F,
         2, &zero, c.data(), CUDA_R_32F, 2, CUDA_R_32F, CUBLAS_GEMM_DEFAULT_TENSOR_OP);
    EXPECT(c[0] == 14 && c[3] == 44);
    const half unit = 1.0F, nothing = 0.0F;
    CALL(cublasHgemm, transposed, plain, 2, 2, 2, &unit, h.data(), 2, h.data(), 2, &nothing,
         square.data(), 2);
    EXPECT(float(square[1]) == 11 && float(square[3]) == 25);
    const Device<signed char> bytes(std::vector<signed char>(16, -100));
    const Device<int> sums(std::vector(16, 1));
    const int whole = 1;
    CALL(cublasGemmEx, transposed, plain, 4, 4, 4, &whole, bytes.data(), CUDA_R_8I, 4, bytes.data(),
         CUDA_R_8I, 4, &whole, sums.data(), CUDA_R_32I, 4, CUBLAS_COMPUTE_32I, CUBLAS_GEMM_DEFAULT);
    EXPECT(sums.is(std::vector(16, 40001)));
}

#undef CALL

} // namespace linear_algebra
