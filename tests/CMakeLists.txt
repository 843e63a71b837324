find_package(doctest REQUIRED GLOBAL)
find_package(nlohmann_json 3.10 REQUIRED GLOBAL)
find_package(primesieve QUIET) # without it there is no sieve lab

# The tests' own kernels are built once, as PTX for the oldest GPU.
if(GPULAB_HAS_CUDA)
    list(GET CMAKE_CUDA_ARCHITECTURES 0 oldest)
    string(REPLACE -real -virtual CMAKE_CUDA_ARCHITECTURES ${oldest})
endif()

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(gpulab_test_support STATIC ${support_sources})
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

install(FILES installed_tests.cmake DESTINATION ${GPULAB_TEST_DIR} RENAME CTestTestfile.cmake
        COMPONENT tests EXCLUDE_FROM_ALL)

gpulab_add_subdirectories(.)
