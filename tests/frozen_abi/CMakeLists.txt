# version_N/ holds the headers as they were released. Never edit them: what was built against them
# must load in every later release.
foreach(backend emulator cuda)
    add_library(frozen_abi_${backend} MODULE plain_lab.c)
    target_include_directories(frozen_abi_${backend} PRIVATE version_1)
    target_compile_definitions(frozen_abi_${backend} PRIVATE BACKEND="${backend}")
    target_compile_options(frozen_abi_${backend} PRIVATE -pedantic)
    set_target_properties(frozen_abi_${backend} PROPERTIES
        C_STANDARD 99 C_EXTENSIONS OFF PREFIX "" OUTPUT_NAME plain.${backend}
        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${GPULAB_TEST_DIR}/frozen_abi)
    install(TARGETS frozen_abi_${backend} DESTINATION ${GPULAB_TEST_DIR}/frozen_abi
            COMPONENT tests EXCLUDE_FROM_ALL)
endforeach()

add_library(frozen_abi_peer MODULE plain_peer.c)
target_include_directories(frozen_abi_peer PRIVATE version_1)
set_target_properties(frozen_abi_peer PROPERTIES PREFIX "" OUTPUT_NAME plain_peer
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${GPULAB_TEST_DIR}/frozen_abi)
install(TARGETS frozen_abi_peer DESTINATION ${GPULAB_TEST_DIR}/frozen_abi
        COMPONENT tests EXCLUDE_FROM_ALL)

gpulab_add_tests(frozen_abi SOURCES frozen_abi_test.cpp)
add_dependencies(frozen_abi_tests frozen_abi_emulator frozen_abi_cuda frozen_abi_peer probe_plugins)
