// General matrix products: single, batched and strided, with types fixed by the name or given.
#include "elements.h"

#include <vector>

using namespace gpulab::cublas_library;

namespace {

// The matrices of one operand in a batch: evenly spaced from `start`, or listed there.
struct Matrices {
    const void* start;
    cudaDataType type;
    int stride;
    long long spacing = 0;
};

struct Product {
    cublasOperation_t transa, transb;
    int m, n, k;
    const void* alpha;
    Matrices a, b;
    const void* beta;
    Matrices c;
    cublasComputeType_t compute;
    int batches = 1;
    bool is_listed = false;
};

struct Shape {
    CBLAS_TRANSPOSE op_a, op_b;
    int m, n, k;
};

template <class T>
T* data(const Operand& matrix) {
    return static_cast<T*>(const_cast<void*>(matrix.start));
}

template <class T>
void multiply(const Shape& s, T alpha, const Operand& a, const Operand& b, T beta,
              const Operand& c) {
    const auto call = [&](auto routine, auto scale, auto keep) {
        routine(CblasColMajor, s.op_a, s.op_b, s.m, s.n, s.k, scale, data<T>(a),
                static_cast<int>(a.stride), data<T>(b), static_cast<int>(b.stride), keep,
                data<T>(c), static_cast<int>(c.stride));
    };
    if constexpr (std::is_same_v<T, float>) {
        call(cblas_sgemm, alpha, beta);
    } else if constexpr (std::is_same_v<T, double>) {
        call(cblas_dgemm, alpha, beta);
    } else {
        call(std::is_same_v<T, cuComplex> ? cblas_cgemm : cblas_zgemm, &alpha, &beta);
    }
}

// A dense copy of a matrix in another type, which CBLAS has.
template <class Work, class Stored>
struct Converted {
    std::vector<Work> values;
    Operand operand;

    Converted(const Operand& matrix, bool needs_values)
        : values(std::size_t{1} * matrix.rows * matrix.columns),
          operand{values.data(), sizeof(Work), matrix.rows, matrix.columns,
                  std::max(1, matrix.rows)} {
        if (needs_values) {
            for_each_pair(matrix,
                          [](Work& copy, Stored& stored) { copy = static_cast<Work>(stored); });
        }
    }

