file(GLOB sources CONFIGURE_DEPENDS *.cpp)
gpulab_add_tests(marking SOURCES ${sources} LIBRARIES gpulab_core)
add_dependencies(marking_tests gpulab gpulab_module vector_add_plugins outlinks_plugins transpose_plugins
                 reduction_plugins)
gpulab_ship_directory(fixtures ${GPULAB_TEST_DIR}/marking_fixtures COMPONENT tests EXCLUDE_FROM_ALL)

add_executable(without_landlock programs/without_landlock.cpp)
target_include_directories(without_landlock SYSTEM PRIVATE ${GPULAB_SECCOMP_INCLUDE_DIR})
target_link_libraries(without_landlock PRIVATE ${GPULAB_SECCOMP_LIBRARY})
set_target_properties(without_landlock PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${GPULAB_TEST_DIR})
install(TARGETS without_landlock DESTINATION ${GPULAB_TEST_DIR} COMPONENT tests EXCLUDE_FROM_ALL)
add_dependencies(marking_tests without_landlock probe_plugins)
