// The objects of cuBLASLt.
#pragma once

#include <cublasLt.h>

struct cublasLtMatrixLayoutOpaque_t {
    cudaDataType type;
    cublasLtOrder_t order;
    uint64_t rows, columns;
    int64_t stride;
    int32_t batches = 1;
    int64_t spacing = 0;
};

struct cublasLtMatmulDescOpaque_t {
    cublasComputeType_t compute;
    cudaDataType scale_type;
    cublasLtPointerMode_t pointer_mode = CUBLASLT_POINTER_MODE_HOST;
    cublasOperation_t on_a = CUBLAS_OP_N, on_b = CUBLAS_OP_N;
    cublasLtEpilogue_t epilogue = CUBLASLT_EPILOGUE_DEFAULT;
    void* bias = nullptr;
    int64_t bias_spacing = 0;
    int32_t bias_type = -1; // that of D
    void* aux = nullptr;
    int64_t aux_stride = 0, aux_spacing = 0;
    const float* scales[4] = {}; // of A, B, C and D
    float* largest = nullptr;
    int32_t multiprocessors = 0;
    int8_t adds_quickly = 0;
};
