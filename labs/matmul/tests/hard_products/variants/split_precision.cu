#include "../../../variants/split_precision.cu" // NOLINT(bugprone-suspicious-include)
