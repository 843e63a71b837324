find_package(Boost 1.74 REQUIRED CONFIG)
find_package(fmt 8 REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)
find_package(Threads REQUIRED)
find_library(GPULAB_LIBDW_LIBRARY dw REQUIRED)
find_library(GPULAB_LIBELF_LIBRARY elf REQUIRED)
find_path(GPULAB_LIBDW_INCLUDE_DIR elfutils/libdw.h REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS runtime/*.cpp watch/*.cpp)
list(FILTER sources EXCLUDE REGEX "/shared_memory\\.cpp$")
add_library(gpulab_emulator SHARED ${sources})
add_library(gpulab_emulator_shared_memory SHARED runtime/shared_memory.cpp)
foreach(name emulator emulator_shared_memory)
    add_library(gpulab::${name} ALIAS gpulab_${name})
    set_target_properties(gpulab_${name} PROPERTIES
        EXPORT_NAME ${name}
        VISIBILITY_INLINES_HIDDEN ON
        INSTALL_RPATH $ORIGIN
        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${GPULAB_LIB_DIR})
    install(TARGETS gpulab_${name} EXPORT gpulab DESTINATION ${GPULAB_LIB_DIR})
endforeach()

target_link_libraries(gpulab_emulator
    PUBLIC gpulab_emulator_shared_memory
    PRIVATE gpulab_backend gpulab_support fmt::fmt nlohmann_json::nlohmann_json Threads::Threads
            ${GPULAB_LIBDW_LIBRARY} ${GPULAB_LIBELF_LIBRARY} ${CMAKE_DL_LIBS})
target_include_directories(gpulab_emulator SYSTEM PRIVATE ${GPULAB_LIBDW_INCLUDE_DIR})
# Every load and store of a watched kernel reads thread-local state, which this makes one instruction.
target_compile_options(gpulab_emulator PRIVATE -ftls-model=initial-exec)
target_link_options(gpulab_emulator PRIVATE LINKER:--exclude-libs,ALL,-z,nodelete,-Bsymbolic-functions)
gpulab_compile_by_folder(gpulab_emulator runtime,api)
target_precompile_headers(gpulab_emulator PRIVATE
    ${GPULAB_COMMON_HEADERS} <condition_variable> <deque> <queue> <random> <fmt/format.h>)

target_include_directories(gpulab_emulator PUBLIC
    $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
    $<INSTALL_INTERFACE:include/gpulab-emulator>)
target_compile_features(gpulab_emulator PUBLIC cxx_std_20)
target_compile_definitions(gpulab_emulator INTERFACE GPULAB_EMULATOR)
gpulab_ship_entries(include include/gpulab-emulator)

file(GLOB cc_sources CONFIGURE_DEPENDS cc/*.cpp)
add_executable(gpulab_emulator_cc ${cc_sources})
target_include_directories(gpulab_emulator_cc PRIVATE include)
target_link_libraries(gpulab_emulator_cc PRIVATE gpulab_support Boost::headers fmt::fmt Threads::Threads)
target_compile_options(gpulab_emulator_cc PRIVATE $<$<CONFIG:Release>:-O1>)
gpulab_compile_by_folder(gpulab_emulator_cc)
set_target_properties(gpulab_emulator_cc PROPERTIES
    OUTPUT_NAME gpulab-emulator-cc
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${GPULAB_LIB_DIR})
install(TARGETS gpulab_emulator_cc DESTINATION ${GPULAB_LIB_DIR})

add_subdirectory(libraries)
