// Symmetric and triangular matrices. The general products are in gemm.cpp.

ROUTINE(P, symm)(cublasHandle_t handle, cublasSideMode_t side, cublasFillMode_t uplo, int m, int n,
                 const T* alpha, const T* A, int lda, const T* B, int ldb, const T* beta, T* C,
                 int ldc) {
    Call call(handle, __func__);
    const CBLAS_SIDE place = call.option(side);
    const CBLAS_UPLO part = call.option(uplo);
    const int order = place == CblasLeft ? m : n;
    const Operand a = call.matrix(A, order, order, lda, "lda").triangle(part);
    const Operand b = call.matrix(B, m, n, ldb, "ldb");
    return add_product(
        call, alpha, a, b, beta, call.matrix(C, m, n, ldc, "ldc"), [=](auto scale, auto keep) {
            CBLAS(symm)(CblasColMajor, place, part, m, n, scale, A, lda, B, ldb, keep, C, ldc);
        });
}

// A symmetric product can only transpose, and a Hermitian one only conjugate too.
static CBLAS_TRANSPOSE operation_of(Call& call, cublasOperation_t trans,
                                    cublasOperation_t allowed) {
    call.require(std::is_same_v<T, Real> || trans == CUBLAS_OP_N || trans == allowed,
                 "the operation would not keep the result symmetric or Hermitian");
    return call.option(trans);
}

template <class Factor, class Routine>
static cublasStatus_t add_square(Call call, Routine routine, cublasOperation_t allowed,
                                 cublasFillMode_t uplo, cublasOperation_t trans, int n, int k,
                                 const Factor* alpha, const T* A, int lda, const Factor* beta, T* C,
                                 int ldc) {
    const CBLAS_UPLO part = call.option(uplo);
    const CBLAS_TRANSPOSE op = operation_of(call, trans, allowed);
    const Operand a = call.matrix(A, n, k, lda, "lda", op);
    return add_product(call, alpha, a, a, beta, call.matrix(C, n, n, ldc, "ldc").triangle(part),
                       [=](auto scale, auto keep) {
                           routine(CblasColMajor, part, op, n, k, scale, A, lda, keep, C, ldc);
                       });
}

ROUTINE(P, syrk)(cublasHandle_t handle, cublasFillMode_t uplo, cublasOperation_t trans, int n,
                 int k, const T* alpha, const T* A, int lda, const T* beta, T* C, int ldc) {
    return add_square({handle, __func__}, CBLAS(syrk), CUBLAS_OP_T, uplo, trans, n, k, alpha, A,
                      lda, beta, C, ldc);
}

#ifdef R
ROUTINE(P, herk)(cublasHandle_t handle, cublasFillMode_t uplo, cublasOperation_t trans, int n,
                 int k, const Real* alpha, const T* A, int lda, const Real* beta, T* C, int ldc) {
    return add_square({handle, __func__}, CBLAS(herk), CUBLAS_OP_C, uplo, trans, n, k, alpha, A,
                      lda, beta, C, ldc);
}
#endif

ROUTINE(P, syr2k)(cublasHandle_t handle, cublasFillMode_t uplo, cublasOperation_t trans, int n,
                  int k, const T* alpha, const T* A, int lda, const T* B, int ldb, const T* beta,
                  T* C, int ldc) {
    Call call(handle, __func__);
    const CBLAS_UPLO part = call.option(uplo);
    const CBLAS_TRANSPOSE op = operation_of(call, trans, CUBLAS_OP_T);
    const Operand a = call.matrix(A, n, k, lda, "lda", op),
                  b = call.matrix(B, n, k, ldb, "ldb", op);
    return add_product(call, alpha, a, b, beta, call.matrix(C, n, n, ldc, "ldc").triangle(part),
                       [=](auto scale, auto keep) {
                           CBLAS(syr2k)(CblasColMajor, part, op, n, k, scale, A, lda, B, ldb, keep,
                                        C, ldc);
                       });
}

// CBLAS works in place, so B is copied to C first.
static cublasStatus_t triangular_matrix(Call call, decltype(CBLAS(trmm))* routine,
                                        cublasSideMode_t side, cublasFillMode_t uplo,
                                        cublasOperation_t trans, cublasDiagType_t diag, int m,
                                        int n, const T* alpha, const T* A, int lda, const T* B,
                                        int ldb, T* C, int ldc) {
    const CBLAS_SIDE place = call.option(side);
    const CBLAS_UPLO part = call.option(uplo);
    const CBLAS_TRANSPOSE op = call.option(trans);
    const CBLAS_DIAG diagonal = call.option(diag);
    const int order = place == CblasLeft ? m : n;
    const Operand a = call.matrix(A, order, order, lda, "lda").triangle(part, diagonal);
    const Operand b = call.matrix(B, m, n, ldb, "ldb"), c = call.matrix(C, m, n, ldc, "ldc");
    return call.run([=, scale = call.scalar(alpha)] {
        if (scale.read() && a.read() && b.read() && c.write()) {
            for (int column = 0; column < n && B != C; ++column) {
                std::copy_n(&entry(B, ldb, 0, column), m, &entry(C, ldc, 0, column));
            }
            routine(CblasColMajor, place, part, op, diagonal, m, n, *scale, A, lda, C, ldc);
        }
    });
}

ROUTINE(P, trmm)(cublasHandle_t handle, cublasSideMode_t side, cublasFillMode_t uplo,
                 cublasOperation_t trans, cublasDiagType_t diag, int m, int n, const T* alpha,
                 const T* A, int lda, const T* B, int ldb, T* C, int ldc) {
    return triangular_matrix({handle, __func__}, CBLAS(trmm), side, uplo, trans, diag, m, n, alpha,
                             A, lda, B, ldb, C, ldc);
}

ROUTINE(P, trsm)(cublasHandle_t handle, cublasSideMode_t side, cublasFillMode_t uplo,
                 cublasOperation_t trans, cublasDiagType_t diag, int m, int n, const T* alpha,
                 const T* A, int lda, T* B, int ldb) {
    return triangular_matrix({handle, __func__}, CBLAS(trsm), side, uplo, trans, diag, m, n, alpha,
                             A, lda, B, ldb, B, ldb);
}
