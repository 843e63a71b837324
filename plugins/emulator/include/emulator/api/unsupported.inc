/* GPULAB_LACKS(name, parameters...) for each function of unsupported.h. */

/* Graphs. */
GPULAB_LACKS(cudaDeviceGetGraphMemAttribute, int, enum cudaGraphMemAttributeType, void*)
GPULAB_LACKS(cudaDeviceSetGraphMemAttribute, int, enum cudaGraphMemAttributeType, void*)
GPULAB_LACKS(cudaGraphAddExternalSemaphoresSignalNode, cudaGraphNode_t*, cudaGraph_t,
             const cudaGraphNode_t*, size_t, const struct cudaExternalSemaphoreSignalNodeParams*)
GPULAB_LACKS(cudaGraphAddExternalSemaphoresWaitNode, cudaGraphNode_t*, cudaGraph_t,
             const cudaGraphNode_t*, size_t, const struct cudaExternalSemaphoreWaitNodeParams*)
GPULAB_LACKS(cudaGraphAddNode, cudaGraphNode_t*, cudaGraph_t, const cudaGraphNode_t*,
             const cudaGraphEdgeData*, size_t, struct cudaGraphNodeParams*)
GPULAB_LACKS(cudaGraphChildGraphNodeGetGraph, cudaGraphNode_t, cudaGraph_t*)
GPULAB_LACKS(cudaGraphConditionalHandleCreate, cudaGraphConditionalHandle*, cudaGraph_t,
             unsigned GPULAB_DEFAULT(0), unsigned GPULAB_DEFAULT(0))
GPULAB_LACKS(cudaGraphEventRecordNodeGetEvent, cudaGraphNode_t, cudaEvent_t*)
GPULAB_LACKS(cudaGraphEventRecordNodeSetEvent, cudaGraphNode_t, cudaEvent_t)
GPULAB_LACKS(cudaGraphEventWaitNodeGetEvent, cudaGraphNode_t, cudaEvent_t*)
GPULAB_LACKS(cudaGraphEventWaitNodeSetEvent, cudaGraphNode_t, cudaEvent_t)
GPULAB_LACKS(cudaGraphExecChildGraphNodeSetParams, cudaGraphExec_t, cudaGraphNode_t, cudaGraph_t)
GPULAB_LACKS(cudaGraphExecEventRecordNodeSetEvent, cudaGraphExec_t, cudaGraphNode_t, cudaEvent_t)
GPULAB_LACKS(cudaGraphExecEventWaitNodeSetEvent, cudaGraphExec_t, cudaGraphNode_t, cudaEvent_t)
GPULAB_LACKS(cudaGraphExecExternalSemaphoresSignalNodeSetParams, cudaGraphExec_t, cudaGraphNode_t,
             const struct cudaExternalSemaphoreSignalNodeParams*)
GPULAB_LACKS(cudaGraphExecExternalSemaphoresWaitNodeSetParams, cudaGraphExec_t, cudaGraphNode_t,
             const struct cudaExternalSemaphoreWaitNodeParams*)
GPULAB_LACKS(cudaGraphExecMemcpyNodeSetParamsFromSymbol, cudaGraphExec_t, cudaGraphNode_t, void*,
             const void*, size_t, size_t, enum cudaMemcpyKind)
GPULAB_LACKS(cudaGraphExecMemcpyNodeSetParamsToSymbol, cudaGraphExec_t, cudaGraphNode_t,
             const void*, const void*, size_t, size_t, enum cudaMemcpyKind)
GPULAB_LACKS(cudaGraphExecNodeSetParams, cudaGraphExec_t, cudaGraphNode_t,
             struct cudaGraphNodeParams*)
GPULAB_LACKS(cudaGraphExternalSemaphoresSignalNodeGetParams, cudaGraphNode_t,
             struct cudaExternalSemaphoreSignalNodeParams*)
GPULAB_LACKS(cudaGraphExternalSemaphoresSignalNodeSetParams, cudaGraphNode_t,
             const struct cudaExternalSemaphoreSignalNodeParams*)
