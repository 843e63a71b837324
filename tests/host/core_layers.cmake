# cmake -DROOT=REPOSITORY -P core_layers.cmake
# Each folder of core/ may include only the folders above it in the table of docs/architecture.md,
# so they cannot form a cycle.
cmake_minimum_required(VERSION 3.21)

file(READ ${ROOT}/docs/architecture.md manual)
string(REGEX MATCHALL "\n\\| `core/[a-z_]+/`" rows "${manual}")
list(TRANSFORM rows REPLACE ".*core/([a-z_]+)/.*" "\\1" OUTPUT_VARIABLE layers)

file(GLOB_RECURSE files RELATIVE ${ROOT}/core ${ROOT}/core/*.h ${ROOT}/core/*.cpp)
if(NOT files)
    message(FATAL_ERROR "${ROOT}/core holds no code")
endif()
foreach(file IN LISTS files)
    string(REGEX MATCH "^[^/]*" folder ${file})
    list(FIND layers ${folder} level)
    if(level EQUAL -1)
        message(SEND_ERROR "docs/architecture.md has no row for core/${folder}/")
    endif()
    file(STRINGS ${ROOT}/core/${file} includes REGEX "^#include [\"<][^/]*/")
    list(TRANSFORM includes REPLACE "^#include .([^/]*)/.*" "\\1")
    foreach(used IN LISTS includes)
        list(FIND layers ${used} used_level)
        if(used_level GREATER level OR used STREQUAL "..")
            message(SEND_ERROR "core/${file} includes ${used}/, which is not above ${folder}/")
        endif()
    endforeach()
endforeach()
