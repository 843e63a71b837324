// What cuBLAS adds to BLAS: sums of matrices, diagonal matrices, and batches of LU factors.

ROUTINE(P, geam)(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, int m,
                 int n, const T* alpha, const T* A, int lda, const T* beta, const T* B, int ldb,
                 T* C, int ldc) {
    Call call(handle, __func__);
    const CBLAS_TRANSPOSE op_a = call.option(transa), op_b = call.option(transb);
    const Operand a = call.matrix(A, m, n, lda, "lda", op_a),
                  b = call.matrix(B, m, n, ldb, "ldb", op_b);
    const Operand c = call.matrix(C, m, n, ldc, "ldc");
    call.require((A != C || (op_a == CblasNoTrans && lda == ldc)) &&
                     (B != C || (op_b == CblasNoTrans && ldb == ldc)),
                 "C is also an input, which is transposed or has another leading dimension");
    return call.run([=, of_a = call.scalar(alpha), of_b = call.scalar(beta)] {
        // A matrix whose factor is zero need not exist.
        if (!of_a.read() || !of_b.read() || (of_a.counts() && !a.read()) ||
            (of_b.counts() && !b.read()) || !c.write()) {
            return;
        }
        const auto term = [](const Scalar<T>& factor, CBLAS_TRANSPOSE op, const T* matrix,
                             int stride, int row, int column) {
            return factor.counts()
                       ? widen(factor.value()) * entry_after(op, matrix, stride, row, column)
                       : 0;
        };
        for (int column = 0; column < n; ++column) {
            for (int row = 0; row < m; ++row) {
                entry(C, ldc, row, column) = narrow<T>(term(of_a, op_a, A, lda, row, column) +
                                                       term(of_b, op_b, B, ldb, row, column));
            }
        }
    });
}

ROUTINE(P, dgmm)(cublasHandle_t handle, cublasSideMode_t side, int m, int n, const T* A, int lda,
                 const T* x, int incx, T* C, int ldc) {
    Call call(handle, __func__);
    const bool scales_rows = call.option(side) == CblasLeft;
    const int count = scales_rows ? m : n;
    const Operand a = call.matrix(A, m, n, lda, "lda"), c = call.matrix(C, m, n, ldc, "ldc");
    return call.run([=] {
        if (!a.read() || !Call::vector(x, count, incx).read() || !c.write()) {
            return;
        }
        for (int column = 0; column < n; ++column) {
            for (int row = 0; row < m; ++row) {
                const T factor = element(x, count, incx, scales_rows ? row : column);
                entry(C, ldc, row, column) =
                    narrow<T>(widen(factor) * widen(entry(A, lda, row, column)));
            }
        }
    });
}

// Counting from 1, the first zero on the diagonal, or else 0.
static int first_zero_pivot(int n, const T* factors, int stride) {
    for (int k = 0; k < n; ++k) {
        if (is_zero(entry(factors, stride, k, k))) {
            return k + 1;
        }
    }
    return 0;
}

// Gaussian elimination, which swaps rows only if there are `pivots` to record that in.
static void factor(int n, T* A, int lda, int* pivots) {
    for (int k = 0; k < n; ++k) {
        if (pivots != nullptr) {
            const int best =
                k + static_cast<int>(JOIN(cblas_i, p, amax)(n - k, &entry(A, lda, k, k), 1));
            pivots[k] = best + 1;
            CBLAS(swap)(n, A + k, lda, A + best, lda);
        }
        const T pivot = entry(A, lda, k, k);
        for (int row = k + 1; row < n && !is_zero(pivot); ++row) {
            const auto multiple = widen(entry(A, lda, row, k)) / widen(pivot);
            entry(A, lda, row, k) = narrow<T>(multiple);
            for (int column = k + 1; column < n; ++column) {
                T& target = entry(A, lda, row, column);
                target = narrow<T>(widen(target) - multiple * widen(entry(A, lda, k, column)));
            }
        }
    }
}

