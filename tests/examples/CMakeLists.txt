gpulab_add_tests(examples SOURCES manual_test.cpp sessions_test.cpp)

# The pages travel with the tests, each under a name made from its path.
set(pages_dir ${GPULAB_TEST_DIR}/pages)
file(GLOB pages CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
     ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md
     ${PROJECT_SOURCE_DIR}/labs/*/README.md ${PROJECT_SOURCE_DIR}/configs/experiments/*/README.md)
file(REMOVE_RECURSE ${PROJECT_BINARY_DIR}/${pages_dir})
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${pages_dir})
foreach(page IN LISTS pages)
    string(REPLACE "/" "-" name ${page})
    file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${page} ${PROJECT_BINARY_DIR}/${pages_dir}/${name} SYMBOLIC)
    install(FILES ${PROJECT_SOURCE_DIR}/${page} DESTINATION ${pages_dir} RENAME ${name}
            COMPONENT tests EXCLUDE_FROM_ALL)
endforeach()

add_test(NAME "examples: every link in the pages leads to a file and a heading"
         COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/links.py ${PROJECT_SOURCE_DIR})
