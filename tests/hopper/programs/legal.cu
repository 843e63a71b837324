// The examples share one compilation, which keeps the tests quick to build.
#include "bulk_copies.h"
#include "clusters.h"
#include "driver.h"
#include "lt.h"
#include "pipelines.h"
#include "products.h"
#include "refusals.h"
#include "small_floats.h"
#include "warpgroups.h"

// The last example runs first.
EXAMPLE(architecture) {
    cudaDeviceProp device;
    EXPECT_OK(cudaGetDeviceProperties(&device, 0));
    if (device.major != 9) {
        std::puts("not 9.0");
        std::exit(1);
    }
}
