#include "solver.h"

#include <gpulab/guarded_solve.h>

#include <dlfcn.h>

namespace gpulab::detail {

namespace {

using Solve = std::function<void(const Problem&)>;

Solver* current = nullptr;

// A plugin for the GPU has no variants if there was no nvcc to build them. The host builds them
// later.
bool is_built_later(const Contents& contents, const Variant& variant) {
    return std::string_view(contents.backend) == "cuda" && contents.variants->name == nullptr &&
           variant.role != Role::cpu_peer;
}

std::filesystem::path module_of(const Contents& contents, const Variant& variant) {
    if (const char* folder = std::getenv("GPULAB_CUDA_BUILD");
        folder != nullptr && is_built_later(contents, variant)) {
        return std::filesystem::path(folder) / text(contents.name, ".", variant.name, ".so");
    }
    Dl_info plugin{};
    dladdr(static_cast<const void*>(&current), &plugin);
    const bool is_emulated =
        variant.role == Role::peer && std::string_view(contents.backend) == "emulator";
    return std::filesystem::path(plugin.dli_fname).parent_path() / text(contents.name, ".peers") /
           (variant.name + (is_emulated ? ".emulator.so" : ".so"));
}

// Modules stay loaded: unloading one that has registered kernels is not safe.
Solve load_module(const Contents& contents, const Variant& variant) {
    const std::filesystem::path file = module_of(contents, variant);
    if (variant.role == Role::ours && !std::filesystem::exists(file)) {
        throw std::runtime_error(text("nvcc has not built variants/", variant.name, ".cu"));
    }
    if (!std::filesystem::exists(file)) {
        throw Skip(text("needs ", variant.library, ", which was absent when the lab was built (no ",
                        file.string(), ")"));
    }
    void* module = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
    void* entry = module == nullptr ? nullptr : dlsym(module, "gpulab_module_solve");
    if (entry == nullptr) {
        if (variant.role == Role::ours) {
            throw std::runtime_error(dlerror());
        }
        throw Skip(text("needs ", variant.library, ", which does not load: ", dlerror()));
    }
    return [solve = reinterpret_cast<decltype(&gpulab_module_solve)>(entry)](
               const Problem& problem) { solve(services, &problem); };
}

Solve find_solve(const Contents& contents, const Variant& variant) {
    if (variant.role != Role::ours || is_built_later(contents, variant)) {
        return load_module(contents, variant);
    }
    for (const BuiltVariant* built = contents.variants; built->name != nullptr; ++built) {
        if (built->name == variant.name) {
            return [built](const Problem& problem) { guarded_solve(built->solve, problem); };
        }
    }
    throw std::logic_error(text("the plugin was built without variants/", variant.name,
                                ".cu; a GPU_ONLY variant also needs gpu_only() in lab.cpp"));
}

} // namespace

const gpulab_variant_services Solver::offered_services{
    .size = sizeof(gpulab_variant_services),
    .scratch = [](std::uint64_t bytes) { return current->next_scratch(bytes); },
    .copy = [](void* to, const void* from, std::uint64_t bytes) -> gpulab_status {
        return bytes == 0 ? GPULAB_OK : current->host_.device->copy(to, from, bytes);
    },
    .at_case_end = [](void (*clean_up)()) { current->clean_ups_.push_back(clean_up); },
    .metric =
        [](const char* name, double value) {
            std::erase_if(current->reply_.metrics, [&](auto& old) { return old.first == name; });
            current->reply_.metrics.emplace_back(name, value);
        },
    .skip =
        [](const char* reason) { current->record_failure(std::make_exception_ptr(Skip(reason))); },
    .error =
        [](const char* reason) {
            current->record_failure(std::make_exception_ptr(std::runtime_error(reason)));
        },
    .warn =
        [](const char* kind, const char* message, const char* advice) {
            std::vector<Finding>& findings = current->reply_.findings;
            if (std::ranges::find(findings, message, &Finding::message) == findings.end()) {
                findings.push_back(
                    {FindingKind::from_outside(kind), message, advice, Severity::warning});
            }
        },
};

Solver::Solver(const Contents& contents, const Variant& variant, const Request& request,
               const gpulab_host& host, Reply& reply)
    : host_(host), reply_(reply),
      solve_(request.is_solution ? Solve() : find_solve(contents, variant)) {
    current = this;
    services = &offered_services;
}

Solver::~Solver() {
    reset();
    current = nullptr;
}

bool Solver::start(const Problem& problem) noexcept {
    scratch_in_use_ = 0;
    solve_(problem);
    return !failure_;
}

void Solver::rethrow_failure() const {
    if (failure_) {
        std::rethrow_exception(failure_);
    }
}

void Solver::poison_scratch() const {
    for (const Allocation& block : scratch_) {
        block.poison();
    }
}

void Solver::reset() {
    for (; !clean_ups_.empty(); clean_ups_.pop_back()) {
        clean_ups_.back()();
    }
    scratch_.clear();
}

void* Solver::next_scratch(std::uint64_t bytes) noexcept {
    try {
        if (scratch_in_use_ == scratch_.size()) {
            scratch_.emplace_back(host_, "scratch", bytes).poison();
            // The variant may use it from a stream that does not wait for the default one.
            require_ok(*host_.device, host_.device->synchronize());
        }
        const Allocation& block = scratch_[scratch_in_use_++];
        if (block.bytes() != bytes) {
            throw std::logic_error(text("solve asked for ", block.bytes(),
                                        " bytes of scratch in one call, and ", bytes,
                                        " in another"));
        }
        return block.data();
    } catch (const std::exception&) {
        record_failure(std::current_exception());
    }
    return nullptr;
}

void Solver::record_failure(std::exception_ptr failure) {
    if (!failure_) {
        failure_ = std::move(failure);
    }
}

} // namespace gpulab::detail
