// Lets a run stop in good order after Ctrl-C, SIGTERM or SIGHUP.
#pragma once

#include <stdexcept>

namespace gpulab::host {

// Thrown by whatever is waiting for a child process.
struct Interrupted : std::runtime_error {
    Interrupted() : std::runtime_error("interrupted") {}
};

void catch_interrupts();

// Has the effect of a signal, for one thread to stop the others.
void interrupt();
bool is_interrupted();

} // namespace gpulab::host