GPULAB_LACKS(cudaGraphExternalSemaphoresWaitNodeGetParams, cudaGraphNode_t,
             struct cudaExternalSemaphoreWaitNodeParams*)
GPULAB_LACKS(cudaGraphExternalSemaphoresWaitNodeSetParams, cudaGraphNode_t,
             const struct cudaExternalSemaphoreWaitNodeParams*)
GPULAB_LACKS(cudaGraphInstantiateWithParams, cudaGraphExec_t*, cudaGraph_t,
             cudaGraphInstantiateParams*)
GPULAB_LACKS(cudaGraphKernelNodeCopyAttributes, cudaGraphNode_t, cudaGraphNode_t)
GPULAB_LACKS(cudaGraphKernelNodeGetAttribute, cudaGraphNode_t, cudaKernelNodeAttrID,
             cudaKernelNodeAttrValue*)
GPULAB_LACKS(cudaGraphKernelNodeSetAttribute, cudaGraphNode_t, cudaKernelNodeAttrID,
             const cudaKernelNodeAttrValue*)
GPULAB_LACKS(cudaGraphMemAllocNodeGetParams, cudaGraphNode_t, struct cudaMemAllocNodeParams*)
GPULAB_LACKS(cudaGraphMemFreeNodeGetParams, cudaGraphNode_t, void*)
GPULAB_LACKS(cudaGraphMemcpyNodeSetParamsFromSymbol, cudaGraphNode_t, void*, const void*, size_t,
             size_t, enum cudaMemcpyKind)
GPULAB_LACKS(cudaGraphMemcpyNodeSetParamsToSymbol, cudaGraphNode_t, const void*, const void*,
             size_t, size_t, enum cudaMemcpyKind)
GPULAB_LACKS(cudaGraphNodeSetParams, cudaGraphNode_t, struct cudaGraphNodeParams*)
GPULAB_LACKS(cudaGraphReleaseUserObject, cudaGraph_t, cudaUserObject_t, unsigned GPULAB_DEFAULT(1))
GPULAB_LACKS(cudaGraphRetainUserObject, cudaGraph_t, cudaUserObject_t, unsigned GPULAB_DEFAULT(1),
             unsigned GPULAB_DEFAULT(0))
GPULAB_LACKS(cudaUserObjectCreate, cudaUserObject_t*, void*, cudaHostFn_t, unsigned, unsigned)
GPULAB_LACKS(cudaUserObjectRelease, cudaUserObject_t, unsigned GPULAB_DEFAULT(1))
GPULAB_LACKS(cudaUserObjectRetain, cudaUserObject_t, unsigned GPULAB_DEFAULT(1))

/* Other processes. */
GPULAB_LACKS(cudaIpcCloseMemHandle, void*)
GPULAB_LACKS(cudaIpcGetEventHandle, cudaIpcEventHandle_t*, cudaEvent_t)
GPULAB_LACKS(cudaIpcGetMemHandle, cudaIpcMemHandle_t*, void*)
GPULAB_LACKS(cudaIpcOpenEventHandle, cudaEvent_t*, cudaIpcEventHandle_t)
GPULAB_LACKS(cudaIpcOpenMemHandle, void**, cudaIpcMemHandle_t, unsigned)
GPULAB_LACKS(cudaMemPoolExportPointer, struct cudaMemPoolPtrExportData*, void*)
GPULAB_LACKS(cudaMemPoolExportToShareableHandle, void*, cudaMemPool_t,
             enum cudaMemAllocationHandleType, unsigned)
GPULAB_LACKS(cudaMemPoolImportFromShareableHandle, cudaMemPool_t*, void*,
             enum cudaMemAllocationHandleType, unsigned)
GPULAB_LACKS(cudaMemPoolImportPointer, void**, cudaMemPool_t, struct cudaMemPoolPtrExportData*)

