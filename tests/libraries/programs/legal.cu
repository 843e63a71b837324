// The examples share one compilation, which keeps the tests quick to build.
#include "cub_algorithms.h"
#include "groups.h"
#include "linear_algebra.h"
#include "random_numbers.h"
#include "tensor_cores.h"
#include "thrust_algorithms.h"
#include "values.h"
