// A kernel that comes as PTX, and is run with the driver API alone.
#pragma once

#include "common.h"

#define EXPECT_DRIVER(...) EXPECT((__VA_ARGS__) == CUDA_SUCCESS)

EXAMPLE(driver_api) {
    constexpr const char* ptx = R"(.version 8.0
.target sm_90
.address_size 64
.visible .entry add(.param .u64 data, .param .u32 amount) {
    .reg .b32 t, value;
    .reg .b64 at;
    ld.param.u64 at, [data]; ld.param.u32 value, [amount]; mov.u32 t, %tid.x;
    mad.wide.u32 at, t, 4, at; red.global.add.u32 [at], value;
    ret;
})";
    CUdevice device;
    CUcontext context;
    CUmodule module;
    CUfunction add;
    CUstream stream;
    int number = 0;
    EXPECT_DRIVER(cuInit(0));
    EXPECT_DRIVER(cuDeviceGet(&device, 0));
    EXPECT_DRIVER(
        cuDeviceGetAttribute(&number, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device));
    EXPECT(number == 9);
    EXPECT_DRIVER(cuDevicePrimaryCtxRetain(&context, device));
    EXPECT_DRIVER(cuCtxPushCurrent(context));
    EXPECT_DRIVER(cuModuleLoadData(&module, ptx));
    EXPECT(cuModuleGetFunction(&add, module, "subtract") == CUDA_ERROR_NOT_FOUND);
    EXPECT_DRIVER(cuModuleGetFunction(&add, module, "add"));
    EXPECT_DRIVER(cuFuncGetAttribute(&number, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, add));
    EXPECT(number == 1024);
    EXPECT_DRIVER(cuStreamCreate(&stream, CU_STREAM_DEFAULT));

    struct {
        CUdeviceptr data;
        unsigned amount = 5;
    } packed;
    size_t bytes = 12;
    void* arguments[] = {&packed.data, &packed.amount};
    void* extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &packed, CU_LAUNCH_PARAM_BUFFER_SIZE, &bytes,
                     CU_LAUNCH_PARAM_END};
    std::vector<unsigned> values(8, 1);
    EXPECT_DRIVER(cuMemAlloc(&packed.data, 32));
    EXPECT_DRIVER(cuMemsetD32(packed.data, 1000, 8));
    EXPECT_DRIVER(cuMemcpyHtoD(packed.data, values.data(), 8));
    EXPECT_DRIVER(cuLaunchKernel(add, 1, 1, 1, 8, 1, 1, 0, stream, arguments, nullptr));
    EXPECT_DRIVER(cuLaunchKernel(add, 1, 1, 1, 3, 1, 1, 0, stream, nullptr, extra));
    EXPECT(cuLaunchKernel(add, 1, 1, 1, 2000, 1, 1, 0, stream, arguments, nullptr) ==
           CUDA_ERROR_INVALID_VALUE);
    EXPECT_DRIVER(cuStreamSynchronize(stream));
    EXPECT_DRIVER(cuMemcpyDtoH(values.data(), packed.data, 32));
    EXPECT((values == std::vector<unsigned>{11, 11, 1010, 1005, 1005, 1005, 1005, 1005}));

    const char* name = nullptr;
    EXPECT_DRIVER(cuGetErrorName(CUDA_ERROR_NOT_FOUND, &name));
    EXPECT(std::string(name) == "CUDA_ERROR_NOT_FOUND");
    EXPECT_DRIVER(cuMemFree(packed.data));
    EXPECT_DRIVER(cuStreamDestroy(stream));
    EXPECT_DRIVER(cuModuleUnload(module));
    EXPECT_DRIVER(cuCtxPopCurrent(&context));
}
