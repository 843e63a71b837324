// cublasLtMatmul. It works on dense copies in doubles, and rounds once.
#include "call.h"
#include "descriptions.h"

#include <cuda_fp8.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <optional>
#include <vector>

using namespace gpulab::cublas_library;

namespace {

using Layout = cublasLtMatrixLayoutOpaque_t;
using Description = cublasLtMatmulDescOpaque_t;

// The bits of an epilogue.
enum : unsigned {
    with_relu = 2,
    with_bias = 4,
    sums_result = 16,
    with_gelu = 32,
    with_gelu_slope = 64,
    with_aux = 128,
    sums_a = 256,
    sums_b = 512
};

// Calls `visit(T{})` with the type that stands for `type`, if there is one.
template <class Visit>
void with_type(cudaDataType type, Visit visit) {
    const auto attempt = [&](cudaDataType known, auto value) {
        return type == known && (visit(value), true);
    };
    static_cast<void>(attempt(CUDA_R_32F, float{}) || attempt(CUDA_R_64F, double{}) ||
                      attempt(CUDA_R_16F, half{}) || attempt(CUDA_R_16BF, nv_bfloat16{}) ||
                      attempt(CUDA_R_8F_E4M3, __nv_fp8_e4m3{}) ||
                      attempt(CUDA_R_8F_E5M2, __nv_fp8_e5m2{}) || attempt(CUDA_R_8I, int8_t{}) ||
                      attempt(CUDA_R_32I, int32_t{}));
}

std::size_t bytes_of(cudaDataType type) {
    std::size_t bytes = 0;
    with_type(type, [&](auto value) { bytes = sizeof value; });
    return bytes;
}

// A matrix in device memory, as the product sees it. Its dense copy is by columns.
struct Matrix {
    Layout layout;
    const void* start;
    bool is_transposed = false;

    int rows() const { return static_cast<int>(is_transposed ? layout.columns : layout.rows); }
    int columns() const { return static_cast<int>(is_transposed ? layout.rows : layout.columns); }
    bool is_by_rows() const { return is_transposed != (layout.order == CUBLASLT_ORDER_ROW); }

    Operand operand(int batch) const {
        const std::size_t bytes = bytes_of(layout.type);
        return {static_cast<const char*>(start) +
                    batch * layout.spacing * static_cast<int64_t>(bytes),
                bytes, is_by_rows() ? columns() : rows(), is_by_rows() ? rows() : columns(),
                layout.stride};
    }

    // False after a finding.
    bool copy(int batch, std::vector<double>& dense, bool writes) const {
        const Operand stored = operand(batch);
        if (!(writes ? stored.write() : stored.read())) {
            return false;
        }
        dense.resize(layout.rows * layout.columns);
        with_type(layout.type, [&]<class T>(T) {
            T* const elements = static_cast<T*>(const_cast<void*>(stored.start));
            for (std::ptrdiff_t line = 0; line < stored.columns; ++line) {
                for (std::ptrdiff_t i = 0; i < stored.rows; ++i) {
                    T& element = elements[line * stored.stride + i];
                    double& value =
                        dense[is_by_rows() ? i * stored.columns + line : line * stored.rows + i];
                    if (!writes) {
                        value = static_cast<double>(element);
                    } else if constexpr (std::is_integral_v<T>) {
                        element = static_cast<T>(std::clamp<double>(std::rint(value),
                                                                    std::numeric_limits<T>::min(),
                                                                    std::numeric_limits<T>::max()));
                    } else {
                        element = static_cast<T>(value);
                    }
                }
            }
        });
        return true;
    }
};

Matrix column_of(const void* start, cudaDataType type, int length, int64_t spacing = 0) {
    return {{type, CUBLASLT_ORDER_COL, static_cast<uint64_t>(length), 1, length, 1, spacing},
            start};
}

// GELU by its approximation with tanh, or the slope of that.
double gelu(double x, bool gives_slope) {
    const double scale = std::sqrt(2 / std::numbers::pi), bend = 0.044715;
    const double t = std::tanh(scale * (x + bend * x * x * x));
    return gives_slope ? (1 + t + x * (1 - t * t) * scale * (1 + 3 * bend * x * x)) / 2
                       : x * (1 + t) / 2;
}

struct Matmul {
    Description how;
    Matrix a, b, c, d;

