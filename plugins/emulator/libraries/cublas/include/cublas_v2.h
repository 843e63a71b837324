// cuBLAS. Matrices are stored column by column. Link with -lcublas. This header is also C.
#pragma once
#define CUBLAS_API_H_
#define CUBLAS_V2_H_

#include "cublas_types.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
// Programs also call many of the functions by a name that ends in _v2.
#define GPULAB_FUNCTION(name, ...)                                                                 \
    cublasStatus_t cublas##name(__VA_ARGS__);                                                      \
    cublasStatus_t cublas##name##_v2(__VA_ARGS__) __asm__("cublas" #name);
#define GPULAB_ROUTINE(name, ...) GPULAB_FUNCTION(name, cublasHandle_t handle, __VA_ARGS__)

// P is the letter of the type T in names, and p the same in lower case.
#define GPULAB_LEVEL_1(P, p, T)                                                                    \
    GPULAB_ROUTINE(I##p##amax, int n, const T* x, int incx, int* result)                           \
    GPULAB_ROUTINE(I##p##amin, int n, const T* x, int incx, int* result)                           \
    GPULAB_ROUTINE(P##axpy, int n, const T* alpha, const T* x, int incx, T* y, int incy)           \
    GPULAB_ROUTINE(P##copy, int n, const T* x, int incx, T* y, int incy)                           \
    GPULAB_ROUTINE(P##scal, int n, const T* alpha, T* x, int incx)                                 \
    GPULAB_ROUTINE(P##swap, int n, T* x, int incx, T* y, int incy)
#define GPULAB_SIZES(P, T, Real)                                                                   \
    GPULAB_ROUTINE(P##asum, int n, const T* x, int incx, Real* result)                             \
    GPULAB_ROUTINE(P##nrm2, int n, const T* x, int incx, Real* result)
#define GPULAB_PRODUCTS(P, suffix, T)                                                              \
    GPULAB_ROUTINE(P##dot##suffix, int n, const T* x, int incx, const T* y, int incy, T* result)   \
    GPULAB_ROUTINE(P##ger##suffix, int m, int n, const T* alpha, const T* x, int incx, const T* y, \
                   int incy, T* A, int lda)

#define GPULAB_TRIANGULAR_VECTOR(name, T)                                                          \
    GPULAB_ROUTINE(name, cublasFillMode_t uplo, cublasOperation_t trans, cublasDiagType_t diag,    \
                   int n, const T* A, int lda, T* x, int incx)
#define GPULAB_SYMMETRIC_VECTOR(name, T)                                                           \
    GPULAB_ROUTINE(name, cublasFillMode_t uplo, int n, const T* alpha, const T* A, int lda,        \
                   const T* x, int incx, const T* beta, T* y, int incy)
#define GPULAB_LEVEL_2(P, T)                                                                       \
    GPULAB_ROUTINE(P##gemv, cublasOperation_t trans, int m, int n, const T* alpha, const T* A,     \
                   int lda, const T* x, int incx, const T* beta, T* y, int incy)                   \
    GPULAB_ROUTINE(P##gbmv, cublasOperation_t trans, int m, int n, int kl, int ku, const T* alpha, \
                   const T* A, int lda, const T* x, int incx, const T* beta, T* y, int incy)       \
    GPULAB_TRIANGULAR_VECTOR(P##trmv, T)                                                           \
    GPULAB_TRIANGULAR_VECTOR(P##trsv, T)

#define GPULAB_GEMM_SHAPE cublasOperation_t transa, cublasOperation_t transb, int m, int n, int k
#define GPULAB_GEMMS(P, T)                                                                         \
    GPULAB_ROUTINE(P##gemm, GPULAB_GEMM_SHAPE, const T* alpha, const T* A, int lda, const T* B,    \
                   int ldb, const T* beta, T* C, int ldc)                                          \
    GPULAB_ROUTINE(P##gemmBatched, GPULAB_GEMM_SHAPE, const T* alpha, const T* const A[], int lda, \
                   const T* const B[], int ldb, const T* beta, T* const C[], int ldc, int batches) \
    GPULAB_ROUTINE(P##gemmStridedBatched, GPULAB_GEMM_SHAPE, const T* alpha, const T* A, int lda,  \
                   long long strideA, const T* B, int ldb, long long strideB, const T* beta, T* C, \
                   int ldc, long long strideC, int batches)
#define GPULAB_TRIANGULAR_SHAPE                                                                    \
    cublasSideMode_t side, cublasFillMode_t uplo, cublasOperation_t trans, cublasDiagType_t diag,  \
        int m, int n
#define GPULAB_LEVEL_3(P, T)                                                                       \
    GPULAB_GEMMS(P, T)                                                                             \
    GPULAB_ROUTINE(P##symm, cublasSideMode_t side, cublasFillMode_t uplo, int m, int n,            \
                   const T* alpha, const T* A, int lda, const T* B, int ldb, const T* beta, T* C,  \
                   int ldc)                                                                        \
    GPULAB_ROUTINE(P##syrk, cublasFillMode_t uplo, cublasOperation_t trans, int n, int k,          \
                   const T* alpha, const T* A, int lda, const T* beta, T* C, int ldc)              \
    GPULAB_ROUTINE(P##syr2k, cublasFillMode_t uplo, cublasOperation_t trans, int n, int k,         \
                   const T* alpha, const T* A, int lda, const T* B, int ldb, const T* beta, T* C,  \
                   int ldc)                                                                        \
    GPULAB_ROUTINE(P##trmm, GPULAB_TRIANGULAR_SHAPE, const T* alpha, const T* A, int lda,          \
                   const T* B, int ldb, T* C, int ldc)                                             \
    GPULAB_ROUTINE(P##trsm, GPULAB_TRIANGULAR_SHAPE, const T* alpha, const T* A, int lda, T* B,    \
                   int ldb)

#define GPULAB_EXTENSIONS(P, T)                                                                    \
    GPULAB_ROUTINE(P##geam, cublasOperation_t transa, cublasOperation_t transb, int m, int n,      \
                   const T* alpha, const T* A, int lda, const T* beta, const T* B, int ldb, T* C,  \
                   int ldc)                                                                        \
    GPULAB_ROUTINE(P##dgmm, cublasSideMode_t side, int m, int n, const T* A, int lda, const T* x,  \
                   int incx, T* C, int ldc)                                                        \
    GPULAB_ROUTINE(P##getrfBatched, int n, T* const A[], int lda, int* pivots, int* infos,         \
                   int batches)                                                                    \
    GPULAB_ROUTINE(P##getrsBatched, cublasOperation_t trans, int n, int nrhs, const T* const A[],  \
                   int lda, const int* pivots, T* const B[], int ldb, int* info, int batches)      \
    GPULAB_ROUTINE(P##getriBatched, int n, const T* const A[], int lda, const int* pivots,         \
                   T* const C[], int ldc, int* infos, int batches)

#define GPULAB_ANY_TYPE(P, p, T)                                                                   \
    GPULAB_LEVEL_1(P, p, T) GPULAB_LEVEL_2(P, T) GPULAB_LEVEL_3(P, T) GPULAB_EXTENSIONS(P, T)
#define GPULAB_REAL_TYPE(P, p, T)                                                                  \
    GPULAB_ANY_TYPE(P, p, T)                                                                       \
    GPULAB_SIZES(P, T, T)                                                                          \
    GPULAB_PRODUCTS(P, , T)                                                                        \
    GPULAB_SYMMETRIC_VECTOR(P##symv, T)                                                            \
    GPULAB_ROUTINE(P##rot, int n, T* x, int incx, T* y, int incy, const T* c, const T* s)          \
    GPULAB_ROUTINE(P##syr, cublasFillMode_t uplo, int n, const T* alpha, const T* x, int incx,     \
                   T* A, int lda)
#define GPULAB_COMPLEX_TYPE(P, p, T, R, r, Real)                                                   \
    GPULAB_ANY_TYPE(P, p, T)                                                                       \
    GPULAB_SIZES(R##p, T, Real)                                                                    \
    GPULAB_PRODUCTS(P, u, T)                                                                       \
    GPULAB_PRODUCTS(P, c, T)                                                                       \
    GPULAB_SYMMETRIC_VECTOR(P##hemv, T)                                                            \
    GPULAB_ROUTINE(P##r##scal, int n, const Real* alpha, T* x, int incx)                           \
    GPULAB_ROUTINE(P##herk, cublasFillMode_t uplo, cublasOperation_t trans, int n, int k,          \
                   const Real* alpha, const T* A, int lda, const Real* beta, T* C, int ldc)
// NOLINTEND(bugprone-macro-parentheses)

GPULAB_FUNCTION(Create, cublasHandle_t* handle)
GPULAB_FUNCTION(Destroy, cublasHandle_t handle)
GPULAB_ROUTINE(GetVersion, int* version)
GPULAB_ROUTINE(SetStream, cudaStream_t stream)
GPULAB_ROUTINE(GetStream, cudaStream_t* stream)
GPULAB_ROUTINE(SetPointerMode, cublasPointerMode_t mode)
GPULAB_ROUTINE(GetPointerMode, cublasPointerMode_t* mode)
GPULAB_ROUTINE(SetMathMode, cublasMath_t mode)
GPULAB_ROUTINE(GetMathMode, cublasMath_t* mode)
GPULAB_ROUTINE(SetAtomicsMode, cublasAtomicsMode_t mode)
GPULAB_ROUTINE(GetAtomicsMode, cublasAtomicsMode_t* mode)
GPULAB_ROUTINE(SetWorkspace, void* workspace, size_t bytes)
const char* cublasGetStatusName(cublasStatus_t status);
const char* cublasGetStatusString(cublasStatus_t status);

#define GPULAB_COPY(name, ...)                                                                     \
    GPULAB_FUNCTION(Set##name, __VA_ARGS__)                                                        \
    GPULAB_FUNCTION(Get##name, __VA_ARGS__)                                                        \
    GPULAB_FUNCTION(Set##name##Async, __VA_ARGS__, cudaStream_t stream)                            \
    GPULAB_FUNCTION(Get##name##Async, __VA_ARGS__, cudaStream_t stream)
GPULAB_COPY(Vector, int n, int element_bytes, const void* from, int from_step, void* to,
            int to_step)
GPULAB_COPY(Matrix, int rows, int columns, int element_bytes, const void* from, int from_step,
            void* to, int to_step)

GPULAB_REAL_TYPE(S, s, float)
GPULAB_REAL_TYPE(D, d, double)
GPULAB_COMPLEX_TYPE(C, c, cuComplex, S, s, float)
GPULAB_COMPLEX_TYPE(Z, z, cuDoubleComplex, D, d, double)
#ifdef __cplusplus
GPULAB_GEMMS(H, __half)
#endif

GPULAB_ROUTINE(SgemmEx, GPULAB_GEMM_SHAPE, const float* alpha, const void* A, cudaDataType Atype,
               int lda, const void* B, cudaDataType Btype, int ldb, const float* beta, void* C,
               cudaDataType Ctype, int ldc)
GPULAB_ROUTINE(GemmEx, GPULAB_GEMM_SHAPE, const void* alpha, const void* A, cudaDataType Atype,
               int lda, const void* B, cudaDataType Btype, int ldb, const void* beta, void* C,
               cudaDataType Ctype, int ldc, cublasComputeType_t compute, cublasGemmAlgo_t algorithm)
GPULAB_ROUTINE(GemmBatchedEx, GPULAB_GEMM_SHAPE, const void* alpha, const void* const A[],
               cudaDataType Atype, int lda, const void* const B[], cudaDataType Btype, int ldb,
               const void* beta, void* const C[], cudaDataType Ctype, int ldc, int batches,
               cublasComputeType_t compute, cublasGemmAlgo_t algorithm)
GPULAB_ROUTINE(GemmStridedBatchedEx, GPULAB_GEMM_SHAPE, const void* alpha, const void* A,
               cudaDataType Atype, int lda, long long strideA, const void* B, cudaDataType Btype,
               int ldb, long long strideB, const void* beta, void* C, cudaDataType Ctype, int ldc,
               long long strideC, int batches, cublasComputeType_t compute,
               cublasGemmAlgo_t algorithm)

#pragma GCC visibility pop
#ifdef __cplusplus
}

// Older programs give the type to compute in as a cudaDataType.
constexpr cublasComputeType_t gpulab_compute_type(cudaDataType type) {
    return type == CUDA_R_16F                         ? CUBLAS_COMPUTE_16F
           : type == CUDA_R_32I                       ? CUBLAS_COMPUTE_32I
           : type == CUDA_R_64F || type == CUDA_C_64F ? CUBLAS_COMPUTE_64F
                                                      : CUBLAS_COMPUTE_32F;
}

inline cublasStatus_t cublasGemmEx(cublasHandle_t handle, GPULAB_GEMM_SHAPE, const void* alpha,
                                   const void* A, cudaDataType Atype, int lda, const void* B,
                                   cudaDataType Btype, int ldb, const void* beta, void* C,
                                   cudaDataType Ctype, int ldc, cudaDataType compute,
                                   cublasGemmAlgo_t algorithm) {
    return cublasGemmEx(handle, transa, transb, m, n, k, alpha, A, Atype, lda, B, Btype, ldb, beta,
                        C, Ctype, ldc, gpulab_compute_type(compute), algorithm);
}

inline cublasStatus_t cublasGemmBatchedEx(cublasHandle_t handle, GPULAB_GEMM_SHAPE,
                                          const void* alpha, const void* const A[],
                                          cudaDataType Atype, int lda, const void* const B[],
                                          cudaDataType Btype, int ldb, const void* beta,
                                          void* const C[], cudaDataType Ctype, int ldc, int batches,
                                          cudaDataType compute, cublasGemmAlgo_t algorithm) {
    return cublasGemmBatchedEx(handle, transa, transb, m, n, k, alpha, A, Atype, lda, B, Btype, ldb,
                               beta, C, Ctype, ldc, batches, gpulab_compute_type(compute),
                               algorithm);
}

inline cublasStatus_t cublasGemmStridedBatchedEx(
    cublasHandle_t handle, GPULAB_GEMM_SHAPE, const void* alpha, const void* A, cudaDataType Atype,
    int lda, long long strideA, const void* B, cudaDataType Btype, int ldb, long long strideB,
    const void* beta, void* C, cudaDataType Ctype, int ldc, long long strideC, int batches,
    cudaDataType compute, cublasGemmAlgo_t algorithm) {
    return cublasGemmStridedBatchedEx(handle, transa, transb, m, n, k, alpha, A, Atype, lda,
                                      strideA, B, Btype, ldb, strideB, beta, C, Ctype, ldc, strideC,
                                      batches, gpulab_compute_type(compute), algorithm);
}
#endif

#undef GPULAB_COPY
#undef GPULAB_COMPLEX_TYPE
#undef GPULAB_REAL_TYPE
#undef GPULAB_ANY_TYPE
#undef GPULAB_EXTENSIONS
#undef GPULAB_LEVEL_3
#undef GPULAB_TRIANGULAR_SHAPE
#undef GPULAB_GEMMS
#undef GPULAB_GEMM_SHAPE
#undef GPULAB_LEVEL_2
#undef GPULAB_SYMMETRIC_VECTOR
#undef GPULAB_TRIANGULAR_VECTOR
#undef GPULAB_PRODUCTS
#undef GPULAB_SIZES
#undef GPULAB_LEVEL_1
#undef GPULAB_ROUTINE
#undef GPULAB_FUNCTION
