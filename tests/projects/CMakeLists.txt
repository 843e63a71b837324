find_package(yaml-cpp REQUIRED)
gpulab_add_tests(projects SOURCES projects_test.cpp recipes_test.cpp 
                 LIBRARIES $<IF:$<TARGET_EXISTS:yaml-cpp::yaml-cpp>,yaml-cpp::yaml-cpp,yaml-cpp>)
add_dependencies(projects_tests gpulab gpulab_toolkit)
gpulab_ship_directory(sample ${GPULAB_TEST_DIR}/sample_project COMPONENT tests EXCLUDE_FROM_ALL)
