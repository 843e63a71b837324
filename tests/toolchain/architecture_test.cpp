#include "support/gpulab.h"

#include <gpulab/architecture_advice.h>

using gpulab::detail::architecture_advice;
using gpulab::test::has;

TEST_CASE("a GPU that has no code is told what would build it") {
    CHECK(architecture_advice(86, {900}, 13) == "this GPU is sm_86, and the code was built for "
                                                "sm_90; build with -DCMAKE_CUDA_ARCHITECTURES=86");
    CHECK(architecture_advice(75, {900}, 13) == has("ARCHITECTURES=75"));
    CHECK(architecture_advice(61, {900}, 12) == has("ARCHITECTURES=61"));
    for (const int old : {61, 70}) {
        CHECK(architecture_advice(old, {750, 800, 900}, 13) == has("Toolkit 12"));
    }
    CHECK(architecture_advice(37, {500}, 12) == has("--device emulator"));
}
