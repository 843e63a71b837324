// The path that GPUs without wgmma take.
#undef __CUDA_ARCH_FEAT_SM90_ALL                // NOLINT(bugprone-reserved-identifier)
#include "../../../variants/split_precision.cu" // NOLINT(bugprone-suspicious-include)
