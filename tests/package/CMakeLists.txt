# The wheel and the notebook magics. A wheel cannot hold a sanitized build, or conda's C++ library.
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize" OR DEFINED ENV{CONDA_PREFIX} OR CMAKE_CROSSCOMPILING)
    return()
endif()

set(dist ${CMAKE_CURRENT_BINARY_DIR}/dist)
set(jupyter ${CMAKE_CURRENT_BINARY_DIR}/jupyter)

# gpulab_add_package_test(NAME COMMAND word... PROPERTIES property...)
function(gpulab_add_package_test name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "COMMAND;PROPERTIES")
    add_test(NAME "package: ${name}" COMMAND ${arg_COMMAND}
             WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties("package: ${name}" PROPERTIES TIMEOUT 900 ${arg_PROPERTIES} ENVIRONMENT
        "GPULAB_TEST_DIST=${dist};GPULAB_TEST_BUILD=${PROJECT_BINARY_DIR};PYTHONDONTWRITEBYTECODE=1")
endfunction()

gpulab_add_package_test("scripts/package writes a wheel"
    COMMAND ${PROJECT_SOURCE_DIR}/scripts/package --from ${PROJECT_BINARY_DIR} --out ${dist}
    PROPERTIES FIXTURES_SETUP wheel)
gpulab_add_package_test("Jupyter is installed"
    COMMAND ${PROJECT_SOURCE_DIR}/scripts/venv ${jupyter} requirements.txt
    PROPERTIES FIXTURES_SETUP jupyter)

gpulab_add_package_test("the wheel works alone"
    COMMAND python3 -m unittest --verbose wheel_test PROPERTIES FIXTURES_REQUIRED wheel)
gpulab_add_package_test("notebooks run in a Jupyter kernel"
    COMMAND ${jupyter}/bin/python -m unittest --verbose notebook_test)
set_property(TEST "package: notebooks run in a Jupyter kernel" PROPERTY FIXTURES_REQUIRED wheel jupyter)
gpulab_add_package_test("a clone can be installed"
    COMMAND python3 -m unittest --verbose source_test)
