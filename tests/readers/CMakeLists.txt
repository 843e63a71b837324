file(GLOB sources CONFIGURE_DEPENDS *.cpp)
gpulab_add_tests(readers SOURCES ${sources} LIBRARIES gpulab::data ZLIB::ZLIB)
