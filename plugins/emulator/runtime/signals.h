// Turns a signal that a kernel causes into a fault of its launch.
#pragma once

namespace gpulab::emulator {

// Call it again before each launch, as the program may have set a handler since. Signals from host
// code still go to that handler.
void catch_signals();

// Hears of a signal from host code that is about to end the process.
using CrashListener = void (*)(int signal, const void* address, const void* code);
inline constinit CrashListener on_host_crash = nullptr;

// Call it on each thread that runs kernels.
void provide_signal_stack();

} // namespace gpulab::emulator
