# A shared library below the test programs' folder, far from the real plugins.
function(add_test_module target file)
    cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "SOURCES;DEFINITIONS")
    cmake_path(GET file PARENT_PATH folder)
    cmake_path(GET file STEM LAST_ONLY name)
    add_library(${target} MODULE ${arg_SOURCES})
    target_compile_definitions(${target} PRIVATE ${arg_DEFINITIONS})
    target_link_libraries(${target} PRIVATE gpulab_backend)
    set(destination ${GPULAB_TEST_DIR}/host/${folder})
    set_target_properties(${target} PROPERTIES PREFIX "" OUTPUT_NAME ${name}
        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${destination})
    install(TARGETS ${target} DESTINATION ${destination} COMPONENT tests EXCLUDE_FROM_ALL)
    add_dependencies(host_tests ${target})
endfunction()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
gpulab_add_tests(host SOURCES ${sources} LIBRARIES gpulab_core)
add_dependencies(host_tests gpulab pipeline_emulator)
if(primesieve_FOUND)
    add_dependencies(host_tests sieve_emulator)
endif()
gpulab_ship_directory(fixtures ${GPULAB_TEST_DIR}/host/fixtures COMPONENT tests EXCLUDE_FROM_ALL)

add_test_module(faulty_emulator faulty/faulty.emulator.so
                SOURCES plugins/faulty.cpp DEFINITIONS BACKEND="emulator")
if(GPULAB_HAS_CUDA)
    add_test_module(faulty_cuda faulty/faulty.cuda.so
                    SOURCES plugins/faulty.cpp plugins/stray_write.cu
                    DEFINITIONS BACKEND="cuda" HAS_KERNELS)
endif()

add_test_module(stand_in_backend stand_in/libgpulab_cuda.so SOURCES plugins/stand_in_backend.cpp)
add_test_module(stand_in_plugin stand_in/faulty.cuda.so
                SOURCES plugins/faulty.cpp DEFINITIONS BACKEND="cuda")

foreach(fault IN ITEMS missing_symbol other_abi no_entry crashes hangs babbles)
    add_test_module(broken_${fault} broken/${fault}.emulator.so
                    SOURCES plugins/broken.c DEFINITIONS FAULT_${fault})
endforeach()

add_test(NAME "host: the folders of core form no cycle"
         COMMAND ${CMAKE_COMMAND} -DCODE=${PROJECT_SOURCE_DIR}/core -DPAGE=${PROJECT_SOURCE_DIR}/docs/architecture.md
                 -DPREFIX=core/ -P ${PROJECT_SOURCE_DIR}/tests/layers.cmake)
