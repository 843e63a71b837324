// cuBLASLt with each kind of epilogue. The factors are small whole numbers, so all sums are exact.
#pragma once

#include "common.h"

#include <cublasLt.h>
#include <cublas_v2.h>

namespace lt {

constexpr int m = 32, n = 16, k = 48;

inline float gelu(float x) {
    return x / 2 * (1 + std::tanh(0.7978845608F * (x + 0.044715F * x * x * x)));
}

template <class Factor, class T>
void check(cudaDataType factor_type, cudaDataType type, cublasLtEpilogue_t epilogue,
           bool is_by_rows = false) {
    const auto a = [](int at) { return float(at * 7 % 5 - 2); };
    const auto b = [](int at) { return float(at * 3 % 7 - 3); };
    const auto c = [](int at) { return float(at % 9 - 4) / 2; };
    const bool transposes_b = epilogue == CUBLASLT_EPILOGUE_BGRADB;
    const Device<Factor> as(tabulate<Factor>(m * k, a)), bs(tabulate<Factor>(k * n, b));
    const Device<T> cs(tabulate<T>(m * n, c)), d(m * n), bias(tabulate<T>(m, c)),
        aux(tabulate<T>(m * n, c));
    const Device<float> scale{0.5F};
    cublasLtHandle_t handle;
    cublasLtMatmulDesc_t product;
    cublasLtMatrixLayout_t layouts[3];
    cublasLtMatmulPreference_t preference;
    cublasLtCreate(&handle);
    cublasLtMatmulDescCreate(&product, CUBLAS_COMPUTE_32F, CUDA_R_32F);
    cublasLtMatmulPreferenceCreate(&preference);
    const auto set = [&](cublasLtMatmulDescAttributes_t attribute, auto value) {
        EXPECT(cublasLtMatmulDescSetAttribute(product, attribute, &value, sizeof value) ==
               CUBLAS_STATUS_SUCCESS);
    };
    set(transposes_b ? CUBLASLT_MATMUL_DESC_TRANSB : CUBLASLT_MATMUL_DESC_TRANSA, CUBLAS_OP_T);
    set(CUBLASLT_MATMUL_DESC_EPILOGUE, epilogue);
    if (transposes_b || (epilogue & CUBLASLT_EPILOGUE_BIAS) != 0) {
        set(CUBLASLT_MATMUL_DESC_BIAS_POINTER, bias.data());
    }
    if (epilogue == CUBLASLT_EPILOGUE_GELU_AUX_BIAS || epilogue == CUBLASLT_EPILOGUE_DGELU) {
        set(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER, aux.data());
        set(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD, int64_t{m});
    }
    if (sizeof(Factor) == 1) {
        set(CUBLASLT_MATMUL_DESC_A_SCALE_POINTER, scale.data());
    }
    const int shapes[3][2] = {{transposes_b ? m : k, transposes_b ? k : m},
                              {transposes_b ? n : k, transposes_b ? k : n},
                              {m, n}};
    for (int i = 0; i < 3; ++i) {
        const cublasLtOrder_t order = is_by_rows ? CUBLASLT_ORDER_ROW : CUBLASLT_ORDER_COL;
        cublasLtMatrixLayoutCreate(&layouts[i], i < 2 ? factor_type : type, shapes[i][0],
                                   shapes[i][1], shapes[i][is_by_rows]);
        cublasLtMatrixLayoutSetAttribute(layouts[i], CUBLASLT_MATRIX_LAYOUT_ORDER, &order,
                                         sizeof order);
    }
    cublasLtMatmulHeuristicResult_t best;
    int found = 0;
    cublasLtMatmulAlgoGetHeuristic(handle, product, layouts[0], layouts[1], layouts[2], layouts[2],
                                   preference, 1, &best, &found);
    EXPECT(found == 1);
    const float alpha = 0.125F, beta = epilogue == CUBLASLT_EPILOGUE_DGELU ? 0 : 2;
    EXPECT(cublasLtMatmul(handle, product, &alpha, as.data(), layouts[0], bs.data(), layouts[1],
                          &beta, cs.data(), layouts[2], d.data(), layouts[2], &best.algo, nullptr,
                          0, nullptr) == CUBLAS_STATUS_SUCCESS);
    const std::vector<T> results = d.values(), biases = bias.values(), inputs = aux.values();
    const auto at = [&](int i, int row, int column) {
        return is_by_rows ? row * shapes[i][1] + column : column * shapes[i][0] + row;
    };
    for (int i = 0; i < m * n; ++i) {
        const int row = i % m, column = i / m;
        float sum = 0, sum_of_b = 0;
        for (int j = 0; j < k; ++j) {
            const float right = b(transposes_b ? at(1, column, j) : at(1, j, column));
            sum += a(transposes_b ? at(0, row, j) : at(0, j, row)) * right;
            sum_of_b += right;
        }
        sum = alpha * sum * (sizeof(Factor) == 1 ? 0.5F : 1) + beta * c(at(2, row, column)) +
              ((epilogue & CUBLASLT_EPILOGUE_BIAS) != 0 ? c(row) : 0);
        const float expected = epilogue == CUBLASLT_EPILOGUE_DGELU
                                   ? sum * (gelu(c(i) + 0.01F) - gelu(c(i) - 0.01F)) / 0.02F
                               : (epilogue & CUBLASLT_EPILOGUE_GELU) != 0 ? gelu(sum)
                               : (epilogue & CUBLASLT_EPILOGUE_RELU) != 0 ? std::fmax(sum, 0.0F)
                                                                          : sum;
        EXPECT(std::fabs(float(results[at(2, row, column)]) - expected) <=
               0.01F * (1 + std::fabs(expected)));
        EXPECT(epilogue != CUBLASLT_EPILOGUE_GELU_AUX_BIAS || float(inputs[i]) == sum);
        EXPECT(!transposes_b || float(biases[column]) == sum_of_b);
    }
    for (cublasLtMatrixLayout_t layout : layouts) {
        cublasLtMatrixLayoutDestroy(layout);
    }
    cublasLtMatmulPreferenceDestroy(preference);
    cublasLtMatmulDescDestroy(product);
    cublasLtDestroy(handle);
}

EXAMPLE(cublas_on_tensor_cores) {
    constexpr int side = 256, depth = 64;
    const Device<unsigned> a(random_words(side * depth / 2, bf16, false)),
        b(random_words(side * depth, bf16, false));
    const Device<float> c(side * side);
    const float one = 1, zero = 0;
    cublasHandle_t handle;
    cublasCreate(&handle);
    cublasGemmEx(handle, CUBLAS_OP_T, CUBLAS_OP_N, side, side, depth, &one, a.data(), CUDA_R_16BF,
                 depth, b.data(), CUDA_R_16BF, depth, &zero, c.data(), CUDA_R_32F, side,
                 CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
    cublasDestroy(handle);
    print_digest("cublasGemmEx of bfloat16", c);
}

EXAMPLE(cublas_lt) {
    check<float, float>(CUDA_R_32F, CUDA_R_32F, CUBLASLT_EPILOGUE_DEFAULT, true);
    check<float, float>(CUDA_R_32F, CUDA_R_32F, CUBLASLT_EPILOGUE_GELU_BIAS);
    check<half, half>(CUDA_R_16F, CUDA_R_16F, CUBLASLT_EPILOGUE_RELU_BIAS);
    check<half, half>(CUDA_R_16F, CUDA_R_16F, CUBLASLT_EPILOGUE_GELU_AUX_BIAS);
    check<nv_bfloat16, nv_bfloat16>(CUDA_R_16BF, CUDA_R_16BF, CUBLASLT_EPILOGUE_DGELU);
    check<nv_bfloat16, nv_bfloat16>(CUDA_R_16BF, CUDA_R_16BF, CUBLASLT_EPILOGUE_BGRADB);
    check<__nv_fp8_e4m3, nv_bfloat16>(CUDA_R_8F_E4M3, CUDA_R_16BF, CUBLASLT_EPILOGUE_BIAS);
}

} // namespace lt
