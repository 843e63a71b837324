# The first five labs of the course share one test program, which saves building four more.
gpulab_add_tests(course SOURCES variants_test.cpp limits_test.cpp ../student/desk.cpp)

foreach(lab vector_add reduction scan histogram transpose)
    gpulab_ship_directory(${PROJECT_SOURCE_DIR}/labs/${lab}/variants ${GPULAB_TEST_DIR}/variants/${lab}
                          COMPONENT tests EXCLUDE_FROM_ALL)
endforeach()
