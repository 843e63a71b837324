#include <gpulab/table_header.h>

namespace gpulab {

bool counts_up(std::span<const std::string> fields, std::size_t first) {
    for (const std::string& field : fields) {
        if (field != std::to_string(first++)) {
            return false;
        }
    }
    return fields.size() > 1;
}

} // namespace gpulab
