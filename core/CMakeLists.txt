find_package(Boost 1.74 REQUIRED CONFIG COMPONENTS program_options)
find_package(fmt REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)
find_package(pugixml REQUIRED)
find_package(simdjson REQUIRED)
find_package(yaml-cpp 0.7 REQUIRED)
find_package(Threads REQUIRED)
find_library(GPULAB_EDIT_LIBRARY edit REQUIRED)
find_library(GPULAB_SECCOMP_LIBRARY seccomp REQUIRED)
find_path(GPULAB_SECCOMP_INCLUDE_DIR seccomp.h REQUIRED)
include(mark/download/libarchive.cmake)
# The static library is small, and spares every worker from loading it.
find_library(GPULAB_UTF8PROC NAMES libutf8proc.a utf8proc REQUIRED)
find_path(GPULAB_UTF8PROC_HEADERS utf8proc.h REQUIRED)

# What both parts of the host are compiled and linked with.
add_library(gpulab_core_needs INTERFACE)
target_include_directories(gpulab_core_needs SYSTEM INTERFACE
    ${GPULAB_UTF8PROC_HEADERS} ${GPULAB_SECCOMP_INCLUDE_DIR} ${GPULAB_LIBDW_INCLUDE_DIR})
target_compile_definitions(gpulab_core_needs
    INTERFACE GPULAB_COMPILER="${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")
target_link_libraries(gpulab_core_needs INTERFACE
    gpulab_backend gpulab_libarchive Boost::program_options pugixml::pugixml simdjson::simdjson Threads::Threads
    ${CMAKE_DL_LIBS} ${GPULAB_UTF8PROC} ${GPULAB_SECCOMP_LIBRARY} ${GPULAB_EDIT_LIBRARY}
    ${GPULAB_LIBDW_LIBRARY} ${GPULAB_LIBELF_LIBRARY}
    # yaml-cpp 0.7 has no namespaced target.
    $<IF:$<TARGET_EXISTS:yaml-cpp::yaml-cpp>,yaml-cpp::yaml-cpp,yaml-cpp>)

# The commands mostly wait for other programs, so they are not optimised, and build in two thirds of
# the time. The rest comes first in the library, so that the linker takes its copy of a template.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
file(GLOB_RECURSE commands CONFIGURE_DEPENDS check/*.cpp cli/*.cpp debug/*.cpp emulate/*.cpp mark/*.cpp)
list(FILTER commands EXCLUDE REGEX "/mark/copies/[^/]*$")
list(REMOVE_ITEM sources ${commands})
list(FILTER commands EXCLUDE REGEX "/cli/main\\.cpp$")
add_library(gpulab_optimized OBJECT ${sources})
add_library(gpulab_core STATIC $<TARGET_OBJECTS:gpulab_optimized> ${commands})
set(GPULAB_HOST_OPTIMIZATION -O1 CACHE STRING "For the host program, in a Release build")
target_compile_options(gpulab_optimized PRIVATE $<$<CONFIG:Release>:${GPULAB_HOST_OPTIMIZATION}>)
target_compile_options(gpulab_core PRIVATE $<$<CONFIG:Release>:-O0 -U_FORTIFY_SOURCE>)
foreach(target gpulab_optimized gpulab_core)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
    target_include_directories(${target} PUBLIC .)
    target_compile_definitions(${target} PUBLIC GPULAB_VERSION="${PROJECT_VERSION}")
    target_link_libraries(${target}
        PUBLIC gpulab_support gpulab::abi fmt::fmt nlohmann_json::nlohmann_json PRIVATE gpulab_core_needs)
endforeach()

include(report/page/embed.cmake)
gpulab_embed_page(gpulab_core report report/page/*.css report/page/*.js)
gpulab_embed_page(gpulab_core profile report/page/page.css report/page/dom.js report/page/format.js
                  report/page/chart.js report/page/timeline.js report/profile_page/*.css report/profile_page/*.js)
gpulab_embed_page(gpulab_core class report/page/page.css report/page/dom.js mark/output/points.js
                  mark/output/class_page/*)
gpulab_embed_page(gpulab_core student report/page/page.css report/page/dom.js mark/output/points.js
                  mark/output/student_page/*)
gpulab_embed_page(gpulab_core history report/page/page.css report/page/dom.js report/page/format.js
                  report/page/chart.js report/history_page/*)

add_executable(gpulab cli/main.cpp)
target_link_libraries(gpulab PRIVATE gpulab_core)
set_target_properties(gpulab PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
install(TARGETS gpulab DESTINATION bin)

set(schemas ${PROJECT_BINARY_DIR}/${GPULAB_SHARE_DIR}/schemas)
add_custom_command(TARGET gpulab POST_BUILD COMMAND gpulab schema --no-labs --out ${schemas} >/dev/null)
install(DIRECTORY ${schemas} DESTINATION ${GPULAB_SHARE_DIR})