    template <class Visit>
    void for_each_pair(const Operand& matrix, Visit visit) {
        auto copy = values.begin();
        for (int column = 0; column < matrix.columns; ++column) {
            for (int row = 0; row < matrix.rows; ++row) {
                visit(*copy++, data<Stored>(matrix)[column * matrix.stride + row]);
            }
        }
    }
};

// Programs compare their tensor-core kernels with cuBLAS to the last digit.
template <class In, class Out, class Factor>
void multiply_on_tensor_cores(const Shape& s, Factor alpha, const Operand& a, const Operand& b,
                              Factor beta, const Operand& c) {
    const auto padded = [](int size) { return (static_cast<std::size_t>(size) + 15) / 16 * 16; };
    const auto lines_of = [&](const Operand& matrix, int count, bool are_columns) {
        std::vector<In> lines(padded(count) * padded(s.k), In(0.0F));
        for (int line = 0; line < count; ++line) {
            for (int i = 0; i < s.k; ++i) {
                lines[line * padded(s.k) + i] = data<In>(
                    matrix)[are_columns ? line * matrix.stride + i : i * matrix.stride + line];
            }
        }
        return lines;
    };
    std::vector<float> sums(padded(s.m) * padded(s.n));
    gpulab_emulator_tensor_product(std::is_same_v<In, nv_bfloat16>, std::is_same_v<Factor, half>,
                                   padded(s.m), padded(s.n), padded(s.k),
                                   lines_of(a, s.m, s.op_a != CblasNoTrans).data(),
                                   lines_of(b, s.n, s.op_b == CblasNoTrans).data(), sums.data());
    for (int column = 0; column < s.n; ++column) {
        for (int row = 0; row < s.m; ++row) {
            Out& stored = data<Out>(c)[column * c.stride + row];
            const float kept =
                is_zero(beta) ? 0 : static_cast<float>(beta) * static_cast<float>(stored);
            stored = static_cast<Out>(
                std::fma(static_cast<float>(alpha), sums[column * padded(s.m) + row], kept));
        }
    }
}

template <class In, class Out, class Factor>
void multiply_as(const Shape& shape, Factor alpha, const Operand& a, const Operand& b, Factor beta,
                 const Operand& c) {
    if constexpr (sizeof(In) >= sizeof(float)) {
        multiply(shape, alpha, a, b, beta, c);
    } else if constexpr (sizeof(In) == 2) {
        multiply_on_tensor_cores<In, Out>(shape, alpha, a, b, beta, c);
    } else {
        // A double holds a sum of integers exactly.
        using Work = std::conditional_t<std::is_integral_v<Out>, double, float>;
        const Converted<Work, In> left(a, true), right(b, true);
        Converted<Work, Out> sum(c, !is_zero(beta));
        multiply<Work>(shape, alpha, left.operand, right.operand, beta, sum.operand);
        using Step = std::conditional_t<std::is_integral_v<Out>, long long, float>;
        sum.for_each_pair(
            c, [](Work& copy, Out& stored) { stored = static_cast<Out>(static_cast<Step>(copy)); });
    }
}

template <class In, class Out, class Factor>
cublasStatus_t run(Call& call, const Product& p) {
    const Shape shape = {call.option(p.transa), call.option(p.transb), p.m, p.n, p.k};
    const Operand a = call.matrix(p.a.start, sizeof(In), p.m, p.k, p.a.stride, "lda", shape.op_a);
    const Operand b = call.matrix(p.b.start, sizeof(In), p.k, p.n, p.b.stride, "ldb", shape.op_b);
    const Operand c = call.matrix(p.c.start, sizeof(Out), p.m, p.n, p.c.stride, "ldc");
    call.require_at_least(p.batches, 0, "the number of batches");
    const Scalar scale = call.scalar(static_cast<const Factor*>(p.alpha));
    const Scalar keep = call.scalar(static_cast<const Factor*>(p.beta));
    return call.run([=] {
        const auto has_list = [&](const Operand& first) {
            return !p.is_listed || Call::vector(data<void*>(first), p.batches).read();
        };
        if (p.m == 0 || p.n == 0 || !scale.read() || !keep.read() || !has_list(a) || !has_list(b) ||
            !has_list(c)) {
            return;
        }
        for (int batch = 0; batch < p.batches; ++batch) {
            const auto pick = [&](const Operand& first, long long spacing) {
                return first.at(p.is_listed ? data<void*>(first)[batch]
                                            : data<char>(first) +
                                                  spacing * batch *
                                                      static_cast<long long>(first.element_bytes));
            };
            const Operand left = pick(a, p.a.spacing), right = pick(b, p.b.spacing),
                          sum = pick(c, p.c.spacing);
            if (!left.read() || !right.read() || !sum.update(keep.counts())) {
                return;
            }
            multiply_as<In, Out>(shape, scale.value(), left, right, keep.value(), sum);
        }
    });
}

cublasComputeType_t plain(cublasComputeType_t compute) {
    switch (compute) {
    case CUBLAS_COMPUTE_16F:
    case CUBLAS_COMPUTE_16F_PEDANTIC:
        return CUBLAS_COMPUTE_16F;
    case CUBLAS_COMPUTE_64F:
    case CUBLAS_COMPUTE_64F_PEDANTIC:
        return CUBLAS_COMPUTE_64F;
    case CUBLAS_COMPUTE_32I:
    case CUBLAS_COMPUTE_32I_PEDANTIC:
        return CUBLAS_COMPUTE_32I;
    default:
        return CUBLAS_COMPUTE_32F;
    }
}

struct Combination {
    cudaDataType in, out;
    cublasComputeType_t compute;
    cublasStatus_t (*run)(Call&, const Product&);
};

constexpr Combination combinations[] = {
    {CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F, run<float, float, float>},
    {CUDA_R_64F, CUDA_R_64F, CUBLAS_COMPUTE_64F, run<double, double, double>},
    {CUDA_C_32F, CUDA_C_32F, CUBLAS_COMPUTE_32F, run<cuComplex, cuComplex, cuComplex>},
    {CUDA_C_64F, CUDA_C_64F, CUBLAS_COMPUTE_64F,
     run<cuDoubleComplex, cuDoubleComplex, cuDoubleComplex>},
    {CUDA_R_16F, CUDA_R_16F, CUBLAS_COMPUTE_16F, run<half, half, half>},
    {CUDA_R_16F, CUDA_R_16F, CUBLAS_COMPUTE_32F, run<half, half, float>},
    {CUDA_R_16F, CUDA_R_32F, CUBLAS_COMPUTE_32F, run<half, float, float>},
    {CUDA_R_16BF, CUDA_R_16BF, CUBLAS_COMPUTE_32F, run<nv_bfloat16, nv_bfloat16, float>},
    {CUDA_R_16BF, CUDA_R_32F, CUBLAS_COMPUTE_32F, run<nv_bfloat16, float, float>},
    {CUDA_R_8I, CUDA_R_32F, CUBLAS_COMPUTE_32F, run<signed char, float, float>},
    {CUDA_R_8I, CUDA_R_32I, CUBLAS_COMPUTE_32I, run<signed char, int, int>},
};

cublasStatus_t gemm(Call call, const Product& p) {
    for (const Combination& each : combinations) {
        if (each.in == p.a.type && each.in == p.b.type && each.out == p.c.type &&
            each.compute == plain(p.compute)) {
            return each.run(call, p);
        }
    }
    call.require(false, "it has no product with these types of A, B, C and computation");
    return CUBLAS_STATUS_NOT_SUPPORTED;
}

} // namespace

