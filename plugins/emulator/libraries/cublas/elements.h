// Arithmetic on single elements, for the routines that CBLAS lacks or sums too coarsely.
#pragma once

#include "call.h"

namespace gpulab::cublas_library {

// A double or a std::complex<double>.
template <class T>
auto widen(T value) {
    if constexpr (requires { value.y; }) {
        return std::complex<double>(value.x, value.y);
    } else {
        return static_cast<double>(value);
    }
}

template <class T, class Wide>
T narrow(Wide value) {
    if constexpr (requires(T pair) { pair.y; }) {
        using Part = decltype(T::x);
        return {static_cast<Part>(std::real(value)), static_cast<Part>(std::imag(value))};
    } else {
        return static_cast<T>(value);
    }
}

template <class Wide>
Wide conjugate_if(bool wanted, Wide value) {
    if constexpr (!std::is_arithmetic_v<Wide>) {
        return wanted ? std::conj(value) : value;
    } else {
        return value;
    }
}

// The size by which BLAS compares and sums elements.
template <class T>
double magnitude(T value) {
    return std::abs(std::real(widen(value))) + std::abs(std::imag(widen(value)));
}

// A negative step goes through a vector from its end.
template <class T>
T& element(T* vector, int count, int step, int index) {
    return vector[std::ptrdiff_t{step} * (step < 0 ? index + 1 - count : index)];
}

template <class T>
T& entry(T* matrix, int stride, int row, int column) {
    return matrix[std::ptrdiff_t{stride} * column + row];
}

template <class T>
auto entry_after(CBLAS_TRANSPOSE operation, const T* matrix, int stride, int row, int column) {
    return conjugate_if(operation == CblasConjTrans,
                        widen(operation == CblasNoTrans ? entry(matrix, stride, row, column)
                                                        : entry(matrix, stride, column, row)));
}

} // namespace gpulab::cublas_library
