#include "call.h"

#include <algorithm>
#include <cstdio>

namespace gpulab::cublas_library {
namespace {

template <class Announce>
bool each_column(const Operand& operand, Announce announce) {
    char* const start = const_cast<char*>(static_cast<const char*>(operand.start));
    if (operand.rows <= 0 || operand.columns <= 0) {
        return true;
    }
    if (operand.slope == 0 && operand.stride == operand.rows) {
        return announce(start, operand.element_bytes * operand.rows * operand.columns);
    }
    for (int column = 0; column < operand.columns; ++column) {
        const int first = std::max(0, column * operand.slope + operand.top);
        const int last = std::min(operand.rows, column * operand.slope + operand.bottom);
        if (first < last &&
            !announce(start + operand.element_bytes * (column * operand.stride + first),
                      operand.element_bytes * (last - first))) {
            return false;
        }
    }
    return true;
}

} // namespace

Operand Operand::at(const void* other) const {
    Operand moved = *this;
    moved.start = other;
    return moved;
}

Operand Operand::triangle(CBLAS_UPLO part, CBLAS_DIAG diagonal) const {
    const int skipped = diagonal == CblasUnit ? 1 : 0;
    return part == CblasLower
               ? Operand{start, element_bytes, rows, columns, stride, 1, skipped, rows}
               : Operand{start, element_bytes, rows, columns, stride, 1, -rows, 1 - skipped};
}

bool Operand::read() const {
    return each_column(*this,
                       [](void* at, std::size_t bytes) { return emulator::reads(at, bytes); });
}

bool Operand::write() const {
    return each_column(*this,
                       [](void* at, std::size_t bytes) { return emulator::writes(at, bytes); });
}

bool is_on_host(const void* address) {
    cudaPointerAttributes attributes = {};
    cudaPointerGetAttributes(&attributes, address);
    return attributes.type != cudaMemoryTypeDevice;
}

Call::Call(cublasHandle_t handle, const char* name) : handle_(handle), name_(name) {
    if (handle == nullptr) {
        refuse("the handle is null; make one with cublasCreate");
        status_ = CUBLAS_STATUS_NOT_INITIALIZED;
    }
}

// cuBLAS too prints a line for a bad argument, because few programs look at the status.
void Call::refuse(const std::string& complaint) {
    if (status_ == CUBLAS_STATUS_SUCCESS) {
        std::fprintf(stderr, "gpulab: %s does nothing, because %s\n", name_, complaint.c_str());
        status_ = CUBLAS_STATUS_INVALID_VALUE;
    }
}

void Call::require(bool holds, const char* complaint) {
    if (!holds) {
        refuse(complaint);
    }
}

void Call::require_at_least(int value, int least, const char* name) {
    if (value < least) {
        refuse(name + (" is " + std::to_string(value)) + ", and must be at least " +
               std::to_string(least));
    }
}

void Call::require_on_host(const void* address) {
    require(is_on_host(address),
            "a scalar or the result is in device memory; call cublasSetPointerMode with "
            "CUBLAS_POINTER_MODE_DEVICE first");
}

CBLAS_TRANSPOSE Call::option(cublasOperation_t operation) {
    require(operation == CUBLAS_OP_N || operation == CUBLAS_OP_T || operation == CUBLAS_OP_C,
            "an operation is not CUBLAS_OP_N, CUBLAS_OP_T or CUBLAS_OP_C");
    return operation == CUBLAS_OP_N   ? CblasNoTrans
           : operation == CUBLAS_OP_T ? CblasTrans
                                      : CblasConjTrans;
}

CBLAS_UPLO Call::option(cublasFillMode_t part) {
    require(part == CUBLAS_FILL_MODE_LOWER || part == CUBLAS_FILL_MODE_UPPER,
            "the fill mode is not CUBLAS_FILL_MODE_LOWER or CUBLAS_FILL_MODE_UPPER");
    return part == CUBLAS_FILL_MODE_LOWER ? CblasLower : CblasUpper;
}

CBLAS_DIAG Call::option(cublasDiagType_t diagonal) {
    return diagonal == CUBLAS_DIAG_UNIT ? CblasUnit : CblasNonUnit;
}

CBLAS_SIDE Call::option(cublasSideMode_t side) {
    return side == CUBLAS_SIDE_LEFT ? CblasLeft : CblasRight;
}

Operand Call::matrix(const void* start, std::size_t element_bytes, int rows, int columns,
                     int stride, const char* stride_name, CBLAS_TRANSPOSE operation) {
    if (operation != CblasNoTrans) {
        std::swap(rows, columns);
    }
    require_at_least(std::min(rows, columns), 0, "a dimension");
    require_at_least(stride, std::max(1, rows), stride_name);
    return {start, element_bytes, rows, columns, stride};
}

} // namespace gpulab::cublas_library
