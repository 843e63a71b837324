// NVTX names parts of a run for NVIDIA's profilers. As on a GPU with no profiler listening, its
// functions do nothing. This header is also C.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <wchar.h>

#define NVTX_VERSION 3
#define NVTX_SUCCESS 0
#define NVTX_NO_PUSH_POP_TRACKING (-2)
#define NVTX_EVENT_ATTRIB_STRUCT_SIZE ((uint16_t)sizeof(nvtxEventAttributes_t))

typedef uint64_t nvtxRangeId_t;
typedef struct nvtxDomainRegistration* nvtxDomainHandle_t;
typedef struct nvtxStringRegistration* nvtxStringHandle_t;

typedef enum { NVTX_COLOR_UNKNOWN, NVTX_COLOR_ARGB } nvtxColorType_t;

typedef enum {
    NVTX_MESSAGE_UNKNOWN,
    NVTX_MESSAGE_TYPE_ASCII,
    NVTX_MESSAGE_TYPE_UNICODE,
    NVTX_MESSAGE_TYPE_REGISTERED
} nvtxMessageType_t;

typedef enum {
    NVTX_PAYLOAD_UNKNOWN,
    NVTX_PAYLOAD_TYPE_UNSIGNED_INT64,
    NVTX_PAYLOAD_TYPE_INT64,
    NVTX_PAYLOAD_TYPE_DOUBLE,
    NVTX_PAYLOAD_TYPE_UNSIGNED_INT32,
    NVTX_PAYLOAD_TYPE_INT32,
    NVTX_PAYLOAD_TYPE_FLOAT
} nvtxPayloadType_t;

typedef union {
    const char* ascii;
    const wchar_t* unicode;
    nvtxStringHandle_t registered;
} nvtxMessageValue_t;

typedef struct {
    uint16_t version;
    uint16_t size;
    uint32_t category;
    int32_t colorType;
    uint32_t color;
    int32_t payloadType;
    int32_t reserved0;
    union {
        uint64_t ullValue;
        int64_t llValue;
        double dValue;
        uint32_t uiValue;
        int32_t iValue;
        float fValue;
    } payload;
    int32_t messageType;
    nvtxMessageValue_t message;
} nvtxEventAttributes_t;

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
#define GPULAB_NVTX(Result, result, name, ...)                                                     \
    static inline Result nvtx##name(__VA_ARGS__) {                                                 \
        return (Result)result;                                                                     \
    }
#define GPULAB_NVTX_EVENTS(prefix, suffix, ...)                                                    \
    GPULAB_NVTX(void, 0, prefix##Mark##suffix, __VA_ARGS__)                                        \
    GPULAB_NVTX(nvtxRangeId_t, 0, prefix##RangeStart##suffix, __VA_ARGS__)                         \
    GPULAB_NVTX(int, NVTX_NO_PUSH_POP_TRACKING, prefix##RangePush##suffix, __VA_ARGS__)
#define GPULAB_NVTX_TEXTS(suffix, Text)                                                            \
    GPULAB_NVTX_EVENTS(, suffix, Text text)                                                        \
    GPULAB_NVTX(void, 0, NameCategory##suffix, uint32_t category, Text text)                       \
    GPULAB_NVTX(void, 0, NameOsThread##suffix, uint32_t thread, Text text)                         \
    GPULAB_NVTX(void, 0, NameCudaDevice##suffix, int device, Text text)                            \
    GPULAB_NVTX(void, 0, NameCudaStream##suffix, const void* stream, Text text)                    \
    GPULAB_NVTX(void, 0, NameCudaEvent##suffix, const void* event, Text text)                      \
    GPULAB_NVTX(nvtxDomainHandle_t, 0, DomainCreate##suffix, Text text)                            \
    GPULAB_NVTX(void, 0, DomainNameCategory##suffix, nvtxDomainHandle_t domain, uint32_t category, \
                Text text)                                                                         \
    GPULAB_NVTX(nvtxStringHandle_t, 0, DomainRegisterString##suffix, nvtxDomainHandle_t domain,    \
                Text text)
// NOLINTEND(bugprone-macro-parentheses)

GPULAB_NVTX_TEXTS(A, const char*)
GPULAB_NVTX_TEXTS(W, const wchar_t*)
GPULAB_NVTX_EVENTS(, Ex, const nvtxEventAttributes_t* event)
GPULAB_NVTX_EVENTS(Domain, Ex, nvtxDomainHandle_t domain, const nvtxEventAttributes_t* event)
GPULAB_NVTX(void, 0, Initialize, const void* reserved)
GPULAB_NVTX(int, NVTX_NO_PUSH_POP_TRACKING, RangePop, void)
GPULAB_NVTX(void, 0, RangeEnd, nvtxRangeId_t range)
GPULAB_NVTX(int, NVTX_NO_PUSH_POP_TRACKING, DomainRangePop, nvtxDomainHandle_t domain)
GPULAB_NVTX(void, 0, DomainRangeEnd, nvtxDomainHandle_t domain, nvtxRangeId_t range)
GPULAB_NVTX(void, 0, DomainDestroy, nvtxDomainHandle_t domain)

#undef GPULAB_NVTX_TEXTS
#undef GPULAB_NVTX_EVENTS
#undef GPULAB_NVTX

#define nvtxMark nvtxMarkA
#define nvtxRangeStart nvtxRangeStartA
#define nvtxRangePush nvtxRangePushA
#define nvtxNameCategory nvtxNameCategoryA
#define nvtxNameOsThread nvtxNameOsThreadA
#define nvtxNameCudaDevice nvtxNameCudaDeviceA
#define nvtxNameCudaStream nvtxNameCudaStreamA
#define nvtxNameCudaEvent nvtxNameCudaEventA
