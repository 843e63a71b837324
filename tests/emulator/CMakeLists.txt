# CUDA programs, built as a student's would be. The tests also read their source, for line numbers.
set(folder ${PROJECT_BINARY_DIR}/${GPULAB_TEST_DIR})
gpulab_ship_directory(programs ${GPULAB_TEST_DIR}/emulator_programs COMPONENT tests EXCLUDE_FROM_ALL)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/plugins/emulator/include/*.h programs/*.h)
file(GLOB legal CONFIGURE_DEPENDS programs/legal_*.cu)
set(faulty ${CMAKE_CURRENT_SOURCE_DIR}/programs/faulty.cu)

foreach(name legal faulty)
    set(program ${folder}/emulator_${name})
    add_custom_command(OUTPUT ${program}
        COMMAND ${CMAKE_COMMAND} -E env CXX=${CMAKE_CXX_COMPILER} $<TARGET_FILE:gpulab_emulator_cc>
                ${${name}} ${CMAKE_CURRENT_SOURCE_DIR}/programs/main.cu -rdc=true -o ${program}
        DEPENDS ${${name}} programs/main.cu ${headers} gpulab_emulator_cc VERBATIM)
    install(PROGRAMS ${program} DESTINATION ${GPULAB_TEST_DIR} COMPONENT tests EXCLUDE_FROM_ALL)
    list(APPEND programs ${program})
endforeach()
add_custom_target(emulator_test_programs DEPENDS ${programs})
add_dependencies(emulator_test_programs gpulab_emulator)

add_library(emulator_backend_kernels OBJECT)
_gpulab_add_emulator_source(emulator_backend_kernels backend_kernels.cu)
target_link_libraries(emulator_backend_kernels PUBLIC gpulab::emulator)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
gpulab_add_tests(emulator SOURCES ${sources}
                 LIBRARIES emulator_backend_kernels gpulab_backend ${CMAKE_DL_LIBS})
add_dependencies(emulator_tests emulator_test_programs)

add_test(NAME "emulator: its folders form no cycle"
         COMMAND ${CMAKE_COMMAND} -DCODE=${PROJECT_SOURCE_DIR}/plugins/emulator -DPAGE=${PROJECT_SOURCE_DIR}/docs/emulator.md
                 -P ${PROJECT_SOURCE_DIR}/tests/layers.cmake)

# What the emulator must accept is what a GPU accepts.
if(GPULAB_HAS_CUDA)
    add_executable(emulator_legal_on_gpu ${legal} programs/main.cu)
    target_compile_options(emulator_legal_on_gpu PRIVATE -std=c++20)
    # The programs are written as students write, so clang-tidy is kept from them.
    set_target_properties(emulator_legal_on_gpu PROPERTIES EXPORT_COMPILE_COMMANDS OFF
        CUDA_SEPARABLE_COMPILATION ON CUDA_ARCHITECTURES "75-virtual;90-real" RUNTIME_OUTPUT_DIRECTORY ${folder})
    install(TARGETS emulator_legal_on_gpu DESTINATION ${GPULAB_TEST_DIR} COMPONENT tests EXCLUDE_FROM_ALL)
    add_dependencies(emulator_tests emulator_legal_on_gpu)
endif()
