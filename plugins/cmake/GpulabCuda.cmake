# Turns CUDA on if GPULAB_CUDA allows it and a toolkit works, and sets GPULAB_HAS_CUDA.

# Each nvcc refuses host compilers that are newer than it, and CMake would stop at that. This sets
# CMAKE_CUDA_HOST_COMPILER if nvcc's own choice fails and another works, or `failure` to the reason.
function(_gpulab_choose_host_compiler nvcc failure)
    set(probe ${CMAKE_BINARY_DIR}/CMakeFiles/gpulab_host_compiler.cu)
    file(WRITE ${probe} "#include <algorithm>\n#include <functional>\n#include <string>\n")
    separate_arguments(flags UNIX_COMMAND "$ENV{CUDAFLAGS} ${CMAKE_CUDA_FLAGS}")
    if(NOT "$ENV{CUDAHOSTCXX}" STREQUAL "")
        set(candidates $ENV{CUDAHOSTCXX})
    elseif(CMAKE_CUDA_HOST_COMPILER)
        set(candidates ${CMAKE_CUDA_HOST_COMPILER})
    else()
        set(candidates default ${CMAKE_CXX_COMPILER} g++-14 g++-13 g++-12 g++-11 /usr/bin/g++)
    endif()
    set(first_error "")
    foreach(candidate IN LISTS candidates)
        unset(path)
        set(choice "")
        if(NOT candidate STREQUAL "default")
            find_program(path ${candidate} NO_CACHE)
            set(choice -ccbin=${path})
        endif()
        execute_process(COMMAND ${nvcc} ${flags} ${choice} -std=c++20 -c ${probe} -o ${probe}.o
                        RESULT_VARIABLE failed OUTPUT_VARIABLE output ERROR_VARIABLE output)
        if(NOT failed AND first_error)
            message(STATUS "gpulab: nvcc cannot use its usual host compiler, and gets ${path}. "
                           "For `gpulab check` on a GPU, set NVCC_CCBIN=${path}")
            set(CMAKE_CUDA_HOST_COMPILER ${path} CACHE FILEPATH "nvcc's host compiler" FORCE)
        endif()
        if(NOT failed)
            return()
        elseif(NOT first_error)
            string(REGEX MATCH "[^\n]*(error|fatal)[^\n]*" line "${output}")
            set(first_error "${nvcc} failed (${failed}): ${line}")
        endif()
    endforeach()
    set(${failure} "${first_error}" PARENT_SCOPE)
endfunction()

set(GPULAB_HAS_CUDA OFF)
if(GPULAB_CUDA)
    find_package(CUDAToolkit 12 QUIET)
endif()
if(NOT GPULAB_CUDA OR NOT CUDAToolkit_FOUND)
    message(STATUS "gpulab: no CUDA Toolkit 12 or later in use; building for the emulator only")
    return()
endif()

if(CMAKE_CUDA_COMPILER)
    set(_gpulab_nvcc ${CMAKE_CUDA_COMPILER})
elseif(NOT "$ENV{CUDACXX}" STREQUAL "")
    separate_arguments(_gpulab_nvcc UNIX_COMMAND "$ENV{CUDACXX}")
else()
    set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE})
    set(_gpulab_nvcc ${CMAKE_CUDA_COMPILER})
endif()
# A build folder keeps the compilers that it was first given.
if(NOT CMAKE_CUDA_COMPILER_LOADED AND NOT EXISTS ${CMAKE_PLATFORM_INFO_DIR}/CMakeCUDACompiler.cmake)
    _gpulab_choose_host_compiler("${_gpulab_nvcc}" _gpulab_failure)
    if(_gpulab_failure)
        message(WARNING "gpulab: building for the emulator only, because nvcc ${CUDAToolkit_VERSION} "
            "works with no host compiler that was tried. Install a g++ that it supports, and name "
            "that in CUDAHOSTCXX.\n${_gpulab_failure}")
        return()
    endif()
endif()

# Machine code for each generation up to Hopper, because a driver older than the toolkit refuses
# its PTX. Later GPUs compile Hopper's PTX. Jetson Xavier (7.2) and Orin (8.7) run no desktop GPU's
# machine code, so their generations have PTX too.
if(NOT CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    if(CUDAToolkit_VERSION VERSION_LESS 13)
        set(CMAKE_CUDA_ARCHITECTURES 50-real 60-real 70 80 90)
    else()
        set(CMAKE_CUDA_ARCHITECTURES 75-real 80 90)
    endif()
endif()
enable_language(CUDA)
# The C++ compiler links, and must not find the older libraries of nvcc's host compiler first.
if(CMAKE_CUDA_HOST_COMPILER)
    list(FILTER CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES EXCLUDE REGEX "/gcc/|^(/usr)?/lib(64|/[^/]+-gnu)?$")
endif()

# CMake learnt of nvcc's C++20 in 3.25.2, and Debian 12 has 3.25.1.
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA_STANDARD 20)
set(CMAKE_CUDA_VISIBILITY_PRESET hidden)
set(GPULAB_NVCC_OPTIONS --expt-relaxed-constexpr -lineinfo
    -Xcompiler=-Wall,-Wextra,-Wno-missing-field-initializers)
set(GPULAB_HAS_CUDA ON)
