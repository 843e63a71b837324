// A matrix and vectors.

static Operand stepped(Call& call, const T* vector, int count, int step) {
    call.require(step != 0, "incx or incy is 0");
    return Call::vector(vector, count, step);
}

ROUTINE(P, gemv)(cublasHandle_t handle, cublasOperation_t trans, int m, int n, const T* alpha,
                 const T* A, int lda, const T* x, int incx, const T* beta, T* y, int incy) {
    Call call(handle, __func__);
    const CBLAS_TRANSPOSE op = call.option(trans);
    const Operand matrix = call.matrix(A, m, n, lda, "lda");
    return add_product(
        call, alpha, matrix, stepped(call, x, op == CblasNoTrans ? n : m, incx), beta,
        stepped(call, y, op == CblasNoTrans ? m : n, incy), [=](auto scale, auto keep) {
            CBLAS(gemv)(CblasColMajor, op, m, n, scale, A, lda, x, incx, keep, y, incy);
        });
}

ROUTINE(P, gbmv)(cublasHandle_t handle, cublasOperation_t trans, int m, int n, int kl, int ku,
                 const T* alpha, const T* A, int lda, const T* x, int incx, const T* beta, T* y,
                 int incy) {
    Call call(handle, __func__);
    const CBLAS_TRANSPOSE op = call.option(trans);
    call.require_at_least(std::min({m, kl, ku}), 0, "a dimension");
    // Row ku of the array is the diagonal, so its corners lie outside the matrix.
    Operand band = call.matrix(A, kl + ku + 1, n, lda, "lda");
    band.slope = -1;
    band.top = ku;
    band.bottom = ku + m;
    return add_product(
        call, alpha, band, stepped(call, x, op == CblasNoTrans ? n : m, incx), beta,
        stepped(call, y, op == CblasNoTrans ? m : n, incy), [=](auto scale, auto keep) {
            CBLAS(gbmv)(CblasColMajor, op, m, n, kl, ku, scale, A, lda, x, incx, keep, y, incy);
        });
}

#ifdef R
#define SYMV hemv
#else
#define SYMV symv
#endif

ROUTINE(P, SYMV)(cublasHandle_t handle, cublasFillMode_t uplo, int n, const T* alpha, const T* A,
                 int lda, const T* x, int incx, const T* beta, T* y, int incy) {
    Call call(handle, __func__);
    const CBLAS_UPLO part = call.option(uplo);
    const Operand matrix = call.matrix(A, n, n, lda, "lda").triangle(part);
    return add_product(call, alpha, matrix, stepped(call, x, n, incx), beta,
                       stepped(call, y, n, incy), [=](auto scale, auto keep) {
                           CBLAS(SYMV)(CblasColMajor, part, n, scale, A, lda, x, incx, keep, y,
                                       incy);
                       });
}

#undef SYMV

static cublasStatus_t triangular_vector(Call call, decltype(CBLAS(trmv))* routine,
                                        cublasFillMode_t uplo, cublasOperation_t trans,
                                        cublasDiagType_t diag, int n, const T* A, int lda, T* x,
                                        int incx) {
    const CBLAS_UPLO part = call.option(uplo);
    const CBLAS_TRANSPOSE op = call.option(trans);
    const CBLAS_DIAG diagonal = call.option(diag);
    const Operand matrix = call.matrix(A, n, n, lda, "lda").triangle(part, diagonal);
    return call.run([=, vector = stepped(call, x, n, incx)] {
        if (matrix.read() && vector.update()) {
            routine(CblasColMajor, part, op, diagonal, n, A, lda, x, incx);
        }
    });
}

ROUTINE(P, trmv)(cublasHandle_t handle, cublasFillMode_t uplo, cublasOperation_t trans,
                 cublasDiagType_t diag, int n, const T* A, int lda, T* x, int incx) {
    return triangular_vector({handle, __func__}, CBLAS(trmv), uplo, trans, diag, n, A, lda, x,
                             incx);
}

ROUTINE(P, trsv)(cublasHandle_t handle, cublasFillMode_t uplo, cublasOperation_t trans,
                 cublasDiagType_t diag, int n, const T* A, int lda, T* x, int incx) {
    return triangular_vector({handle, __func__}, CBLAS(trsv), uplo, trans, diag, n, A, lda, x,
                             incx);
}

template <class Routine>
static cublasStatus_t add_outer_product(Call call, Routine routine, int m, int n, const T* alpha,
                                        const T* x, int incx, const T* y, int incy, T* A, int lda) {
    const Operand matrix = call.matrix(A, m, n, lda, "lda");
    const Operand column = stepped(call, x, m, incx), row = stepped(call, y, n, incy);
    return call.run([=, scale = call.scalar(alpha)] {
        if (scale.read() && column.read() && row.read() && matrix.update()) {
            routine(CblasColMajor, m, n, *scale, x, incx, y, incy, A, lda);
        }
    });
}

#define OUTER_PRODUCT(name)                                                                        \
    ROUTINE(P, name)(cublasHandle_t handle, int m, int n, const T* alpha, const T* x, int incx,    \
                     const T* y, int incy, T* A, int lda) {                                        \
        return add_outer_product({handle, __func__}, CBLAS(name), m, n, alpha, x, incx, y, incy,   \
                                 A, lda);                                                          \
    }

#ifdef R

OUTER_PRODUCT(geru)
OUTER_PRODUCT(gerc)

#else

OUTER_PRODUCT(ger)

ROUTINE(P, syr)(cublasHandle_t handle, cublasFillMode_t uplo, int n, const T* alpha, const T* x,
                int incx, T* A, int lda) {
    Call call(handle, __func__);
    const CBLAS_UPLO part = call.option(uplo);
    const Operand matrix = call.matrix(A, n, n, lda, "lda").triangle(part);
    return call.run([=, vector = stepped(call, x, n, incx), scale = call.scalar(alpha)] {
        if (scale.read() && vector.read() && matrix.update()) {
            CBLAS(syr)(CblasColMajor, part, n, *scale, x, incx, A, lda);
        }
    });
}

#endif