    bool has(unsigned bits) const { return (how.epilogue & bits) != 0; }

    void check(Call& call) const {
        for (const auto& [matrix, name] :
             {std::pair(&a, "lda"), {&b, "ldb"}, {&c, "ldc"}, {&d, "ldd"}}) {
            call.require(bytes_of(matrix->layout.type) != 0,
                         "it has no product for a matrix's type");
            call.require_at_least(static_cast<int>(matrix->layout.stride), matrix->operand(0).rows,
                                  name);
        }
        call.require(a.columns() == b.rows(),
                     "A does not have as many columns as B has rows, after their operations");
        call.require(a.rows() == d.rows() && b.columns() == d.columns() && c.rows() == d.rows() &&
                         c.columns() == d.columns(),
                     "C or D does not have the rows of A and the columns of B");
        call.require(bytes_of(how.scale_type) != 0,
                     "it has no product for the type of alpha and beta");
    }

    // It has the sum of each row of the matrix, or of each column.
    bool store_sums(int batch, const std::vector<double>& matrix, int rows, int count,
                    bool of_rows) const {
        std::vector<double> sums(count);
        for (std::size_t i = 0; i < matrix.size(); ++i) {
            sums[of_rows ? i % rows : i / rows] += matrix[i];
        }
        return bias_of(count).copy(batch, sums, true);
    }

    Matrix bias_of(int length) const {
        const cudaDataType usual = bytes_of(d.layout.type) == 1 ? c.layout.type : d.layout.type;
        return column_of(how.bias,
                         how.bias_type < 0 ? usual : static_cast<cudaDataType>(how.bias_type),
                         length, how.bias_spacing);
    }

    bool apply_epilogue(int batch, std::vector<double>& sums) const {
        const Matrix aux{{d.layout.type, CUBLASLT_ORDER_COL, d.layout.rows, d.layout.columns,
                          how.aux_stride, 1, how.aux_spacing},
                         how.aux};
        std::vector<double> bias, inputs;
        if ((has(with_bias) && !bias_of(d.rows()).copy(batch, bias, false)) ||
            (has(with_gelu_slope) && !aux.copy(batch, inputs, false))) {
            return false;
        }
        for (std::size_t i = 0; has(with_bias) && i < sums.size(); ++i) {
            sums[i] += bias[i % bias.size()];
        }
        if (has(with_gelu) && has(with_aux) && !aux.copy(batch, sums, true)) {
            return false;
        }
        for (std::size_t i = 0; i < sums.size(); ++i) {
            sums[i] = has(with_relu)         ? std::max(sums[i], 0.0)
                      : has(with_gelu)       ? gelu(sums[i], false)
                      : has(with_gelu_slope) ? sums[i] * gelu(inputs[i], true)
                                             : sums[i];
        }
        return !has(sums_result) || store_sums(batch, sums, d.rows(), d.rows(), true);
    }

