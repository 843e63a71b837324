# cmake -DCODE=FOLDER -DPAGE=FILE -DPREFIX=TEXT -P layers.cmake
# Each folder in CODE may include only the folders above it in the table on PAGE, so they cannot form a
# cycle. The table's rows start with `PREFIX`, the folder's name and a slash.
cmake_minimum_required(VERSION 3.21)

file(READ ${PAGE} manual)
string(REGEX MATCHALL "\n\\| `${PREFIX}[a-z_]+/`" rows "${manual}")
list(TRANSFORM rows REPLACE ".*`${PREFIX}([a-z_]+)/.*" "\\1" OUTPUT_VARIABLE layers)

file(GLOB_RECURSE files RELATIVE ${CODE} ${CODE}/*.h ${CODE}/*.cpp)
list(FILTER files INCLUDE REGEX /)
if(NOT files)
    message(FATAL_ERROR "${CODE} holds no code")
endif()
foreach(file IN LISTS files)
    string(REGEX MATCH "^[^/]*" folder ${file})
    list(FIND layers ${folder} level)
    if(level EQUAL -1)
        message(SEND_ERROR "${PAGE} has no row for ${folder}/")
    endif()
    file(STRINGS ${CODE}/${file} includes REGEX "^#include [\"<][^/]*/")
    list(TRANSFORM includes REPLACE "^#include .(\\.\\./)*([^/]*).*" "\\2")
    foreach(used IN LISTS includes)
        list(FIND layers ${used} used_level)
        if(used_level GREATER level)
            message(SEND_ERROR "${file} includes ${used}/, which is not above ${folder}/")
        endif()
    endforeach()
endforeach()