static void solve(CBLAS_TRANSPOSE op, int n, int columns, const T* factors, int lda,
                  const int* pivots, T* B, int ldb) {
    const Scalar<T> one = {nullptr, narrow<T>(1.0)};
    const auto swap_row = [&](int k) {
        if (pivots != nullptr) {
            CBLAS(swap)(columns, B + k, ldb, B + std::clamp(pivots[k], 1, n) - 1, ldb);
        }
    };
    const auto divide = [&](CBLAS_UPLO part) {
        CBLAS(trsm)(CblasColMajor, CblasLeft, part, op,
                    part == CblasLower ? CblasUnit : CblasNonUnit, n, columns, *one, factors, lda,
                    B, ldb);
    };
    const bool is_plain = op == CblasNoTrans;
    for (int k = 0; k < n && is_plain; ++k) {
        swap_row(k);
    }
    divide(is_plain ? CblasLower : CblasUpper);
    divide(is_plain ? CblasUpper : CblasLower);
    for (int k = n - 1; k >= 0 && !is_plain; --k) {
        swap_row(k);
    }
}

template <class Int>
static Int* pivots_of(int batch, int n, Int* pivots) {
    return pivots == nullptr ? nullptr : pivots + std::ptrdiff_t{n} * batch;
}

static Operand pivot_table(const int* pivots, int n, int batches) {
    return {pivots, sizeof(int), pivots == nullptr ? 0 : n, batches, n};
}

ROUTINE(P, getrfBatched)(cublasHandle_t handle, int n, T* const A[], int lda, int* pivots,
                         int* infos, int batches) {
    Call call(handle, __func__);
    const Operand a = call.matrix(nullptr, sizeof(T), n, n, lda, "lda");
    call.require_at_least(batches, 0, "the number of batches");
    return call.run([=] {
        if (!Call::vector(A, batches).read() || !pivot_table(pivots, n, batches).write() ||
            !Call::vector(infos, infos == nullptr ? 0 : batches).write()) {
            return;
        }
        for (int batch = 0; batch < batches && a.at(A[batch]).update(); ++batch) {
            factor(n, A[batch], lda, pivots_of(batch, n, pivots));
            if (infos != nullptr) {
                infos[batch] = first_zero_pivot(n, A[batch], lda);
            }
        }
    });
}

ROUTINE(P, getrsBatched)(cublasHandle_t handle, cublasOperation_t trans, int n, int nrhs,
                         const T* const A[], int lda, const int* pivots, T* const B[], int ldb,
                         int* info, int batches) {
    Call call(handle, __func__);
    const CBLAS_TRANSPOSE op = call.option(trans);
    const Operand a = call.matrix(nullptr, sizeof(T), n, n, lda, "lda");
    const Operand b = call.matrix(nullptr, sizeof(T), n, nrhs, ldb, "ldb");
    call.require(info != nullptr && is_on_host(info), "info must be an int in host memory");
    const cublasStatus_t status = call.run([=] {
        if (!Call::vector(A, batches).read() || !Call::vector(B, batches).read() ||
            !pivot_table(pivots, n, batches).read()) {
            return;
        }
        for (int batch = 0; batch < batches && a.at(A[batch]).read() && b.at(B[batch]).update();
             ++batch) {
            solve(op, n, nrhs, A[batch], lda, pivots_of(batch, n, pivots), B[batch], ldb);
        }
    });
    if (status == CUBLAS_STATUS_SUCCESS) {
        *info = 0;
    }
    return status;
}

ROUTINE(P, getriBatched)(cublasHandle_t handle, int n, const T* const A[], int lda,
                         const int* pivots, T* const C[], int ldc, int* infos, int batches) {
    Call call(handle, __func__);
    const Operand a = call.matrix(nullptr, sizeof(T), n, n, lda, "lda");
    const Operand c = call.matrix(nullptr, sizeof(T), n, n, ldc, "ldc");
    return call.run([=] {
        if (!Call::vector(A, batches).read() || !Call::vector(C, batches).read() ||
            !pivot_table(pivots, n, batches).read() || !Call::vector(infos, batches).write()) {
            return;
        }
        for (int batch = 0; batch < batches && a.at(A[batch]).read() && c.at(C[batch]).write();
             ++batch) {
            for (int column = 0; column < n; ++column) {
                std::fill_n(&entry(C[batch], ldc, 0, column), n, T{});
                entry(C[batch], ldc, column, column) = narrow<T>(1.0);
            }
            infos[batch] = first_zero_pivot(n, A[batch], lda);
            solve(CblasNoTrans, n, n, A[batch], lda, pivots_of(batch, n, pivots), C[batch], ldc);
        }
    });
}
