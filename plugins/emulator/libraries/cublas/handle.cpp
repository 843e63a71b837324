// Handles and their settings, the names of statuses, and copies between the host and the device.
#include "call.h"

namespace {

template <class Use>
cublasStatus_t with(cublasHandle_t handle, Use use) {
    if (handle == nullptr) {
        return CUBLAS_STATUS_NOT_INITIALIZED;
    }
    use();
    return CUBLAS_STATUS_SUCCESS;
}

struct StatusText {
    cublasStatus_t status;
    const char* name;
    const char* meaning;
};

StatusText text_of(cublasStatus_t status) {
#define STATUS(name, meaning)                                                                      \
    StatusText {                                                                                   \
        CUBLAS_STATUS_##name, "CUBLAS_STATUS_" #name, meaning                                      \
    }
    for (const StatusText& text : {
             STATUS(SUCCESS, "success"),
             STATUS(NOT_INITIALIZED, "there is no handle"),
             STATUS(ALLOC_FAILED, "memory could not be allocated"),
             STATUS(INVALID_VALUE, "an argument has a value that is not allowed"),
             STATUS(ARCH_MISMATCH, "the device lacks a feature"),
             STATUS(MAPPING_ERROR, "a copy to or from the device failed"),
             STATUS(EXECUTION_FAILED, "the work failed on the device"),
             STATUS(INTERNAL_ERROR, "the library failed"),
             STATUS(NOT_SUPPORTED, "the library cannot do this"),
             STATUS(LICENSE_ERROR, "a licence is missing"),
         }) {
        if (text.status == status) {
            return text;
        }
    }
#undef STATUS
    return {status, "unknown status", "unknown status"};
}

// A null `stream` makes the copy synchronous.
cublasStatus_t copy(int rows, int columns, int element_bytes, const void* from, int from_step,
                    void* to, int to_step, cudaMemcpyKind direction,
                    const cudaStream_t* stream = nullptr) {
    if (rows < 0 || columns < 0 || element_bytes <= 0 || from_step <= 0 || to_step <= 0) {
        return CUBLAS_STATUS_INVALID_VALUE;
    }
    if (rows == 0 || columns == 0) {
        return CUBLAS_STATUS_SUCCESS;
    }
    const std::size_t bytes = element_bytes;
    const bool is_dense = from_step == rows && to_step == rows;
    const std::size_t width = bytes * rows * (is_dense ? columns : 1);
    const std::size_t height = is_dense ? 1 : columns;
    const std::size_t to_pitch = height == 1 ? width : bytes * to_step;
    const std::size_t from_pitch = height == 1 ? width : bytes * from_step;
    const cudaError_t error =
        stream != nullptr
            ? cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, width, height, direction, *stream)
            : cudaMemcpy2D(to, to_pitch, from, from_pitch, width, height, direction);
    return error == cudaSuccess ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_MAPPING_ERROR;
}

} // namespace

cublasStatus_t cublasCreate(cublasHandle_t* handle) {
    *handle = new cublasContext;
    return CUBLAS_STATUS_SUCCESS;
}

// It waits for the device, as freeing its memory would.
cublasStatus_t cublasDestroy(cublasHandle_t handle) {
    return with(handle, [&] {
        cudaDeviceSynchronize();
        delete handle;
    });
}

cublasStatus_t cublasGetVersion(cublasHandle_t /*handle*/, int* version) {
    *version = CUBLAS_VERSION;
    return CUBLAS_STATUS_SUCCESS;
}

// The routines keep their scratch space on the host.
cublasStatus_t cublasSetWorkspace(cublasHandle_t handle, void* /*workspace*/, size_t /*bytes*/) {
    return with(handle, [] {});
}

const char* cublasGetStatusName(cublasStatus_t status) {
    return text_of(status).name;
}

const char* cublasGetStatusString(cublasStatus_t status) {
    return text_of(status).meaning;
}

// NOLINTBEGIN(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name)
#define SETTING(Name, Type, member)                                                                \
    cublasStatus_t cublasSet##Name(cublasHandle_t handle, Type value) {                            \
        return with(handle, [&] { handle->member = value; });                                      \
    }                                                                                              \
    cublasStatus_t cublasGet##Name(cublasHandle_t handle, Type* value) {                           \
        return with(handle, [&] { *value = handle->member; });                                     \
    }
SETTING(Stream, cudaStream_t, stream)
SETTING(PointerMode, cublasPointerMode_t, pointer_mode)
SETTING(MathMode, cublasMath_t, math_mode)
SETTING(AtomicsMode, cublasAtomicsMode_t, atomics_mode)
// NOLINTEND(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name)

#define ENDS int element_bytes, const void *from, int from_step, void *to, int to_step
#define COPIES(Verb, direction)                                                                    \
    cublasStatus_t cublas##Verb##Vector(int n, ENDS) {                                             \
        return copy(1, n, element_bytes, from, from_step, to, to_step, direction);                 \
    }                                                                                              \
    cublasStatus_t cublas##Verb##VectorAsync(int n, ENDS, cudaStream_t stream) {                   \
        return copy(1, n, element_bytes, from, from_step, to, to_step, direction, &stream);        \
    }                                                                                              \
    cublasStatus_t cublas##Verb##Matrix(int rows, int columns, ENDS) {                             \
        return copy(rows, columns, element_bytes, from, from_step, to, to_step, direction);        \
    }                                                                                              \
    cublasStatus_t cublas##Verb##MatrixAsync(int rows, int columns, ENDS, cudaStream_t stream) {   \
        return copy(rows, columns, element_bytes, from, from_step, to, to_step, direction,         \
                    &stream);                                                                      \
    }
COPIES(Set, cudaMemcpyHostToDevice)
COPIES(Get, cudaMemcpyDeviceToHost)