// A list of matrices is passed as the address of the first pointer.
// NOLINTBEGIN(bugprone-multi-level-implicit-pointer-conversion)
#define SHAPE                                                                                      \
    cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, int m, int n, int k

cublasStatus_t cublasSgemmEx(SHAPE, const float* alpha, const void* A, cudaDataType Atype, int lda,
                             const void* B, cudaDataType Btype, int ldb, const float* beta, void* C,
                             cudaDataType Ctype, int ldc) {
    return gemm({handle, __func__}, {transa,
                                     transb,
                                     m,
                                     n,
                                     k,
                                     alpha,
                                     {A, Atype, lda},
                                     {B, Btype, ldb},
                                     beta,
                                     {C, Ctype, ldc},
                                     CUBLAS_COMPUTE_32F});
}

cublasStatus_t cublasGemmEx(SHAPE, const void* alpha, const void* A, cudaDataType Atype, int lda,
                            const void* B, cudaDataType Btype, int ldb, const void* beta, void* C,
                            cudaDataType Ctype, int ldc, cublasComputeType_t compute,
                            cublasGemmAlgo_t /*algorithm*/) {
    return gemm({handle, __func__}, {transa,
                                     transb,
                                     m,
                                     n,
                                     k,
                                     alpha,
                                     {A, Atype, lda},
                                     {B, Btype, ldb},
                                     beta,
                                     {C, Ctype, ldc},
                                     compute});
}

