#include "model/gpu.h"

#include "common/errors.h"
#include "common/files.h"
#include "common/json.h"
#include "common/names.h"

#include <fmt/format.h>

#include <cmath>
#include <set>

namespace gpulab::host {

namespace {

std::filesystem::path file_of_gpu(const std::string& name) {
    if (name.ends_with(".json") || name.find('/') != std::string::npos) {
        return name;
    }
    std::set<std::string> known;
    for (const std::filesystem::path& file :
         std::filesystem::directory_iterator(tree_root() / "share/gpulab/gpus")) {
        if (file.extension() == ".json" && *known.insert(file.stem()).first == lower_case(name)) {
            return file;
        }
    }
    throw UsageError(
        fmt::format("there is no GPU {}; name {}, or a .json file from 'gpulab calibrate'",
                    in_quotes(name), join_words(std::vector(known.begin(), known.end()), "or")));
}

// The emulated device takes these from the GPU.
bool is_fit_for_device(const GpuFigures& gpu) {
    const auto is_within = [](double number, double least, double most) {
        return number >= least && number <= most && number == std::floor(number);
    };
    return is_within(gpu.multiprocessors, 1, 1024) && is_within(gpu.resident_threads, 1024, 4096) &&
           is_within(gpu.resident_blocks, 1, 128) && is_within(gpu.l2_bytes, 1 << 16, 1 << 30);
}

} // namespace

GpuFigures read_gpu(const std::string& name) {
    const std::filesystem::path file = file_of_gpu(name);
    const auto refusal = [&](std::string_view why) {
        return UsageError(fmt::format("{} does not describe a GPU: {}", file.string(), why));
    };
    GpuFigures gpu{file.stem()};
    try {
        const Json json = parse_json(read_file(file));
        read_optional(json, "measured", gpu.measured);
        for (const auto& [key, member] : gpu_figures) {
            const bool may_be_zero = member == &GpuFigures::double_tensor_products ||
                                     member == &GpuFigures::unwritten_bytes;
            gpu.*member =
                json.contains(key) && json[key].is_number() ? json[key].get<double>() : -1;
            if (gpu.*member < (may_be_zero ? 0 : 1e-6) || gpu.*member > 1e10) {
                throw refusal(fmt::format("'{}' must be a number from 1e-6 to 1e10", key));
            }
        }
    } catch (const Json::exception& error) {
        throw refusal(cause_of(error));
    }
    if (!is_fit_for_device(gpu)) {
        throw refusal("it needs whole numbers of multiprocessors (1 to 1024), resident_threads "
                      "(1024 to 4096), resident_blocks (1 to 128) and l2_bytes (64 KiB to 1 GiB)");
    }
    return gpu;
}

std::string gpu_json(const GpuFigures& gpu) {
    Json json{{"name", gpu.name}};
    for (const auto& [key, member] : gpu_figures) {
        json[key] = gpu.*member;
    }
    return to_line(json);
}

} // namespace gpulab::host
