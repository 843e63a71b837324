# lab/ is what `gpulab new` writes, and project/ is how `gpulab run FOLDER` builds it.
gpulab_ship_directory(lab ${GPULAB_SHARE_DIR}/template)
gpulab_ship_directory(project ${GPULAB_SHARE_DIR}/lab-project)

# Holds the template to the project's warnings, and shows it to clang-tidy.
add_library(gpulab_template OBJECT lab/lab.cpp)
_gpulab_add_emulator_source(gpulab_template lab/variants/basic.cu)
target_include_directories(gpulab_template PRIVATE lab)
target_link_libraries(gpulab_template PRIVATE gpulab::sdk gpulab::emulator)