cublasStatus_t cublasGemmBatchedEx(SHAPE, const void* alpha, const void* const A[],
                                   cudaDataType Atype, int lda, const void* const B[],
                                   cudaDataType Btype, int ldb, const void* beta, void* const C[],
                                   cudaDataType Ctype, int ldc, int batches,
                                   cublasComputeType_t compute, cublasGemmAlgo_t /*algorithm*/) {
    return gemm({handle, __func__}, {transa,
                                     transb,
                                     m,
                                     n,
                                     k,
                                     alpha,
                                     {A, Atype, lda},
                                     {B, Btype, ldb},
                                     beta,
                                     {C, Ctype, ldc},
                                     compute,
                                     batches,
                                     true});
}

cublasStatus_t cublasGemmStridedBatchedEx(SHAPE, const void* alpha, const void* A,
                                          cudaDataType Atype, int lda, long long strideA,
                                          const void* B, cudaDataType Btype, int ldb,
                                          long long strideB, const void* beta, void* C,
                                          cudaDataType Ctype, int ldc, long long strideC,
                                          int batches, cublasComputeType_t compute,
                                          cublasGemmAlgo_t /*algorithm*/) {
    return gemm({handle, __func__}, {transa,
                                     transb,
                                     m,
                                     n,
                                     k,
                                     alpha,
                                     {A, Atype, lda, strideA},
                                     {B, Btype, ldb, strideB},
                                     beta,
                                     {C, Ctype, ldc, strideC},
                                     compute,
                                     batches});
}

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define TYPED_GEMMS(P, T, type)                                                                    \
    cublasStatus_t cublas##P##gemm(SHAPE, const T* alpha, const T* A, int lda, const T* B,         \
                                   int ldb, const T* beta, T* C, int ldc) {                        \
        return gemm({handle, __func__}, {transa,                                                   \
                                         transb,                                                   \
                                         m,                                                        \
                                         n,                                                        \
                                         k,                                                        \
                                         alpha,                                                    \
                                         {A, type, lda},                                           \
                                         {B, type, ldb},                                           \
                                         beta,                                                     \
                                         {C, type, ldc},                                           \
                                         gpulab_compute_type(type)});                              \
    }                                                                                              \
    cublasStatus_t cublas##P##gemmBatched(SHAPE, const T* alpha, const T* const A[], int lda,      \
                                          const T* const B[], int ldb, const T* beta,              \
                                          T* const C[], int ldc, int batches) {                    \
        return gemm({handle, __func__}, {transa,                                                   \
                                         transb,                                                   \
                                         m,                                                        \
                                         n,                                                        \
                                         k,                                                        \
                                         alpha,                                                    \
                                         {A, type, lda},                                           \
                                         {B, type, ldb},                                           \
                                         beta,                                                     \
                                         {C, type, ldc},                                           \
                                         gpulab_compute_type(type),                                \
                                         batches,                                                  \
                                         true});                                                   \
    }                                                                                              \
    cublasStatus_t cublas##P##gemmStridedBatched(                                                  \
        SHAPE, const T* alpha, const T* A, int lda, long long strideA, const T* B, int ldb,        \
        long long strideB, const T* beta, T* C, int ldc, long long strideC, int batches) {         \
        return gemm({handle, __func__}, {transa,                                                   \
                                         transb,                                                   \
                                         m,                                                        \
                                         n,                                                        \
                                         k,                                                        \
                                         alpha,                                                    \
                                         {A, type, lda, strideA},                                  \
                                         {B, type, ldb, strideB},                                  \
                                         beta,                                                     \
                                         {C, type, ldc, strideC},                                  \
                                         gpulab_compute_type(type),                                \
                                         batches});                                                \
    }
// NOLINTEND(bugprone-macro-parentheses)

TYPED_GEMMS(H, __half, CUDA_R_16F)
TYPED_GEMMS(S, float, CUDA_R_32F)
TYPED_GEMMS(D, double, CUDA_R_64F)
TYPED_GEMMS(C, cuComplex, CUDA_C_32F)
TYPED_GEMMS(Z, cuDoubleComplex, CUDA_C_64F)
// NOLINTEND(bugprone-multi-level-implicit-pointer-conversion)
