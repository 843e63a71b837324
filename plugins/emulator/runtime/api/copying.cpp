// The runtime API for copying and filling, with buffers and with variables.
#include "device.h"

#include "../../engine/report.h"
#include "../call.h"
#include "../copy.h"
#include "../variables.h"

#include <cuda_runtime_api.h>
#include <fmt/format.h>

using namespace gpulab::emulator;

namespace {

// Only the low byte of the value is used.
void fill_with(Rows to, int value, CopySize size, Async stream) {
    const auto word = static_cast<unsigned>(value);
    const bool is_one_byte = word <= 0xff || word == (word & 0xff) * 0x01010101;
    if (!is_one_byte) {
        const Call& call = Call::current();
        report().add(warning("memset_value",
                             fmt::format("{} is given {}, but it sets every byte to {:#04x}",
                                         call.function, value, word & 0xff),
                             {call.place},
                             "To set each element to a value, use a kernel or copy an array."));
    }
    fill(to, value, size, stream);
}

} // namespace

void gpulab_emulator_copy_sizes(size_t at_destination, size_t at_source) {
    known_sizes = {at_destination, at_source};
}

void gpulab_emulator_set_with_float(double value) {
    if (value != 0) {
        report().add(warning(
            "memset_value",
            fmt::format(
                "cudaMemset is given the floating-point value {}, but it sets bytes and not floats",
                value),
            {CALLER}, "To set each element to a value, use a kernel or copy an array."));
    }
}

cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind direction) {
    return api_call(THIS_CALL, [&] { copy({to}, {from}, {bytes}, direction, {}); });
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind direction,
                            cudaStream_t stream) {
    return api_call(THIS_CALL, [&] { copy({to}, {from}, {bytes}, direction, stream); });
}

cudaError_t cudaMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                         size_t row_bytes, size_t rows, cudaMemcpyKind direction) {
    return api_call(THIS_CALL, [&] {
        copy({to, to_pitch}, {from, from_pitch}, {row_bytes, rows}, direction, {});
    });
}

cudaError_t cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                              size_t row_bytes, size_t rows, cudaMemcpyKind direction,
                              cudaStream_t stream) {
    return api_call(THIS_CALL, [&] {
        copy({to, to_pitch}, {from, from_pitch}, {row_bytes, rows}, direction, stream);
    });
}

cudaError_t cudaMemset(void* memory, int byte, size_t bytes) {
    return api_call(THIS_CALL, [&] { fill_with({memory}, byte, {bytes}, {}); });
}

cudaError_t cudaMemsetAsync(void* memory, int byte, size_t bytes, cudaStream_t stream) {
    return api_call(THIS_CALL, [&] { fill_with({memory}, byte, {bytes}, stream); });
}

cudaError_t cudaMemset2D(void* memory, size_t pitch, int byte, size_t row_bytes, size_t rows) {
    return api_call(THIS_CALL, [&] { fill_with({memory, pitch}, byte, {row_bytes, rows}, {}); });
}

cudaError_t cudaMemset2DAsync(void* memory, size_t pitch, int byte, size_t row_bytes, size_t rows,
                              cudaStream_t stream) {
    return api_call(THIS_CALL,
                    [&] { fill_with({memory, pitch}, byte, {row_bytes, rows}, stream); });
}

cudaError_t cudaMemset3D(cudaPitchedPtr memory, int byte, cudaExtent size) {
    return api_call(THIS_CALL, [&] {
        fill_with({memory.ptr, memory.pitch, memory.ysize}, byte,
                  {size.width, size.height, size.depth}, {});
    });
}

cudaError_t cudaMemset3DAsync(cudaPitchedPtr memory, int byte, cudaExtent size,
                              cudaStream_t stream) {
    return api_call(THIS_CALL, [&] {
        fill_with({memory.ptr, memory.pitch, memory.ysize}, byte,
                  {size.width, size.height, size.depth}, stream);
    });
}

cudaError_t cudaMemcpyPeer(void* to, int to_device, const void* from, int from_device,
                           size_t bytes) {
    return api_call(THIS_CALL, [&] {
        check_device(to_device);
        check_device(from_device);
        copy({to}, {from}, {bytes}, cudaMemcpyDeviceToDevice, {});
    });
}

cudaError_t cudaMemcpyPeerAsync(void* to, int to_device, const void* from, int from_device,
                                size_t bytes, cudaStream_t stream) {
    return api_call(THIS_CALL, [&] {
        check_device(to_device);
        check_device(from_device);
        copy({to}, {from}, {bytes}, cudaMemcpyDeviceToDevice, stream);
    });
}

cudaError_t cudaGetSymbolAddress(void** address, const void* symbol) {
    return api_call(THIS_CALL, [&] {
        const Variable variable = checked_symbol(symbol);
        required(address, "the place for the address") = variable.data();
        publish_variable(variable.start);
    });
}

cudaError_t cudaGetSymbolSize(size_t* bytes, const void* symbol) {
    return api_call(THIS_CALL, [&] {
        required(bytes, "the place for the size") = checked_symbol(symbol).size;
    });
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, size_t bytes, size_t offset,
                               cudaMemcpyKind direction) {
    return api_call(THIS_CALL, [&] { copy_to_symbol(symbol, from, bytes, offset, direction, {}); });
}

cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, size_t bytes, size_t offset,
                                 cudaMemcpyKind direction) {
    return api_call(THIS_CALL, [&] { copy_from_symbol(to, symbol, bytes, offset, direction, {}); });
}

cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, size_t bytes,
                                    size_t offset, cudaMemcpyKind direction, cudaStream_t stream) {
    return api_call(THIS_CALL,
                    [&] { copy_to_symbol(symbol, from, bytes, offset, direction, stream); });
}

cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol, size_t bytes, size_t offset,
                                      cudaMemcpyKind direction, cudaStream_t stream) {
    return api_call(THIS_CALL,
                    [&] { copy_from_symbol(to, symbol, bytes, offset, direction, stream); });
}
