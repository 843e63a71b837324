// Making cuBLASLt's objects, and setting their attributes.
#include "descriptions.h"

#include "call.h"

#include <algorithm>
#include <cstring>
#include <span>

using gpulab::cublas_library::Call;

namespace {

using Field = std::span<std::byte>;

template <class T>
Field field(T& member) {
    return std::as_writable_bytes(std::span(&member, 1));
}

Field field_of(cublasLtMatrixLayoutOpaque_t& layout, unsigned attribute) {
    const Field fields[] = {field(layout.type),    field(layout.order),  field(layout.rows),
                            field(layout.columns), field(layout.stride), field(layout.batches),
                            field(layout.spacing)};
    return attribute < std::size(fields) ? fields[attribute] : Field();
}

Field field_of(cublasLtMatmulDescOpaque_t& product, unsigned attribute) {
#define FIELD(name, member) {CUBLASLT_MATMUL_DESC_##name, field(product.member)}
    const std::pair<unsigned, Field> fields[] = {FIELD(COMPUTE_TYPE, compute),
                                                 FIELD(SCALE_TYPE, scale_type),
                                                 FIELD(POINTER_MODE, pointer_mode),
                                                 FIELD(TRANSA, on_a),
                                                 FIELD(TRANSB, on_b),
                                                 FIELD(EPILOGUE, epilogue),
                                                 FIELD(BIAS_POINTER, bias),
                                                 FIELD(BIAS_BATCH_STRIDE, bias_spacing),
                                                 FIELD(BIAS_DATA_TYPE, bias_type),
                                                 FIELD(EPILOGUE_AUX_POINTER, aux),
                                                 FIELD(EPILOGUE_AUX_LD, aux_stride),
                                                 FIELD(EPILOGUE_AUX_BATCH_STRIDE, aux_spacing),
                                                 FIELD(A_SCALE_POINTER, scales[0]),
                                                 FIELD(B_SCALE_POINTER, scales[1]),
                                                 FIELD(C_SCALE_POINTER, scales[2]),
                                                 FIELD(D_SCALE_POINTER, scales[3]),
                                                 FIELD(AMAX_D_POINTER, largest),
                                                 FIELD(SM_COUNT_TARGET, multiprocessors),
                                                 FIELD(FAST_ACCUM, adds_quickly)};
#undef FIELD
    const auto* const found =
        std::ranges::find(fields, attribute, &std::pair<unsigned, Field>::first);
    return found != std::end(fields) ? found->second : Field();
}

// Copies to the attribute from `given`, or from it to `wanted`.
template <class Object>
cublasStatus_t copy_attribute(const char* name, Object* object, unsigned attribute,
                              const void* given, void* wanted, size_t bytes,
                              size_t* written = nullptr) {
    cublasContext any;
    Call call(&any, name);
    const Field place = object != nullptr ? field_of(*object, attribute) : Field();
    call.require(!place.empty(), "the description is null, or has no such attribute");
    if (written != nullptr) {
        *written = place.size();
    }
    if (written == nullptr || bytes != 0) {
        call.require(bytes == place.size() && (given != nullptr || wanted != nullptr),
                     "the value does not have the attribute's size");
    }
    if (call.status() == CUBLAS_STATUS_SUCCESS && bytes != 0) {
        std::memcpy(given != nullptr ? place.data() : wanted,
                    given != nullptr ? given : place.data(), bytes);
    }
    return call.status();
}

template <class Handle, class Object>
cublasStatus_t create(Handle* handle, Object object) {
    if (handle == nullptr) {
        return CUBLAS_STATUS_INVALID_VALUE;
    }
    *handle = reinterpret_cast<Handle>(new Object(object));
    return CUBLAS_STATUS_SUCCESS;
}

template <class Object>
cublasStatus_t destroy(Object* object) {
    delete object;
    return CUBLAS_STATUS_SUCCESS;
}

} // namespace

// There is one way to multiply here, so there is nothing to prefer.
struct cublasLtMatmulPreferenceOpaque_t {};

// A handle of cuBLAS may stand for one of these.
cublasStatus_t cublasLtCreate(cublasLtHandle_t* handle) {
    return create(handle, cublasContext());
}

cublasStatus_t cublasLtDestroy(cublasLtHandle_t handle) {
    return cublasDestroy(reinterpret_cast<cublasHandle_t>(handle));
}

size_t cublasLtGetVersion() {
    return CUBLAS_VERSION;
}

const char* cublasLtGetStatusName(cublasStatus_t status) {
    return cublasGetStatusName(status);
}

const char* cublasLtGetStatusString(cublasStatus_t status) {
    return cublasGetStatusString(status);
}

cublasStatus_t cublasLtMatrixLayoutCreate(cublasLtMatrixLayout_t* layout, cudaDataType type,
                                          uint64_t rows, uint64_t columns, int64_t stride) {
    return create(layout,
                  cublasLtMatrixLayoutOpaque_t{type, CUBLASLT_ORDER_COL, rows, columns, stride});
}

cublasStatus_t cublasLtMatrixLayoutDestroy(cublasLtMatrixLayout_t layout) {
    return destroy(layout);
}

cublasStatus_t cublasLtMatrixLayoutSetAttribute(cublasLtMatrixLayout_t layout,
                                                cublasLtMatrixLayoutAttribute_t attribute,
                                                const void* value, size_t bytes) {
    return copy_attribute(__func__, layout, attribute, value, nullptr, bytes);
}

cublasStatus_t cublasLtMatrixLayoutGetAttribute(cublasLtMatrixLayout_t layout,
                                                cublasLtMatrixLayoutAttribute_t attribute,
                                                void* value, size_t bytes, size_t* written) {
    return copy_attribute(__func__, layout, attribute, nullptr, value, bytes, written);
}

cublasStatus_t cublasLtMatmulDescCreate(cublasLtMatmulDesc_t* product, cublasComputeType_t compute,
                                        cudaDataType scale) {
    return create(product, cublasLtMatmulDescOpaque_t{compute, scale});
}

cublasStatus_t cublasLtMatmulDescDestroy(cublasLtMatmulDesc_t product) {
    return destroy(product);
}

cublasStatus_t cublasLtMatmulDescSetAttribute(cublasLtMatmulDesc_t product,
                                              cublasLtMatmulDescAttributes_t attribute,
                                              const void* value, size_t bytes) {
    return copy_attribute(__func__, product, attribute, value, nullptr, bytes);
}

cublasStatus_t cublasLtMatmulDescGetAttribute(cublasLtMatmulDesc_t product,
                                              cublasLtMatmulDescAttributes_t attribute, void* value,
                                              size_t bytes, size_t* written) {
    return copy_attribute(__func__, product, attribute, nullptr, value, bytes, written);
}

cublasStatus_t cublasLtMatmulPreferenceCreate(cublasLtMatmulPreference_t* preference) {
    return create(preference, cublasLtMatmulPreferenceOpaque_t());
}

cublasStatus_t cublasLtMatmulPreferenceDestroy(cublasLtMatmulPreference_t preference) {
    return destroy(preference);
}

cublasStatus_t
cublasLtMatmulPreferenceSetAttribute(cublasLtMatmulPreference_t preference,
                                     cublasLtMatmulPreferenceAttributes_t /*attribute*/,
                                     const void* value, size_t /*bytes*/) {
    return preference != nullptr && value != nullptr ? CUBLAS_STATUS_SUCCESS
                                                     : CUBLAS_STATUS_INVALID_VALUE;
}
