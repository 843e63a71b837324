find_package(nlohmann_json 3.10 REQUIRED)
find_package(Threads REQUIRED)

# Linked into every plugin.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/module\\.cpp$")
add_library(gpulab_sdk STATIC ${sources})
target_link_libraries(gpulab_sdk PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
# A lab may use the file readers without naming them, wherever zlib was found.
set(has_zlib $<TARGET_EXISTS:ZLIB::ZLIB>)
target_link_libraries(gpulab_sdk INTERFACE $<${has_zlib}:gpulab::data>)
target_compile_definitions(gpulab_sdk INTERFACE $<$<NOT:${has_zlib}>:GPULAB_WITHOUT_ZLIB>)
target_include_directories(gpulab_sdk PRIVATE
    $<TARGET_PROPERTY:gpulab_support,INTERFACE_INCLUDE_DIRECTORIES>)
# The labs use this precompiled header too.
target_precompile_headers(gpulab_sdk PRIVATE ${GPULAB_COMMON_HEADERS} <gpulab/lab.h>)
gpulab_compile_by_folder(gpulab_sdk)
gpulab_optimize_lightly(gpulab_sdk)
# A lab's tests link the rest without a plugin's contents.
set_source_files_properties(entry.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# Only its headers: linking the target would make every lab outside this repository need it too.
target_include_directories(gpulab_sdk SYSTEM PRIVATE
    $<TARGET_PROPERTY:nlohmann_json::nlohmann_json,INTERFACE_INCLUDE_DIRECTORIES>)

# Linked into every peer and every student's solution.
add_library(gpulab_module STATIC module.cpp)

foreach(name sdk module)
    add_library(gpulab::${name} ALIAS gpulab_${name})
    target_link_libraries(gpulab_${name} PUBLIC gpulab::abi)
    target_compile_features(gpulab_${name} PUBLIC cxx_std_20)
    set_target_properties(gpulab_${name} PROPERTIES EXPORT_NAME ${name}
        ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${GPULAB_LIB_DIR})
    install(TARGETS gpulab_${name} EXPORT gpulab DESTINATION ${GPULAB_LIB_DIR})
endforeach()
