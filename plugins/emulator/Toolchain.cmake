# Finds the compiler and the libraries that the emulator is pinned to, and puts their headers into the
# tree. With the same versions, every machine makes the same PTX, and so gives the same counts and marks.
set(GPULAB_CLANG "" CACHE PATH "The prefix of Clang 22 and LLVM 22, with their headers and static libraries")
set(GPULAB_CCCL "" CACHE PATH "The folder with cub/ and thrust/ of CCCL 3.0")

# Unpacks packages of conda-forge into `folder`, unless it is there. Each argument is NAME=SHA256.
function(_gpulab_unpack_conda folder)
    if(EXISTS ${folder})
        return()
    endif()
    set(scratch ${folder}.partial)
    foreach(package IN LISTS ARGN)
        string(REPLACE = ";" package ${package})
        list(POP_FRONT package name hash)
        message(STATUS "gpulab: downloading ${name} from conda-forge")
        file(DOWNLOAD https://conda.anaconda.org/conda-forge/linux-64/${name}.conda ${scratch}/package.zip
             TLS_VERIFY ON STATUS status)
        file(SHA256 ${scratch}/package.zip found)
        if(NOT found STREQUAL hash)
            message(FATAL_ERROR "gpulab could not download ${name} (${status}). With no network, set "
                                "GPULAB_CLANG and GPULAB_CCCL: see docs/installing.md.")
        endif()
        file(ARCHIVE_EXTRACT INPUT ${scratch}/package.zip DESTINATION ${scratch})
        file(ARCHIVE_EXTRACT INPUT ${scratch}/pkg-${name}.tar.zst DESTINATION ${scratch}/files)
        file(ARCHIVE_EXTRACT INPUT ${scratch}/info-${name}.tar.zst DESTINATION ${scratch}/files)
    endforeach()
    file(RENAME ${scratch}/files ${folder})
    file(REMOVE_RECURSE ${scratch})
endfunction()

# It has only headers, which serve every processor.
set(cccl ${GPULAB_CCCL})
if(NOT cccl)
    _gpulab_unpack_conda(${PROJECT_BINARY_DIR}/cccl
        cccl-3.0.1-hd4ab2ea_0=6fad74f2caeb9224d57349e50118baf4d8e8d00d6837a3767a8c00571f17b7b0)
    set(cccl ${PROJECT_BINARY_DIR}/cccl/include)
    install(DIRECTORY ${PROJECT_BINARY_DIR}/cccl/info/licenses/ DESTINATION ${GPULAB_SHARE_DIR}/licenses/cccl)
endif()
gpulab_ship_directory(${cccl} include/gpulab-emulator/cccl)

# conda-forge's build runs on older systems than Debian's, so a wheel with it suits more machines.
set(clang ${GPULAB_CLANG})
if(NOT clang AND CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
    set(clang ${PROJECT_BINARY_DIR}/clang)
    _gpulab_unpack_conda(${clang}
        llvmdev-22.1.0-h3b15d91_0=514787ea82331032c025b7c225c130158772a507f4fde6310a48c138d5789044
        clang-22-22.1.0-default_h99862b1_0=a24a4eb8522693fbfc6c6b9ab1914314437ca0858b8ac6909275b47be3e93e39
        clangdev-22.1.0-default_h99862b1_0=2885ec5edf733236cd77e49325abaf65109dc9e88eba7044d7e1f900a1e8ecf9
        llvm-openmp-23.1.3-h7148c6a_1=250d9e8413c3e45a97626e03125fcce2c172b41bcb8e6226717c467d6e9327c9)
    # It is a link to a file outside the folder that is installed.
    set(link ${clang}/lib/clang/22/include/omp.h)
    if(IS_SYMLINK ${link})
        file(RENAME ${clang}/include/omp.h ${link})
    endif()
elseif(NOT clang)
    find_path(GPULAB_CLANG_FOUND lib/clang/22/include/stddef.h NO_DEFAULT_PATH
              PATHS ${PROJECT_SOURCE_DIR}/build-clang/usr/lib/llvm-22 $ENV{CONDA_PREFIX} /usr/lib/llvm-22)
    set(clang ${GPULAB_CLANG_FOUND})
endif()
if(NOT EXISTS ${clang}/lib/libclangSema.a)
    message(FATAL_ERROR "gpulab needs the static libraries of Clang 22: see docs/installing.md.")
endif()
gpulab_ship_directory(${clang}/lib/clang/22/include include/gpulab-emulator/clang/include)
find_file(GPULAB_CLANG_LICENSE NAMES LICENSE.TXT copyright NO_DEFAULT_PATH
          PATHS ${clang}/info/licenses/openmp ${clang}/../../share/doc/libclang-22-dev)
if(GPULAB_CLANG_LICENSE)
    install(FILES ${GPULAB_CLANG_LICENSE} DESTINATION ${GPULAB_SHARE_DIR}/licenses/llvm)
endif()

# A program that uses OpenMP is linked with this. Debian's calls itself by the longer name.
file(REAL_PATH ${clang}/lib/libomp.so openmp)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${GPULAB_LIB_DIR})
foreach(name libomp.so libomp.so.5)
    file(CREATE_LINK ${openmp} ${PROJECT_BINARY_DIR}/${GPULAB_LIB_DIR}/${name} SYMBOLIC)
    install(FILES ${openmp} DESTINATION ${GPULAB_LIB_DIR} RENAME ${name})
endforeach()

# Linked statically, they take a third of the room, and need nothing else of the machine.
find_package(ZLIB REQUIRED)
find_library(GPULAB_ZSTD_LIBRARY zstd REQUIRED)
set(parts APINotes AST ASTMatchers Analysis AnalysisLifetimeSafety Basic CodeGen Driver Edit Frontend Lex Options
    Parse Sema Serialization Support)
list(TRANSFORM parts REPLACE ".+" "${clang}/lib/libclang\\0.a")
file(GLOB llvm_parts ${clang}/lib/libLLVM*.a ${clang}/lib/libPolly*.a)
add_library(gpulab_clang INTERFACE)
target_include_directories(gpulab_clang SYSTEM INTERFACE ${clang}/include)
target_link_libraries(gpulab_clang INTERFACE "$<LINK_GROUP:RESCAN,${parts};${llvm_parts}>" ZLIB::ZLIB ${GPULAB_ZSTD_LIBRARY})
# A newer assembler made them, and GNU ld 2.40 would shorten some of its pushes into calls.
target_link_options(gpulab_clang INTERFACE LINKER:--gc-sections,--strip-all,--no-relax)
