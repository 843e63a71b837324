file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
gpulab_add_tests(student SOURCES ${sources})
gpulab_ship_directory(fixtures ${GPULAB_TEST_DIR}/student_fixtures COMPONENT tests EXCLUDE_FROM_ALL)

# Each lab's right solutions, as solutions/LAB/EXERCISE.cu beside the test programs.
file(GLOB folders CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/labs/*/tests/solutions)
foreach(folder IN LISTS folders)
    cmake_path(GET folder PARENT_PATH lab)
    cmake_path(GET lab PARENT_PATH lab)
    cmake_path(GET lab FILENAME lab)
    gpulab_ship_directory(${folder} ${GPULAB_TEST_DIR}/solutions/${lab}
                          COMPONENT tests EXCLUDE_FROM_ALL)
endforeach()
add_dependencies(student_tests probe_plugins)