    void run(double alpha, double beta) const {
        std::vector<double> scales[4], left, right, sums, largest = {0};
        for (int i = 0; i < 4; ++i) {
            scales[i] = {1};
            if (how.scales[i] != nullptr &&
                !column_of(how.scales[i], CUDA_R_32F, 1).copy(0, scales[i], false)) {
                return;
            }
        }
        const int m = d.rows(), n = d.columns(), k = a.columns();
        for (int batch = 0; batch < d.layout.batches && m != 0 && n != 0; ++batch) {
            sums.assign(d.layout.rows * d.layout.columns, 0);
            if (!a.copy(batch, left, false) || !b.copy(batch, right, false) ||
                (beta != 0 && !c.copy(batch, sums, false))) {
                return;
            }
            cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, m, n, k,
                        alpha * scales[0][0] * scales[1][0], left.data(), m, right.data(),
                        std::max(k, 1), beta * scales[2][0], sums.data(), m);
            if (!apply_epilogue(batch, sums) ||
                (has(sums_a) && !store_sums(batch, left, m, m, true)) ||
                (has(sums_b) && !store_sums(batch, right, k, n, false))) {
                return;
            }
            for (double& sum : sums) {
                largest[0] = std::max(largest[0], std::abs(sum));
                sum *= scales[3][0];
            }
            d.copy(batch, sums, true);
        }
        if (how.largest != nullptr) {
            column_of(how.largest, CUDA_R_32F, 1).copy(0, largest, true);
        }
    }
};

std::optional<Matmul> describe(Call& call, const Description* how,
                               std::array<const Layout*, 4> layouts,
                               std::array<const void*, 4> starts = {}) {
    call.require(how != nullptr && std::ranges::count(layouts, nullptr) == 0,
                 "a description is null");
    if (how == nullptr || call.status() != CUBLAS_STATUS_SUCCESS) {
        return std::nullopt;
    }
    const Matmul product{*how,
                         {*layouts[0], starts[0], how->on_a != CUBLAS_OP_N},
                         {*layouts[1], starts[1], how->on_b != CUBLAS_OP_N},
                         {*layouts[2], starts[2]},
                         {*layouts[3], starts[3]}};
    product.check(call);
    return product;
}

} // namespace

cublasStatus_t cublasLtMatmulAlgoGetHeuristic(cublasLtHandle_t handle, cublasLtMatmulDesc_t product,
                                              cublasLtMatrixLayout_t a, cublasLtMatrixLayout_t b,
                                              cublasLtMatrixLayout_t c, cublasLtMatrixLayout_t d,
                                              cublasLtMatmulPreference_t /*preference*/, int room,
                                              cublasLtMatmulHeuristicResult_t results[],
                                              int* count) {
    Call call(reinterpret_cast<cublasHandle_t>(handle), __func__);
    call.require(room >= 1 && results != nullptr && count != nullptr,
                 "there is no room for a result");
    describe(call, product, {a, b, c, d});
    if (count != nullptr && results != nullptr && call.status() == CUBLAS_STATUS_SUCCESS) {
        results[0] = {};
        *count = 1;
    }
    return call.status();
}

cublasStatus_t cublasLtMatmul(cublasLtHandle_t handle, cublasLtMatmulDesc_t product,
                              const void* alpha, const void* A, cublasLtMatrixLayout_t a,
                              const void* B, cublasLtMatrixLayout_t b, const void* beta,
                              const void* C, cublasLtMatrixLayout_t c, void* D,
                              cublasLtMatrixLayout_t d, const cublasLtMatmulAlgo_t* /*algorithm*/,
                              void* /*workspace*/, size_t /*workspace_bytes*/,
                              cudaStream_t stream) {
    const bool is_on_device =
        product != nullptr && product->pointer_mode == CUBLASLT_POINTER_MODE_DEVICE;
    cublasContext context{stream,
                          is_on_device ? CUBLAS_POINTER_MODE_DEVICE : CUBLAS_POINTER_MODE_HOST};
    Call call(handle != nullptr ? &context : nullptr, __func__);
    const std::optional<Matmul> matmul = describe(call, product, {a, b, c, d}, {A, B, C, D});
    cublasStatus_t status = call.status();
    if (matmul) {
        with_type(matmul->how.scale_type, [&]<class T>(T) {
            const Scalar scale = call.scalar(static_cast<const T*>(alpha)),
                         keep = call.scalar(static_cast<const T*>(beta));
            status = call.run([=, work = *matmul] {
                if (scale.read() && keep.read()) {
                    work.run(static_cast<double>(scale.value()), static_cast<double>(keep.value()));
                }
            });
        });
    }
    return status;
}
