# The labs of the course share one test program, which saves building one for each.
gpulab_add_tests(course SOURCES variants_test.cpp limits_test.cpp matmul_test.cpp streams_test.cpp
                 sweep_test.cpp one_thread_test.cpp ../student/workspace.cpp LIBRARIES matmul_lab)
add_subdirectory(hard_products)
add_dependencies(course_tests hard_products_plugins)

foreach(lab vector_add reduction scan histogram transpose convolution matmul streams)
    gpulab_ship_directory(${PROJECT_SOURCE_DIR}/labs/${lab}/variants ${GPULAB_TEST_DIR}/variants/${lab}
                          COMPONENT tests EXCLUDE_FROM_ALL)
endforeach()
