#include "load.h"

#include "debug_info.h"
#include "decoder.h"

#include <fmt/format.h>

namespace gpulab::emulator {
namespace {

// Between shared variables. It keeps each aligned more strictly than any instruction needs.
constexpr std::uint32_t shared_gap = 4096;

class Loader {
public:
    Loader(const Symbol& kernel, bool is_checked) : kernel_(kernel) {
        program_.is_checked = is_checked;
    }

    Program run() {
        decode_all();
        // Dynamic shared memory goes last, so its place is known only now.
        if (program_.uses_dynamic_shared) {
            dynamic_offset_ = shared_end_;
            program_.ops.clear();
            program_.details.clear();
            program_.flows.clear();
            program_.functions.clear();
            decode_all();
        }
        program_.flows_by_op.resize(program_.ops.size());
        for (const Flow& flow : program_.flows) {
            std::fill(&program_.flows_by_op[flow.first_op], &program_.flows_by_op[flow.last_op] + 1,
                      &flow);
        }
        program_.dynamic_shared_offset = shared_end_;
        program_.kernel = &program_.functions.at(kernel_.address);
        return std::move(program_);
    }

private:
    void decode_all() {
        const Linker linker{[&](const ptx::Variable& variable) { return shared_offset(variable); },
                            [&](const Symbol& callee) { note_call(callee); }};
        for (called_ = {kernel_}; !called_.empty() || !perhaps_called_.empty();) {
            is_surely_called_ = !called_.empty();
            std::vector<Symbol>& list = is_surely_called_ ? called_ : perhaps_called_;
            current_ = list.back();
            list.pop_back();
            if (!program_.functions.contains(current_.address)) {
                program_.functions[current_.address] = Decoder(program_, current_, linker).run();
            }
        }
    }

    void note_call(const Symbol& callee) {
        if (callee.function != nullptr) {
            (is_surely_called_ ? called_ : perhaps_called_).push_back(callee);
        } else {
            std::ranges::copy(current_.module->functions(), std::back_inserter(perhaps_called_));
        }
    }

    std::uint32_t shared_offset(const ptx::Variable& variable) {
        if (variable.is_extern) {
            program_.uses_dynamic_shared = true;
            return dynamic_offset_;
        }
        // Its own variables are a function's alone, whatever they are called.
        const bool is_own = !current_.module->ptx.variables.contains(variable.name);
        const auto [entry, is_new] = offsets_.try_emplace(
            {is_own ? static_cast<const void*>(current_.function) : current_.module, variable.name},
            shared_end_);
        // One that no GPU has room for is refused at the launch.
        const auto bytes = static_cast<std::uint32_t>(
            std::min<std::uint64_t>(variable.bytes, hardware::most_shared_per_block));
        if (is_new) {
            const std::string symbol(variable.name);
            program_.shared.push_back(
                {fmt::format("the shared variable '{}'", plain_name(symbol.c_str())), shared_end_,
                 bytes});
            shared_end_ += (bytes / 1024 + 1) * 1024 + shared_gap;
            // The emulator's own, in cooperative groups, is what a GPU keeps in reserve.
            const bool is_programs = is_surely_called_ && symbol.find("18cooperative_groups") > 4;
            program_.static_shared_bytes += is_programs ? variable.bytes : 0;
        }
        return entry->second;
    }

    const Symbol kernel_;
    Program program_;
    Symbol current_;
    bool is_surely_called_ = true;
    std::vector<Symbol> called_;
    std::vector<Symbol> perhaps_called_;
    std::map<std::pair<const void*, std::string_view>, std::uint32_t> offsets_;
    std::uint32_t shared_end_ = shared_gap;
    std::uint32_t dynamic_offset_ = 0;
};

} // namespace

Program load_program(const Symbol& kernel, bool is_checked) {
    return Loader(kernel, is_checked).run();
}

} // namespace gpulab::emulator
