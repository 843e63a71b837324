find_package(doctest REQUIRED GLOBAL)
find_package(nlohmann_json 3.10 REQUIRED GLOBAL)
find_package(primesieve QUIET) # without it there is no sieve lab

# The tests' own kernels are built once, as PTX for the oldest GPU.
if(GPULAB_HAS_CUDA)
    list(GET CMAKE_CUDA_ARCHITECTURES 0 oldest)
    string(REPLACE -real -virtual CMAKE_CUDA_ARCHITECTURES ${oldest})
endif()

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(gpulab_test_support STATIC ${support_sources} student/workspace.cpp)
target_include_directories(gpulab_test_support PUBLIC .)
target_link_libraries(gpulab_test_support
    PUBLIC gpulab_support doctest::doctest nlohmann_json::nlohmann_json)
# Tests spend their time in the program, so optimising them only slows the build.
target_compile_options(gpulab_test_support PUBLIC $<$<COMPILE_LANGUAGE:CXX>:-O0 -U_FORTIFY_SOURCE>)
target_compile_definitions(gpulab_test_support PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
target_precompile_headers(gpulab_test_support PRIVATE
    ${GPULAB_COMMON_HEADERS} <doctest/doctest.h> <nlohmann/json.hpp>)
set_source_files_properties(support/main.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)

# gpulab_add_tests(NAME SOURCES file... [LIBRARIES target...])
# Builds NAME_tests. Each TEST_CASE becomes a CTest test; those in the suite "gpu" get that label.
function(gpulab_add_tests name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
    set(target ${name}_tests)
    add_executable(${target} ${arg_SOURCES})
    target_link_libraries(${target} PRIVATE gpulab_test_support ${arg_LIBRARIES})
    gpulab_compile_by_folder(${target})
    target_precompile_headers(${target} REUSE_FROM gpulab_test_support)
    # The precompiled header needs its own -fPIC, where a program would get -fPIE.
    target_compile_options(${target} PRIVATE -fPIC)
    set_target_properties(${target} PROPERTIES
        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${GPULAB_TEST_DIR}
        INSTALL_RPATH "$ORIGIN/../../../${GPULAB_LIB_DIR}")
    install(TARGETS ${target} DESTINATION ${GPULAB_TEST_DIR} COMPONENT tests EXCLUDE_FROM_ALL)
    # Here, because it sets a variable that a caller in labs/ would not see.
    include(${doctest_DIR}/doctest.cmake)
    set(common SKIP_RETURN_CODE 77 TIMEOUT 900)
    # The first word of TEST_SPEC is taken as a pattern of test names.
    doctest_discover_tests(${target} TEST_PREFIX "${name}: " TEST_SPEC * --test-suite-exclude=gpu
                           PROPERTIES ${common})
    doctest_discover_tests(${target} TEST_PREFIX "${name} (gpu): " TEST_SPEC * --test-suite=gpu
                           PROPERTIES ${common} LABELS gpu RESOURCE_LOCK gpu)
endfunction()

# gpulab_add_examples(TESTS NAME SOURCES file... [FLAGS flag...] [GPU_ARCHITECTURES architecture...]
#                     [GPU_LIBRARIES target...])
# Builds the program emulator_NAME for the emulator, as a student would. With GPU_ARCHITECTURES, nvcc
# builds emulator_NAME_on_gpu too, because the emulator must accept what a GPU accepts.
function(gpulab_add_examples tests name)
    cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "SOURCES;FLAGS;GPU_ARCHITECTURES;GPU_LIBRARIES")
    set(folder ${PROJECT_BINARY_DIR}/${GPULAB_TEST_DIR})
    set(program emulator_${name})
    list(TRANSFORM arg_SOURCES PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/ REGEX "^[^/]")
    list(APPEND arg_SOURCES ${PROJECT_SOURCE_DIR}/tests/emulator/programs/main.cu)
    file(GLOB_RECURSE headers CONFIGURE_DEPENDS programs/*.h ${PROJECT_SOURCE_DIR}/tests/emulator/programs/*.h
        ${PROJECT_SOURCE_DIR}/plugins/emulator/include/* ${PROJECT_SOURCE_DIR}/plugins/emulator/libraries/*.h)
    add_custom_command(OUTPUT ${folder}/${program}
        COMMAND ${CMAKE_COMMAND} -E env CXX=${CMAKE_CXX_COMPILER} $<TARGET_FILE:gpulab_emulator_cc>
                ${arg_SOURCES} ${arg_FLAGS} -o ${folder}/${program}
        DEPENDS ${arg_SOURCES} ${headers} gpulab_emulator_cc VERBATIM)
    add_custom_target(${program}_program DEPENDS ${folder}/${program})
    add_dependencies(${program}_program gpulab_emulator)
    add_dependencies(${tests}_tests ${program}_program)
    install(PROGRAMS ${folder}/${program} DESTINATION ${GPULAB_TEST_DIR} COMPONENT tests EXCLUDE_FROM_ALL)

    foreach(library IN LISTS arg_GPU_LIBRARIES)
        if(NOT TARGET ${library})
            return()
        endif()
    endforeach()
    if(GPULAB_HAS_CUDA AND arg_GPU_ARCHITECTURES)
        add_executable(${program}_on_gpu ${arg_SOURCES})
        target_compile_options(${program}_on_gpu PRIVATE -std=c++20 -O0)
        target_link_libraries(${program}_on_gpu PRIVATE ${arg_GPU_LIBRARIES})
        # The programs are written as students write, so clang-tidy is kept from them.
        set_target_properties(${program}_on_gpu PROPERTIES EXPORT_COMPILE_COMMANDS OFF
            CUDA_ARCHITECTURES "${arg_GPU_ARCHITECTURES}" RUNTIME_OUTPUT_DIRECTORY ${folder})
        if(-rdc=true IN_LIST arg_FLAGS)
            set_target_properties(${program}_on_gpu PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
        endif()
        install(TARGETS ${program}_on_gpu DESTINATION ${GPULAB_TEST_DIR} COMPONENT tests EXCLUDE_FROM_ALL)
        add_dependencies(${tests}_tests ${program}_on_gpu)
    endif()
endfunction()

install(FILES installed_tests.cmake DESTINATION ${GPULAB_TEST_DIR} RENAME CTestTestfile.cmake
        COMPONENT tests EXCLUDE_FROM_ALL)

gpulab_add_subdirectories(.)
