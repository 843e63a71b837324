# gpulab_embed_page(TARGET NAME FILE...) joins page.html and these styles and scripts into the
# string NAME_page, which report/page.h declares.
function(gpulab_embed_page target name)
    set(folder ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
    file(GLOB files CONFIGURE_DEPENDS ${ARGN})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files} ${folder}/page.html)

    # The scripts only declare things until the page calls main(), so their order is free.
    set(js "")
    set(css "")
    foreach(file IN LISTS files)
        string(REGEX MATCH "[a-z]+$" kind ${file})
        file(READ ${file} text)
        string(APPEND ${kind} "${text}\n")
    endforeach()
    file(READ ${folder}/page.html page)
    string(CONFIGURE "${page}" page @ONLY)
    configure_file(${folder}/page.cpp.in ${name}_page.cpp @ONLY)
    target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${name}_page.cpp)
endfunction()
