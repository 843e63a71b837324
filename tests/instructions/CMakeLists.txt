# The same program runs each form of each PTX instruction on the engine and on a GPU.
set(folder ${PROJECT_BINARY_DIR}/${GPULAB_TEST_DIR})
gpulab_ship_directory(forms ${GPULAB_TEST_DIR}/instruction_forms COMPONENT tests EXCLUDE_FROM_ALL)
gpulab_add_tests(instructions SOURCES instructions_test.cpp)

function(add_runner target library)
    add_executable(${target} run_forms.cpp)
    target_link_libraries(${target} PRIVATE ${library})
    set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${folder}
        INSTALL_RPATH "$ORIGIN/../../../${GPULAB_LIB_DIR}")
    install(TARGETS ${target} DESTINATION ${GPULAB_TEST_DIR} COMPONENT tests EXCLUDE_FROM_ALL)
    add_dependencies(instructions_tests ${target})
endfunction()

add_runner(run_forms gpulab::emulator)
if(GPULAB_HAS_CUDA AND CUDAToolkit_VERSION VERSION_GREATER_EQUAL 12.8)
    add_runner(run_forms_on_gpu CUDA::cudart_static)
endif()
