# CUDA programs that use the emulator's libraries. The tests also read their source and digests.
set(folder ${PROJECT_BINARY_DIR}/${GPULAB_TEST_DIR})
gpulab_ship_directory(programs ${GPULAB_TEST_DIR}/library_programs COMPONENT tests EXCLUDE_FROM_ALL)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS programs/*.h
    ${PROJECT_SOURCE_DIR}/plugins/emulator/include/* ${PROJECT_SOURCE_DIR}/plugins/emulator/libraries/*)
set(main ${PROJECT_SOURCE_DIR}/tests/emulator/programs/main.cu)

if(NOT TARGET gpulab_cublas)
    message(STATUS "The emulator's libraries are not tested, because that needs a CBLAS")
    return()
endif()

set(faulty_flags --checks all)
foreach(name legal faulty)
    set(program ${folder}/emulator_libraries_${name})
    add_custom_command(OUTPUT ${program}
        COMMAND ${CMAKE_COMMAND} -E env CXX=${CMAKE_CXX_COMPILER} $<TARGET_FILE:gpulab_emulator_cc>
                ${CMAKE_CURRENT_SOURCE_DIR}/programs/${name}.cu ${main} ${${name}_flags}
                -arch=sm_80 --no-nvcc-check -lcublas -lcurand -o ${program}
        DEPENDS programs/${name}.cu ${main} ${headers} gpulab_emulator_cc VERBATIM)
    install(PROGRAMS ${program} DESTINATION ${GPULAB_TEST_DIR} COMPONENT tests EXCLUDE_FROM_ALL)
    list(APPEND programs ${program})
endforeach()
add_custom_target(library_test_programs DEPENDS ${programs})

gpulab_add_tests(libraries SOURCES libraries_test.cpp)
add_dependencies(libraries_tests library_test_programs)

# Bfloat16 and the newer tensor-core types need compute capability 8.0.
if(TARGET CUDA::cublas AND TARGET CUDA::curand)
    set(target emulator_libraries_legal_on_gpu)
    add_executable(${target} programs/legal.cu ${main})
    target_compile_options(${target} PRIVATE -std=c++20 -O0)
    target_link_libraries(${target} PRIVATE CUDA::cublas CUDA::curand)
    set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS OFF
        CUDA_ARCHITECTURES 80-virtual RUNTIME_OUTPUT_DIRECTORY ${folder})
    install(TARGETS ${target} DESTINATION ${GPULAB_TEST_DIR} COMPONENT tests EXCLUDE_FROM_ALL)
    add_dependencies(libraries_tests ${target})
endif()
