# CUDA programs that use the emulator's libraries. The tests also read their source and digests.
if(NOT TARGET gpulab_cublas)
    message(STATUS "The emulator's libraries are not tested, because that needs a CBLAS")
    return()
endif()
gpulab_ship_directory(programs ${GPULAB_TEST_DIR}/library_programs COMPONENT tests EXCLUDE_FROM_ALL)
gpulab_add_tests(libraries SOURCES libraries_test.cpp)
# Bfloat16 and the newer tensor-core types need compute capability 8.0.
set(flags -arch=sm_80 --no-nvcc-check -lcublas -lcurand)
gpulab_add_examples(libraries libraries_legal SOURCES programs/legal.cu FLAGS ${flags}
                    GPU_ARCHITECTURES 80-virtual GPU_LIBRARIES CUDA::cublas CUDA::curand)
gpulab_add_examples(libraries libraries_faulty SOURCES programs/faulty.cu FLAGS ${flags} --checks all)
