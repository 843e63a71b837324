find_package(Boost 1.74 REQUIRED CONFIG)
find_package(fmt 8 REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)
find_package(Threads REQUIRED)
find_library(GPULAB_LIBDW_LIBRARY dw REQUIRED)
find_library(GPULAB_LIBELF_LIBRARY elf REQUIRED)
find_path(GPULAB_LIBDW_INCLUDE_DIR elfutils/libdw.h REQUIRED)

include(Toolchain.cmake)

file(GLOB ptx_sources CONFIGURE_DEPENDS ptx/*.cpp)
add_library(gpulab_ptx STATIC ${ptx_sources})
set_target_properties(gpulab_ptx PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_link_libraries(gpulab_ptx PRIVATE Boost::headers)
gpulab_compile_by_folder(gpulab_ptx)
gpulab_optimize_lightly(gpulab_ptx)

# What runs for each instruction is optimised in full. It comes first in the library, so that the
# linker takes its copy of a template.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS engine/*.cpp checks/*.cpp performance/*.cpp)
add_library(gpulab_engine OBJECT ${sources} listeners.cpp)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS runtime/*.cpp debugger/*.cpp)
add_library(gpulab_emulator SHARED $<TARGET_OBJECTS:gpulab_engine> ${sources})
add_library(gpulab::emulator ALIAS gpulab_emulator)
set_target_properties(gpulab_emulator PROPERTIES
    EXPORT_NAME emulator
    INSTALL_RPATH $ORIGIN
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${GPULAB_LIB_DIR})
install(TARGETS gpulab_emulator EXPORT gpulab DESTINATION ${GPULAB_LIB_DIR})

foreach(target gpulab_engine gpulab_emulator)
    set_target_properties(${target} PROPERTIES VISIBILITY_INLINES_HIDDEN ON)
    target_link_libraries(${target}
        PRIVATE gpulab_ptx gpulab_backend gpulab_support Boost::headers fmt::fmt nlohmann_json::nlohmann_json Threads::Threads
                ${GPULAB_LIBDW_LIBRARY} ${GPULAB_LIBELF_LIBRARY} ${CMAKE_DL_LIBS})
    target_include_directories(${target} SYSTEM PRIVATE ${GPULAB_LIBDW_INCLUDE_DIR})
    # A register holds any type. The other flags let loops over lanes be vectorised, and change no result.
    target_compile_options(${target} PRIVATE -fno-strict-aliasing -ffp-contract=off -fno-math-errno -fno-trapping-math
        -ftree-vectorize "$<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=dynamic;-fpeel-loops>")
    if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
        target_compile_options(${target} PRIVATE -mpopcnt -mprefer-vector-width=512)
    endif()
endforeach()
target_include_directories(gpulab_engine PRIVATE include)
gpulab_compile_by_folder(gpulab_engine checks,performance,emulator)
gpulab_compile_by_folder(gpulab_emulator runtime,api,debugger)
gpulab_optimize_lightly(gpulab_emulator)
target_precompile_headers(gpulab_engine PRIVATE
    ${GPULAB_COMMON_HEADERS} <condition_variable> <deque> <queue> <random> <fmt/format.h>)
target_precompile_headers(gpulab_emulator REUSE_FROM gpulab_engine)
target_link_options(gpulab_emulator PRIVATE LINKER:--exclude-libs,ALL,-z,nodelete,-Bsymbolic-functions)

target_include_directories(gpulab_emulator PUBLIC
    $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
    $<INSTALL_INTERFACE:include/gpulab-emulator>)
target_compile_features(gpulab_emulator PUBLIC cxx_std_20)
target_compile_definitions(gpulab_emulator INTERFACE GPULAB_EMULATOR)
gpulab_ship_entries(include include/gpulab-emulator)

file(GLOB_RECURSE cc_sources CONFIGURE_DEPENDS compiler/*.cpp)
add_executable(gpulab_emulator_cc ${cc_sources})
target_include_directories(gpulab_emulator_cc PRIVATE include)
target_link_libraries(gpulab_emulator_cc PRIVATE gpulab_support gpulab_clang fmt::fmt Threads::Threads)
# It spends its time in Clang's libraries, whose inline functions do not mix with the sanitizers.
target_compile_options(gpulab_emulator_cc PRIVATE -O0 -U_FORTIFY_SOURCE -fno-sanitize=all)
target_link_options(gpulab_emulator_cc PRIVATE -fno-sanitize=all)
if(CMAKE_CXX_FLAGS MATCHES -fsanitize=address)
    target_compile_definitions(gpulab_emulator_cc PRIVATE GPULAB_IS_SANITIZED)
endif()
gpulab_compile_by_folder(gpulab_emulator_cc passes,compiler)
set_target_properties(gpulab_emulator_cc PROPERTIES
    OUTPUT_NAME gpulab-emulator-cc
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${GPULAB_LIB_DIR})
install(TARGETS gpulab_emulator_cc DESTINATION ${GPULAB_LIB_DIR})

# The headers that every lab's variants start with, precompiled with the flags that those get.
set(headers ${CMAKE_CURRENT_BINARY_DIR}/kernel_headers.cu)
file(CONFIGURE OUTPUT ${headers} CONTENT "#include <gpulab/kernel.h>\n")
add_library(gpulab_kernel_headers OBJECT)
target_link_libraries(gpulab_kernel_headers PRIVATE gpulab::abi gpulab::emulator)
target_compile_options(gpulab_kernel_headers PRIVATE --precompile)
_gpulab_add_emulator_source(gpulab_kernel_headers ${headers})
# A lab's sources would wait for no object file, but they wait for this.
add_custom_target(gpulab_precompile DEPENDS $<TARGET_OBJECTS:gpulab_kernel_headers> gpulab_kernel_headers)

add_subdirectory(libraries)
add_subdirectory(toolkit)
