#include "process/interrupt.h"

#include <atomic>
#include <csignal>

namespace gpulab::host {

namespace {

std::atomic<bool> interrupted{false};

} // namespace

void catch_interrupts() {
    struct sigaction action{};
    action.sa_handler = [](int) { interrupt(); };
    action.sa_flags = SA_RESTART;
    sigaction(SIGINT, &action, nullptr);
    sigaction(SIGTERM, &action, nullptr);

    struct sigaction inherited{};
    sigaction(SIGHUP, nullptr, &inherited);
    if (inherited.sa_handler != SIG_IGN) { // as it is under nohup
        sigaction(SIGHUP, &action, nullptr);
    }
}

void interrupt() {
    interrupted = true;
}

bool is_interrupted() {
    return interrupted;
}

} // namespace gpulab::host
