// What cuda::std is. The emulator runs kernels on the host, so the host's own library will do.
// Thrust 2 and later are built on NVIDIA's libcu++, however, and then cuda::std has to be that.
#pragma once

// Set first, because those versions include libcu++ before they say their number.
#define GPULAB_NVIDIA_LIBCUDACXX 1
#if __has_include(<thrust/version.h>)
#include <thrust/version.h>
#endif

#if defined(THRUST_VERSION) && THRUST_VERSION < 200000 || !__has_include(<thrust/version.h>)
#undef GPULAB_NVIDIA_LIBCUDACXX
#define GPULAB_NVIDIA_LIBCUDACXX 0
namespace std {}
namespace cuda::std {
using namespace ::std;
}
#endif
