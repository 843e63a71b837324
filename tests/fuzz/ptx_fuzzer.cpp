// Any text must give either a SyntaxError, or functions that go through every pass.
#include "ptx/passes.h"

#include <cstdlib>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace gpulab::ptx;
    const std::string text(data, data + size);
    Module module;
    try {
        module = parse_module(text);
    } catch (const SyntaxError&) {
        return 0;
    }
    for (const auto& [name, function] : module.functions) {
        const Body body = parse_body(function);
        BasicBlocks blocks = order_blocks(split_into_blocks(body));
        if (function.is_kernel) {
            blocks = hoist_invariants(std::move(blocks), body.registers.size(),
                                      function.parameters.size());
        }
        if (blocks.empty() ||
            place_registers(blocks, body.registers).offsets.size() != body.registers.size()) {
            std::abort();
        }
    }
    return 0;
}
