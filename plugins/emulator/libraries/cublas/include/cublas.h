// The commonest part of cuBLAS's first interface, which has no handles and takes scalars by value.
#pragma once

#include "cublas_v2.h"

using cublasStatus = cublasStatus_t;

namespace gpulab::first_cublas {

inline cublasStatus_t last_status = CUBLAS_STATUS_SUCCESS;

inline cublasHandle_t handle() {
    static const cublasHandle_t only = [] {
        cublasHandle_t made = nullptr;
        cublasCreate(&made);
        return made;
    }();
    return only;
}

template <class Routine, class... Arguments>
void call(Routine routine, Arguments... arguments) {
    const cublasStatus_t status = routine(handle(), arguments...);
    last_status = status != CUBLAS_STATUS_SUCCESS ? status : last_status;
}

template <class Result, class Routine, class... Arguments>
Result ask(Routine routine, Arguments... arguments) {
    Result result = 0;
    call(routine, arguments..., &result);
    return result;
}

constexpr cublasOperation_t operation(char letter) {
    const int lower = letter | 0x20;
    return lower == 'n'   ? CUBLAS_OP_N
           : lower == 't' ? CUBLAS_OP_T
           : lower == 'c' ? CUBLAS_OP_C
                          : CUBLAS_OP_CONJG;
}

} // namespace gpulab::first_cublas

inline cublasStatus cublasInit() {
    return CUBLAS_STATUS_SUCCESS;
}
inline cublasStatus cublasShutdown() {
    return CUBLAS_STATUS_SUCCESS;
}
inline cublasStatus cublasGetError() {
    const cublasStatus status = gpulab::first_cublas::last_status;
    gpulab::first_cublas::last_status = CUBLAS_STATUS_SUCCESS;
    return status;
}
inline cublasStatus cublasAlloc(int count, int element_bytes, void** memory) {
    if (count <= 0 || element_bytes <= 0) {
        return CUBLAS_STATUS_INVALID_VALUE;
    }
    return cudaMalloc(memory, size_t{1} * count * element_bytes) == cudaSuccess
               ? CUBLAS_STATUS_SUCCESS
               : CUBLAS_STATUS_ALLOC_FAILED;
}
inline cublasStatus cublasFree(void* memory) {
    return cudaFree(memory) == cudaSuccess ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_INTERNAL_ERROR;
}
inline cublasStatus cublasSetKernelStream(cudaStream_t stream) {
    return cublasSetStream(gpulab::first_cublas::handle(), stream);
}

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define GPULAB_WRAP(Result, how, name, parameters, ...)                                            \
    inline Result cublas##name parameters {                                                        \
        using namespace gpulab::first_cublas;                                                      \
        return how(cublas##name##_v2, __VA_ARGS__);                                                \
    }
#define GPULAB_WRAP_TYPE(P, p, T)                                                                  \
    GPULAB_WRAP(int, ask<int>, I##p##amax, (int n, const T* x, int incx), n, x, incx)              \
    GPULAB_WRAP(int, ask<int>, I##p##amin, (int n, const T* x, int incx), n, x, incx)              \
    GPULAB_WRAP(T, ask<T>, P##asum, (int n, const T* x, int incx), n, x, incx)                     \
    GPULAB_WRAP(T, ask<T>, P##nrm2, (int n, const T* x, int incx), n, x, incx)                     \
    GPULAB_WRAP(T, ask<T>, P##dot, (int n, const T* x, int incx, const T* y, int incy), n, x,      \
                incx, y, incy)                                                                     \
    GPULAB_WRAP(void, call, P##axpy, (int n, T alpha, const T* x, int incx, T* y, int incy), n,    \
                &alpha, x, incx, y, incy)                                                          \
    GPULAB_WRAP(void, call, P##copy, (int n, const T* x, int incx, T* y, int incy), n, x, incx, y, \
                incy)                                                                              \
    GPULAB_WRAP(void, call, P##swap, (int n, T* x, int incx, T* y, int incy), n, x, incx, y, incy) \
    GPULAB_WRAP(void, call, P##scal, (int n, T alpha, T* x, int incx), n, &alpha, x, incx)         \
    GPULAB_WRAP(                                                                                   \
        void, call, P##ger,                                                                        \
        (int m, int n, T alpha, const T* x, int incx, const T* y, int incy, T* A, int lda), m, n,  \
        &alpha, x, incx, y, incy, A, lda)                                                          \
    GPULAB_WRAP(void, call, P##gemv,                                                               \
                (char trans, int m, int n, T alpha, const T* A, int lda, const T* x, int incx,     \
                 T beta, T* y, int incy),                                                          \
                operation(trans), m, n, &alpha, A, lda, x, incx, &beta, y, incy)                   \
    GPULAB_WRAP(void, call, P##gemm,                                                               \
                (char transa, char transb, int m, int n, int k, T alpha, const T* A, int lda,      \
                 const T* B, int ldb, T beta, T* C, int ldc),                                      \
                operation(transa), operation(transb), m, n, k, &alpha, A, lda, B, ldb, &beta, C,   \
                ldc)
// NOLINTEND(bugprone-macro-parentheses)

GPULAB_WRAP_TYPE(S, s, float)
GPULAB_WRAP_TYPE(D, d, double)

#undef GPULAB_WRAP_TYPE
#undef GPULAB_WRAP
