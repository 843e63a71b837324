gpulab_add_emulator_library(cub)

# Programs include CUB's parts by these names. Each gives all of it.
set(parts config version util_allocator util_arch util_debug util_device util_math util_ptx util_type
    thread/thread_operators)
foreach(part reduce scan)
    list(APPEND parts warp/warp_${part})
endforeach()
foreach(part adjacent_difference discontinuity exchange histogram load merge_sort radix_sort reduce scan store)
    list(APPEND parts block/block_${part})
endforeach()
foreach(part adjacent_difference for histogram merge_sort partition radix_sort reduce run_length_encode scan
        segmented_radix_sort segmented_reduce segmented_sort select)
    list(APPEND parts device/device_${part})
endforeach()
foreach(part constant counting transform)
    list(APPEND parts iterator/${part}_input_iterator)
endforeach()
foreach(part IN LISTS parts)
    gpulab_ship_library_text(cub_parts/include/cub/${part}.cuh "#include <cub/cub.cuh>\n")
endforeach()
