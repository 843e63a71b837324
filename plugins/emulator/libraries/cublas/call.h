// One call of a routine: it checks the arguments, and later tells the emulator what it touches.
// CBLAS ends the program on a bad argument, so none may reach it.
#pragma once

#include <cublas_v2.h>
#include <emulator/library.h>

#include <cblas.h>

#include <complex>
#include <cstddef>
#include <string>

struct cublasContext {
    cudaStream_t stream = nullptr;
    cublasPointerMode_t pointer_mode = CUBLAS_POINTER_MODE_HOST;
    cublasMath_t math_mode = CUBLAS_DEFAULT_MATH;
    cublasAtomicsMode_t atomics_mode = CUBLAS_ATOMICS_NOT_ALLOWED;
};

namespace gpulab::cublas_library {

// The elements of an operand that a routine uses. A vector is one row, with its step for a stride.
// The three checks return false after a finding, and the routine must then touch nothing.
struct Operand {
    const void* start;
    std::size_t element_bytes;
    int rows;
    int columns;
    std::ptrdiff_t stride;
    // Column j is used from row j * slope + top, to before row j * slope + bottom.
    int slope = 0;
    int top = 0;
    int bottom = rows;

    Operand at(const void* other) const;
    Operand triangle(CBLAS_UPLO part, CBLAS_DIAG diagonal = CblasNonUnit) const;

    bool read() const;
    bool write() const;
    bool update(bool reads_first = true) const { return (!reads_first || read()) && write(); }
};

template <class T>
bool is_zero(const T& value) {
    if constexpr (requires { value.y; }) {
        return value.x == 0 && value.y == 0;
    } else {
        return static_cast<double>(value) == 0;
    }
}

// Alpha or beta. On the host it is read at the call, and on the device when the work runs.
template <class T>
struct Scalar {
    const T* on_device;
    T on_host;

    bool read() const { return on_device == nullptr || emulator::reads(on_device, sizeof(T)); }
    const T& value() const { return on_device != nullptr ? *on_device : on_host; }
    bool counts() const { return !is_zero(value()); }

    // CBLAS takes real numbers by value, and complex ones by address.
    auto operator*() const {
        if constexpr (std::is_arithmetic_v<T>) {
            return value();
        } else {
            return &value();
        }
    }
};

bool is_on_host(const void* address);

class Call {
public:
    Call(cublasHandle_t handle, const char* name);

    cublasStatus_t status() const { return status_; }
    // Unless `holds`, the call is refused with `complaint`.
    void require(bool holds, const char* complaint);
    void require_at_least(int value, int least, const char* name);

    CBLAS_TRANSPOSE option(cublasOperation_t operation);
    CBLAS_UPLO option(cublasFillMode_t part);
    CBLAS_DIAG option(cublasDiagType_t diagonal);
    CBLAS_SIDE option(cublasSideMode_t side);

    // `rows` and `columns` are those after the operation.
    Operand matrix(const void* start, std::size_t element_bytes, int rows, int columns, int stride,
                   const char* stride_name, CBLAS_TRANSPOSE operation = CblasNoTrans);
    template <class T>
    Operand matrix(const T* start, int rows, int columns, int stride, const char* stride_name,
                   CBLAS_TRANSPOSE operation = CblasNoTrans) {
        return matrix(start, sizeof(T), rows, columns, stride, stride_name, operation);
    }

    template <class T>
    static Operand vector(const T* start, int count, int step = 1) {
        return {static_cast<const void*>(start), sizeof(T), 1, count,
                std::abs(std::ptrdiff_t{step})};
    }

    template <class T>
    Scalar<T> scalar(const T* address) {
        require(address != nullptr, "a scalar such as alpha is a null pointer");
        if (status_ != CUBLAS_STATUS_SUCCESS ||
            handle_->pointer_mode == CUBLAS_POINTER_MODE_DEVICE) {
            return {address, {}};
        }
        require_on_host(address);
        return {nullptr, status_ == CUBLAS_STATUS_SUCCESS ? *address : T{}};
    }

    // Queues `work` in the handle's stream, unless the call was refused.
    template <class Work>
    cublasStatus_t run(Work work) const {
        if (status_ != CUBLAS_STATUS_SUCCESS) {
            return status_;
        }
        return status_of(emulator::library_call(handle_->stream, name_, work));
    }

    // The same for `work` that sets one value. A call with a result on the host waits for it.
    template <class T, class Work>
    cublasStatus_t run_for(T* result, Work work) {
        require(result != nullptr, "the result is a null pointer");
        if (status_ != CUBLAS_STATUS_SUCCESS ||
            handle_->pointer_mode == CUBLAS_POINTER_MODE_DEVICE) {
            return run([=] {
                if (emulator::writes(result, sizeof(T))) {
                    *result = work();
                }
            });
        }
        require_on_host(result);
        const cublasStatus_t queued = run([=] { *result = work(); });
        return queued != CUBLAS_STATUS_SUCCESS ? queued
                                               : status_of(cudaStreamSynchronize(handle_->stream));
    }

private:
    static cublasStatus_t status_of(cudaError_t error) {
        return error == cudaSuccess ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_EXECUTION_FAILED;
    }
    void refuse(const std::string& complaint);
    void require_on_host(const void* address);

    cublasHandle_t handle_;
    const char* name_;
    cublasStatus_t status_ = CUBLAS_STATUS_SUCCESS;
};

// c = alpha * (a product of a and b) + beta * c, by `routine`, which is given alpha and beta.
template <class Factor, class Routine>
cublasStatus_t add_product(Call& call, const Factor* alpha, Operand a, Operand b,
                           const Factor* beta, Operand c, Routine routine) {
    return call.run([=, scale = call.scalar(alpha), keep = call.scalar(beta)] {
        if (scale.read() && keep.read() && a.read() && b.read() && c.update(keep.counts())) {
            routine(*scale, *keep);
        }
    });
}

} // namespace gpulab::cublas_library
