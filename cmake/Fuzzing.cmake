# libFuzzer targets for the file readers. CONTRIBUTING.md says how to run them.
option(GPULAB_FUZZ "Build the libFuzzer targets; needs Clang" OFF)

if(GPULAB_FUZZ)
    if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
        message(FATAL_ERROR "GPULAB_FUZZ needs Clang: set CXX=clang++-19 and use a new build folder.")
    endif()
    add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-fsanitize=fuzzer-no-link,address,undefined>"
                        "$<$<COMPILE_LANGUAGE:CXX>:-fno-sanitize-recover=all;-gline-tables-only>")
    add_link_options(-fsanitize=address,undefined)
endif()

# gpulab_add_fuzzer(NAME SOURCES file... [LIBRARIES target...])
# Builds fuzz/NAME_fuzzer. Without GPULAB_FUZZ the sources are only compiled, so they cannot rot.
function(gpulab_add_fuzzer name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
    set(target ${name}_fuzzer)
    if(GPULAB_FUZZ)
        add_executable(${target} ${arg_SOURCES})
        target_link_options(${target} PRIVATE -fsanitize=fuzzer)
        set_target_properties(${target} PROPERTIES
            RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/fuzz)
    else()
        add_library(${target} OBJECT ${arg_SOURCES})
    endif()
    target_link_libraries(${target} PRIVATE ${arg_LIBRARIES})
endfunction()
