// What the files of the runtime API share about the device and about their results.
#pragma once

#include "../../engine/place.h"

#include <driver_types.h>

#include <type_traits>

namespace gpulab::emulator {

// Refuses any device but the one that there is.
void check_device(int device);
cudaDeviceProp device_properties();

// Returns the call's error. `what` continues the sentence "the emulator cannot run ...".
cudaError_t report_unsupported(const char* what, Place place);

// For a result that the caller may leave out by passing null.
template <class T>
void set_if_wanted(T* place, const std::type_identity_t<T>& value) {
    if (place != nullptr) {
        *place = value;
    }
}

} // namespace gpulab::emulator
