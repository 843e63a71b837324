# What holds for all the labs. Each lab has its own tests too.
gpulab_add_tests(course SOURCES variants_test.cpp sweep_test.cpp)

# For support/solutions.h.
file(GLOB folders CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/labs/*/variants)
foreach(folder IN LISTS folders)
    cmake_path(GET folder PARENT_PATH lab)
    cmake_path(GET lab FILENAME lab)
    gpulab_ship_directory(${folder} ${GPULAB_TEST_DIR}/variants/${lab} COMPONENT tests EXCLUDE_FROM_ALL)
endforeach()
