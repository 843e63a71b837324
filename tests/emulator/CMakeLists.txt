# The tests also read the programs' source, for line numbers.
gpulab_ship_directory(programs ${GPULAB_TEST_DIR}/emulator_programs COMPONENT tests EXCLUDE_FROM_ALL)

add_library(emulator_backend_kernels OBJECT)
_gpulab_add_emulator_source(emulator_backend_kernels backend_kernels.cu)
target_link_libraries(emulator_backend_kernels PUBLIC gpulab::emulator)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
gpulab_add_tests(emulator SOURCES ${sources}
                 LIBRARIES emulator_backend_kernels gpulab_backend ${CMAKE_DL_LIBS})
file(GLOB legal CONFIGURE_DEPENDS programs/legal_*.cu)
gpulab_add_examples(emulator legal SOURCES ${legal} FLAGS -rdc=true GPU_ARCHITECTURES 75-virtual 90-real)
gpulab_add_examples(emulator faulty SOURCES programs/faulty.cu FLAGS -rdc=true)

add_test(NAME "emulator: its folders form no cycle"
         COMMAND ${CMAKE_COMMAND} -DCODE=${PROJECT_SOURCE_DIR}/plugins/emulator -DPAGE=${PROJECT_SOURCE_DIR}/docs/architecture.md
                 -P ${PROJECT_SOURCE_DIR}/tests/layers.cmake)
