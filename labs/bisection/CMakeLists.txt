gpulab_add_lab(bisection JOIN_FILES)

find_library(LAPACKE_LIBRARY lapacke)
find_path(LAPACKE_INCLUDE_DIR lapacke.h)
if(LAPACKE_LIBRARY AND LAPACKE_INCLUDE_DIR)
    add_library(LAPACKE::LAPACKE UNKNOWN IMPORTED)
    set_target_properties(LAPACKE::LAPACKE PROPERTIES
        IMPORTED_LOCATION ${LAPACKE_LIBRARY} INTERFACE_INCLUDE_DIRECTORIES ${LAPACKE_INCLUDE_DIR})
endif()
gpulab_add_peer(bisection lapack peers/lapack.cpp LIBRARIES LAPACKE::LAPACKE)
gpulab_add_peer(bisection cusolver peers/cusolver.cu LIBRARIES CUDA::cusolver)

if(COMMAND gpulab_add_fuzzer)
    gpulab_add_fuzzer(matrix SOURCES tests/fuzz/matrix_fuzzer.cpp LIBRARIES bisection_lab)
endif()
