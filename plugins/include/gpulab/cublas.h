// For peers that call cuBLAS.
#pragma once

#include <gpulab/kernel.h>

#include <cublas_v2.h>

#include <memory>

namespace gpulab {

// Throws unless the call succeeded.
inline void check(cublasStatus_t status, const char* call) {
    if (status != CUBLAS_STATUS_SUCCESS) {
        throw std::runtime_error(std::string(call) + ": " + cublasGetStatusString(status));
    }
}

// Made outside the timed region, and kept until the case ends.
inline cublasHandle_t cublas_handle() {
    const auto& kept = once_per_case([] {
        cublasHandle_t handle = nullptr;
        check(cublasCreate(&handle), "cublasCreate");
        return std::unique_ptr<cublasContext, decltype(&cublasDestroy)>(handle, cublasDestroy);
    });
    return kept.get();
}

} // namespace gpulab
