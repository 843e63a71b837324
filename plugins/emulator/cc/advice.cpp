#include "advice.h"

#include "source.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <set>
#include <sstream>

namespace gpulab::emulator {
namespace {

using Phrases = std::vector<std::string_view>;

struct Gap {
    Phrases signs;
    std::string_view what;
};

// How GCC and Clang say that a name or a header is unknown.
const Phrases unknown = {"not declared", "not been declared", "undeclared",       "does not name",
                         "unknown type", "no template",       "not a member",     "no member",
                         "No such file", "not found",         "must be available"};

// By the names of their headers.
const Gap missing_libraries[] = {
    {{"nvrtc", "nvJitLink", "nvPTXCompiler"},
     "NVRTC, or any other way to compile kernels as the program runs"},
    {{"cufft"}, "cuFFT"},
    {{"cusparse"}, "cuSPARSE"},
    {{"cusolver"}, "cuSOLVER"},
    {{"cudnn"}, "cuDNN"},
    {{"nccl"}, "NCCL"},
    {{"npp"}, "NPP"},
    {{"nvml"}, "NVML"},
    {{"nvjpeg"}, "nvJPEG"},
    {{"cupti"}, "CUPTI"},
    {{"cublasLt", "cublasXt"}, "cublasLt or cublasXt"},
    {{"curand_mtgp32"}, "Mersenne Twister in kernels"},
    {{"cuda_fp8", "cuda_fp6", "cuda_fp4"}, "floating-point types of 8 bits or fewer"},
    {{"cuda_gl_interop", "cuda_egl_interop", "cudaGL", "cudaEGL"}, "link to OpenGL"}};

const Gap missing_parts[] = {
    {{"'cuInit", "'cuDevice", "'cuCtx", "'cuModule", "'cuMem", "'cuLaunch", "'cuGet", "'CUdevice",
      "'CUcontext", "'CUmodule", "'CUfunction", "'CUresult"},
     "driver API (cuInit, cuModuleLoad and the other cu... calls), only the runtime API"},
    {{"'texture'", "'surface'", "'cudaBindTexture"},
     "texture references, and nor has CUDA since version 12; it has texture objects"}};

const Gap notes[] = {
    {{"'__shfl'", "'__shfl_up'", "'__shfl_down'", "'__shfl_xor'", "'__ballot'", "'__any'",
      "'__all'"},
     "current GPUs have only the _sync forms of shuffles and votes, which take a mask first"},
    {{"'cuda", " cuda_", " cuda/", " cub/", " thrust/", "'cublas", "'curand", "'__", "'atomic",
      "cooperative_groups"},
     "if that name is spelt right, it is CUDA that the emulator does not have"}};

bool mentions(std::string_view text, const Phrases& phrases) {
    return std::ranges::any_of(phrases, [&](std::string_view phrase) {
        return text.find(phrase) != std::string_view::npos;
    });
}

const Gap* library_of(const std::string& header) {
    const std::string name = std::filesystem::path(header).filename();
    const Gap* gap = std::ranges::find_if(missing_libraries, [&](const Gap& each) {
        return std::ranges::any_of(each.signs,
                                   [&](std::string_view sign) { return name.starts_with(sign); });
    });
    return gap == std::end(missing_libraries) ? nullptr : gap;
}

std::string needs_gpu(std::string_view place, const Gap& gap) {
    return fmt::format("{}: error: the emulator has no {}; this program needs a GPU\n", place,
                       gap.what);
}

} // namespace

std::string explain_errors(const std::string& compiler_output) {
    std::string added;
    std::set<const Gap*> given;
    std::istringstream lines(compiler_output);
    for (std::string line; std::getline(lines, line);) {
        const std::size_t error = line.find(" error: ");
        // A name that the compiler suggests is not what is missing.
        const std::string message =
            error == std::string::npos ? "" : line.substr(error, line.find("did you mean") - error);
        if (!mentions(message, unknown)) {
            continue;
        }
        const std::string place = line.substr(0, line.rfind(':', error));
        const auto fits = [&](const Gap& gap) { return mentions(message, gap.signs); };
        const std::size_t subject = message.find_first_not_of("' ", message.find(':') + 1);
        if (const Gap* gap = library_of(
                message.substr(subject, message.find_first_of(":' ", subject) - subject))) {
            return needs_gpu(place, *gap);
        }
        if (const Gap* gap = std::ranges::find_if(missing_parts, fits);
            gap != std::end(missing_parts)) {
            return needs_gpu(place, *gap);
        }
        if (const Gap* gap = std::ranges::find_if(notes, fits);
            gap != std::end(notes) && given.insert(gap).second) {
            added += fmt::format("{}: note: {} (emulator.md in gpulab's docs lists what it has)\n",
                                 place, gap->what);
        }
    }
    return compiler_output + added;
}

// Debian puts a toolkit's headers among all others, so only those that redefine types are proof.
void refuse_missing_libraries(std::string_view text) {
    std::string entry; // the first of the toolkit's headers that led here
    for (const IncludedFile& file : included_files(text)) {
        const std::filesystem::path path = file.path;
        const bool is_beside_toolkit = exists(path.parent_path() / "crt/host_defines.h");
        const Gap* gap = is_beside_toolkit ? library_of(path) : nullptr;
        if (mentions(file.path, {"/cub/"}) &&
            !mentions(file.path, {"emulator/libraries/", "/thrust/"}) && file.is_system) {
            throw SourceError(
                fmt::format("{}: error: the emulator's CUB has no <{}>; this program needs a GPU",
                            file.included_at, file.path.substr(file.path.find("/cub/") + 1)));
        }
        entry = !is_beside_toolkit ? "" : entry.empty() ? path.filename().string() : entry;
        if (gap != nullptr ||
            (is_beside_toolkit &&
             mentions(file.path, {"/driver_types.h", "/vector_types.h", "/cuda_runtime"}))) {
            const std::string header = fmt::format("<{}>", entry);
            const std::string line =
                needs_gpu(file.included_at, gap != nullptr ? *gap : Gap{{}, header});
            throw SourceError(line.substr(0, line.size() - 1));
        }
    }
}

} // namespace gpulab::emulator