/* Graphics libraries. */
GPULAB_LACKS(cudaDestroyExternalMemory, cudaExternalMemory_t)
GPULAB_LACKS(cudaDestroyExternalSemaphore, cudaExternalSemaphore_t)
GPULAB_LACKS(cudaDeviceGetNvSciSyncAttributes, void*, int, int)
GPULAB_LACKS(cudaExternalMemoryGetMappedBuffer, void**, cudaExternalMemory_t,
             const struct cudaExternalMemoryBufferDesc*)
GPULAB_LACKS(cudaExternalMemoryGetMappedMipmappedArray, cudaMipmappedArray_t*, cudaExternalMemory_t,
             const struct cudaExternalMemoryMipmappedArrayDesc*)
GPULAB_LACKS(cudaGraphicsMapResources, int, cudaGraphicsResource_t*,
             cudaStream_t GPULAB_DEFAULT(nullptr))
GPULAB_LACKS(cudaGraphicsResourceGetMappedMipmappedArray, cudaMipmappedArray_t*,
             cudaGraphicsResource_t)
GPULAB_LACKS(cudaGraphicsResourceGetMappedPointer, void**, size_t*, cudaGraphicsResource_t)
GPULAB_LACKS(cudaGraphicsResourceSetMapFlags, cudaGraphicsResource_t, unsigned)
GPULAB_LACKS(cudaGraphicsSubResourceGetMappedArray, cudaArray_t*, cudaGraphicsResource_t, unsigned,
             unsigned)
GPULAB_LACKS(cudaGraphicsUnmapResources, int, cudaGraphicsResource_t*,
             cudaStream_t GPULAB_DEFAULT(nullptr))
GPULAB_LACKS(cudaGraphicsUnregisterResource, cudaGraphicsResource_t)
GPULAB_LACKS(cudaImportExternalMemory, cudaExternalMemory_t*,
             const struct cudaExternalMemoryHandleDesc*)
GPULAB_LACKS(cudaImportExternalSemaphore, cudaExternalSemaphore_t*,
             const struct cudaExternalSemaphoreHandleDesc*)
GPULAB_LACKS(cudaSignalExternalSemaphoresAsync, const cudaExternalSemaphore_t*,
             const struct cudaExternalSemaphoreSignalParams*, unsigned,
             cudaStream_t GPULAB_DEFAULT(nullptr))
GPULAB_LACKS(cudaWaitExternalSemaphoresAsync, const cudaExternalSemaphore_t*,
             const struct cudaExternalSemaphoreWaitParams*, unsigned,
             cudaStream_t GPULAB_DEFAULT(nullptr))

/* Code that is loaded as the program runs. */
GPULAB_LACKS(cudaFuncGetParamInfo, const void*, size_t, size_t*, size_t*)
GPULAB_LACKS(cudaGetExportTable, const void**, const cudaUUID_t*)
GPULAB_LACKS(cudaGetKernel, cudaKernel_t*, const void*)
GPULAB_LACKS(cudaKernelSetAttributeForDevice, cudaKernel_t, enum cudaFuncAttribute, int, int)
GPULAB_LACKS(cudaLibraryEnumerateKernels, cudaKernel_t*, unsigned, cudaLibrary_t)
GPULAB_LACKS(cudaLibraryGetGlobal, void**, size_t*, cudaLibrary_t, const char*)
GPULAB_LACKS(cudaLibraryGetKernelCount, unsigned*, cudaLibrary_t)
GPULAB_LACKS(cudaLibraryGetManaged, void**, size_t*, cudaLibrary_t, const char*)
GPULAB_LACKS(cudaLibraryGetUnifiedFunction, void**, cudaLibrary_t, const char*)
GPULAB_LACKS(cudaLibraryLoadFromFile, cudaLibrary_t*, const char*, enum cudaJitOption*, void**,
             unsigned, enum cudaLibraryOption*, void**, unsigned)

/* Memory, arrays and copies. */
GPULAB_LACKS(cudaArrayGetMemoryRequirements, struct cudaArrayMemoryRequirements*, cudaArray_t, int)
GPULAB_LACKS(cudaArrayGetPlane, cudaArray_t*, cudaArray_t, unsigned)
GPULAB_LACKS(cudaArrayGetSparseProperties, struct cudaArraySparseProperties*, cudaArray_t)
GPULAB_LACKS(cudaGetTextureObjectResourceViewDesc, struct cudaResourceViewDesc*,
             cudaTextureObject_t)
