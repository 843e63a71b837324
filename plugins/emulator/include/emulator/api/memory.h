/* Allocating, copying and filling. Include <cuda_runtime_api.h>. */
#pragma once

#include "linkage.h"

GPULAB_API_BEGIN

/* Allocating. */
cudaError_t cudaMalloc(void** memory, size_t bytes);
cudaError_t cudaMallocAsync(void** memory, size_t bytes, cudaStream_t stream);
cudaError_t cudaMallocPitch(void** memory, size_t* pitch, size_t row_bytes, size_t rows);
cudaError_t cudaMallocManaged(void** memory, size_t bytes,
                              unsigned flags GPULAB_DEFAULT(cudaMemAttachGlobal));
cudaError_t cudaMallocHost(void** memory, size_t bytes);
cudaError_t cudaHostAlloc(void** memory, size_t bytes, unsigned flags);
cudaError_t cudaHostRegister(void* memory, size_t bytes, unsigned flags);
cudaError_t cudaHostUnregister(void* memory);
cudaError_t cudaHostGetDevicePointer(void** on_device, void* on_host, unsigned flags);
cudaError_t cudaFree(void* memory);
cudaError_t cudaFreeAsync(void* memory, cudaStream_t stream);
cudaError_t cudaFreeHost(void* memory);
cudaError_t cudaMemGetInfo(size_t* free_bytes, size_t* total_bytes);
cudaError_t cudaMalloc3D(struct cudaPitchedPtr* memory, struct cudaExtent size);
cudaError_t cudaHostGetFlags(unsigned* flags, void* memory);
cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes* attributes, const void* pointer);

/* Managed memory. */
cudaError_t cudaMemPrefetchAsync(const void* memory, size_t bytes, struct cudaMemLocation to,
                                 unsigned flags, cudaStream_t stream GPULAB_DEFAULT(nullptr));
cudaError_t cudaMemAdvise(const void* memory, size_t bytes, enum cudaMemoryAdvise advice,
                          struct cudaMemLocation location);
cudaError_t cudaMemRangeGetAttribute(void* value, size_t value_bytes,
                                     enum cudaMemRangeAttribute attribute, const void* memory,
                                     size_t bytes);
cudaError_t cudaMemRangeGetAttributes(void** values, size_t* value_bytes,
                                      enum cudaMemRangeAttribute* attributes, size_t count,
                                      const void* memory, size_t bytes);
cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void* memory,
                                     size_t bytes GPULAB_DEFAULT(0),
                                     unsigned flags GPULAB_DEFAULT(cudaMemAttachSingle));

/* Pools. */
cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int device);
cudaError_t cudaDeviceGetMemPool(cudaMemPool_t* pool, int device);
cudaError_t cudaDeviceSetMemPool(int device, cudaMemPool_t pool);
cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const struct cudaMemPoolProps* properties);
cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool);
cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, enum cudaMemPoolAttr attribute,
                                    void* value);
cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, enum cudaMemPoolAttr attribute,
                                    void* value);
cudaError_t cudaMemPoolSetAccess(cudaMemPool_t pool, const struct cudaMemAccessDesc* list,
                                 size_t count);
cudaError_t cudaMemPoolGetAccess(enum cudaMemAccessFlags* flags, cudaMemPool_t pool,
                                 struct cudaMemLocation* location);
cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t kept_bytes);
cudaError_t cudaMallocFromPoolAsync(void** memory, size_t bytes, cudaMemPool_t pool,
                                    cudaStream_t stream);

/* Copying and filling. */
cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, enum cudaMemcpyKind direction);
cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, enum cudaMemcpyKind direction,
                            cudaStream_t stream GPULAB_DEFAULT(nullptr));
cudaError_t cudaMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                         size_t row_bytes, size_t rows, enum cudaMemcpyKind direction);
cudaError_t cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                              size_t row_bytes, size_t rows, enum cudaMemcpyKind direction,
                              cudaStream_t stream GPULAB_DEFAULT(nullptr));
cudaError_t cudaMemset(void* memory, int byte, size_t bytes);
cudaError_t cudaMemsetAsync(void* memory, int byte, size_t bytes,
                            cudaStream_t stream GPULAB_DEFAULT(nullptr));
cudaError_t cudaMemset2D(void* memory, size_t pitch, int byte, size_t row_bytes, size_t rows);
cudaError_t cudaMemset2DAsync(void* memory, size_t pitch, int byte, size_t row_bytes, size_t rows,
                              cudaStream_t stream GPULAB_DEFAULT(nullptr));
cudaError_t cudaMemset3D(struct cudaPitchedPtr memory, int byte, struct cudaExtent size);
cudaError_t cudaMemset3DAsync(struct cudaPitchedPtr memory, int byte, struct cudaExtent size,
                              cudaStream_t stream GPULAB_DEFAULT(nullptr));
cudaError_t cudaMemcpyPeer(void* to, int to_device, const void* from, int from_device,
                           size_t bytes);
cudaError_t cudaMemcpyPeerAsync(void* to, int to_device, const void* from, int from_device,
                                size_t bytes, cudaStream_t stream GPULAB_DEFAULT(nullptr));

/* __device__ and __constant__ variables. */
cudaError_t cudaGetSymbolAddress(void** address, const void* symbol);
cudaError_t cudaGetSymbolSize(size_t* bytes, const void* symbol);
cudaError_t
cudaMemcpyToSymbol(const void* symbol, const void* from, size_t bytes,
                   size_t offset GPULAB_DEFAULT(0),
                   enum cudaMemcpyKind direction GPULAB_DEFAULT(cudaMemcpyHostToDevice));
cudaError_t
cudaMemcpyFromSymbol(void* to, const void* symbol, size_t bytes, size_t offset GPULAB_DEFAULT(0),
                     enum cudaMemcpyKind direction GPULAB_DEFAULT(cudaMemcpyDeviceToHost));
cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, size_t bytes,
                                    size_t offset, enum cudaMemcpyKind direction,
                                    cudaStream_t stream GPULAB_DEFAULT(nullptr));
cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol, size_t bytes, size_t offset,
                                      enum cudaMemcpyKind direction,
                                      cudaStream_t stream GPULAB_DEFAULT(nullptr));

GPULAB_API_END
