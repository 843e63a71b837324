file(GLOB sources CONFIGURE_DEPENDS *.cpp)
gpulab_add_tests(session SOURCES ${sources} LIBRARIES gpulab_core)
add_dependencies(session_tests gpulab pipeline_emulator)
if(primesieve_FOUND)
    add_dependencies(session_tests sieve_emulator)
endif()

set(validator ${PROJECT_BINARY_DIR}/validator)
add_test(NAME "schemas: the validator installs"
         COMMAND ${PROJECT_SOURCE_DIR}/scripts/venv ${validator} ${CMAKE_CURRENT_SOURCE_DIR}/requirements.txt)
add_test(NAME "schemas: every example passes, and mistakes fail"
         COMMAND ${validator}/bin/python ${CMAKE_CURRENT_SOURCE_DIR}/schemas_test.py ${PROJECT_BINARY_DIR} ${PROJECT_SOURCE_DIR})
set_tests_properties("schemas: the validator installs" PROPERTIES FIXTURES_SETUP validator)
set_tests_properties("schemas: every example passes, and mistakes fail" PROPERTIES FIXTURES_REQUIRED validator)
