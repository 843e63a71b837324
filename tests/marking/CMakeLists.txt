file(GLOB sources CONFIGURE_DEPENDS *.cpp)
gpulab_add_tests(marking SOURCES ${sources} ../student/desk.cpp LIBRARIES gpulab_core)
add_dependencies(marking_tests gpulab vector_add_plugins outlinks_plugins transpose_plugins)
