// Vectors. Sums are kept in double precision: a running sum of floats stops growing at 2^24 ones,
// where a GPU's tree of sums does not.

// Counts from 1. `sign` is 1 for the largest element, and -1 for the smallest.
static cublasStatus_t find_extreme(Call call, int sign, int n, const T* x, int incx, int* result) {
    return call.run_for(result, [=] {
        if (n <= 0 || incx <= 0 || !Call::vector(x, n, incx).read()) {
            return 0;
        }
        const auto score = [&](int i) { return sign * magnitude(element(x, n, incx, i)); };
        int best = 0;
        for (int i = 1; i < n; ++i) {
            best = score(i) > score(best) ? i : best;
        }
        return best + 1;
    });
}

ROUTINE(JOIN(I, p, ), amax)(cublasHandle_t handle, int n, const T* x, int incx, int* result) {
    return find_extreme({handle, __func__}, 1, n, x, incx, result);
}

ROUTINE(JOIN(I, p, ), amin)(cublasHandle_t handle, int n, const T* x, int incx, int* result) {
    return find_extreme({handle, __func__}, -1, n, x, incx, result);
}

#ifdef R
#define SIZE_LETTERS JOIN(R, p, )
#else
#define SIZE_LETTERS P
#endif

ROUTINE(SIZE_LETTERS, asum)(cublasHandle_t handle, int n, const T* x, int incx, Real* result) {
    return Call(handle, __func__).run_for(result, [=] {
        double sum = 0;
        if (incx > 0 && Call::vector(x, n, incx).read()) {
            for (int i = 0; i < n; ++i) {
                sum += magnitude(element(x, n, incx, i));
            }
        }
        return static_cast<Real>(sum);
    });
}

ROUTINE(SIZE_LETTERS, nrm2)(cublasHandle_t handle, int n, const T* x, int incx, Real* result) {
    return Call(handle, __func__).run_for(result, [=] {
        long double sum = 0; // has room for the square of any double
        if (incx > 0 && Call::vector(x, n, incx).read()) {
            for (int i = 0; i < n; ++i) {
                const long double size = std::abs(widen(element(x, n, incx, i)));
                sum += size * size;
            }
        }
        return static_cast<Real>(std::sqrt(sum));
    });
}

#undef SIZE_LETTERS

static cublasStatus_t dot(Call call, bool conjugates, int n, const T* x, int incx, const T* y,
                          int incy, T* result) {
    return call.run_for(result, [=] {
        auto sum = widen(T{});
        if (Call::vector(x, n, incx).read() && Call::vector(y, n, incy).read()) {
            for (int i = 0; i < n; ++i) {
                sum += conjugate_if(conjugates, widen(element(x, n, incx, i))) *
                       widen(element(y, n, incy, i));
            }
        }
        return narrow<T>(sum);
    });
}

ROUTINE(P, axpy)(cublasHandle_t handle, int n, const T* alpha, const T* x, int incx, T* y,
                 int incy) {
    Call call(handle, __func__);
    return call.run([=, scale = call.scalar(alpha)] {
        if (scale.read() && Call::vector(x, n, incx).read() && Call::vector(y, n, incy).update()) {
            CBLAS(axpy)(n, *scale, x, incx, y, incy);
        }
    });
}

ROUTINE(P, copy)(cublasHandle_t handle, int n, const T* x, int incx, T* y, int incy) {
    return Call(handle, __func__).run([=] {
        if (Call::vector(x, n, incx).read() && Call::vector(y, n, incy).write()) {
            CBLAS(copy)(n, x, incx, y, incy);
        }
    });
}

ROUTINE(P, swap)(cublasHandle_t handle, int n, T* x, int incx, T* y, int incy) {
    return Call(handle, __func__).run([=] {
        if (Call::vector(x, n, incx).update() && Call::vector(y, n, incy).update()) {
            CBLAS(swap)(n, x, incx, y, incy);
        }
    });
}

template <class Factor, class Scale>
static cublasStatus_t scal(Call call, Scale routine, int n, const Factor* alpha, T* x, int incx) {
    return call.run([=, scale = call.scalar(alpha)] {
        if (incx > 0 && scale.read() && Call::vector(x, n, incx).update()) {
            routine(n, *scale, x, incx);
        }
    });
}

ROUTINE(P, scal)(cublasHandle_t handle, int n, const T* alpha, T* x, int incx) {
    return scal({handle, __func__}, CBLAS(scal), n, alpha, x, incx);
}

#ifdef R

ROUTINE(JOIN(P, r, ), scal)(cublasHandle_t handle, int n, const Real* alpha, T* x, int incx) {
    return scal({handle, __func__}, CBLAS(JOIN(r, scal, )), n, alpha, x, incx);
}

ROUTINE(P, dotu)(cublasHandle_t handle, int n, const T* x, int incx, const T* y, int incy,
                 T* result) {
    return dot({handle, __func__}, false, n, x, incx, y, incy, result);
}

ROUTINE(P, dotc)(cublasHandle_t handle, int n, const T* x, int incx, const T* y, int incy,
                 T* result) {
    return dot({handle, __func__}, true, n, x, incx, y, incy, result);
}

#else

ROUTINE(P, dot)(cublasHandle_t handle, int n, const T* x, int incx, const T* y, int incy,
                T* result) {
    return dot({handle, __func__}, false, n, x, incx, y, incy, result);
}

ROUTINE(P, rot)(cublasHandle_t handle, int n, T* x, int incx, T* y, int incy, const T* c,
                const T* s) {
    Call call(handle, __func__);
    return call.run([=, cosine = call.scalar(c), sine = call.scalar(s)] {
        if (cosine.read() && sine.read() && Call::vector(x, n, incx).update() &&
            Call::vector(y, n, incy).update()) {
            CBLAS(rot)(n, x, incx, y, incy, *cosine, *sine);
        }
    });
}

#endif