GPULAB_LACKS(cudaLogsDumpToMemory, cudaLogIterator*, char*, size_t*, unsigned)
GPULAB_LACKS(cudaMemDiscardAndPrefetchBatchAsync, void**, size_t*, size_t, struct cudaMemLocation*,
             size_t*, size_t, unsigned long long, cudaStream_t)
GPULAB_LACKS(cudaMemDiscardBatchAsync, void**, size_t*, size_t, unsigned long long, cudaStream_t)
GPULAB_LACKS(cudaMemGetDefaultMemPool, cudaMemPool_t*, struct cudaMemLocation*,
             enum cudaMemAllocationType)
GPULAB_LACKS(cudaMemGetMemPool, cudaMemPool_t*, struct cudaMemLocation*, enum cudaMemAllocationType)
GPULAB_LACKS(cudaMemPrefetchBatchAsync, void**, size_t*, size_t, struct cudaMemLocation*, size_t*,
             size_t, unsigned long long, cudaStream_t)
GPULAB_LACKS(cudaMemSetMemPool, struct cudaMemLocation*, enum cudaMemAllocationType, cudaMemPool_t)
GPULAB_LACKS(cudaMemcpy3DBatchAsync, size_t, struct cudaMemcpy3DBatchOp*, unsigned long long,
             cudaStream_t)
GPULAB_LACKS(cudaMemcpy3DPeer, const struct cudaMemcpy3DPeerParms*)
GPULAB_LACKS(cudaMemcpy3DPeerAsync, const struct cudaMemcpy3DPeerParms*,
             cudaStream_t GPULAB_DEFAULT(nullptr))
GPULAB_LACKS(cudaMemcpyArrayToArray, cudaArray_t, size_t, size_t, cudaArray_const_t, size_t, size_t,
             size_t, enum cudaMemcpyKind GPULAB_DEFAULT(cudaMemcpyDeviceToDevice))
GPULAB_LACKS(cudaMemcpyBatchAsync, void* const*, const void* const*, const size_t*, size_t,
             struct cudaMemcpyAttributes*, size_t*, size_t, cudaStream_t)
GPULAB_LACKS(cudaMipmappedArrayGetMemoryRequirements, struct cudaArrayMemoryRequirements*,
             cudaMipmappedArray_t, int)
GPULAB_LACKS(cudaMipmappedArrayGetSparseProperties, struct cudaArraySparseProperties*,
             cudaMipmappedArray_t)

/* The device, and the driver's notices and logs. */
GPULAB_LACKS(cudaDeviceFlushGPUDirectRDMAWrites, enum cudaFlushGPUDirectRDMAWritesTarget,
             enum cudaFlushGPUDirectRDMAWritesScope)
GPULAB_LACKS(cudaDeviceGetHostAtomicCapabilities, unsigned*, const enum cudaAtomicOperation*,
             unsigned, int)
GPULAB_LACKS(cudaDeviceGetP2PAtomicCapabilities, unsigned*, const enum cudaAtomicOperation*,
             unsigned, int, int)
GPULAB_LACKS(cudaDeviceRegisterAsyncNotification, int, cudaAsyncCallback, void*,
             cudaAsyncCallbackHandle_t*)
GPULAB_LACKS(cudaDeviceUnregisterAsyncNotification, int, cudaAsyncCallbackHandle_t)
GPULAB_LACKS(cudaLogsCurrent, cudaLogIterator*, unsigned)
GPULAB_LACKS(cudaLogsDumpToFile, cudaLogIterator*, const char*, unsigned)
GPULAB_LACKS(cudaLogsRegisterCallback, cudaLogsCallback_t, void*, cudaLogsCallbackHandle*)
GPULAB_LACKS(cudaLogsUnregisterCallback, cudaLogsCallbackHandle)
