#include "helpers.h"

#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

namespace gpulab::emulator {
namespace {

struct Helper {
    std::condition_variable wake;
    std::function<void()> job;
};

struct Helpers {
    std::mutex mutex;
    std::vector<Helper*> idle;
};

// Never destroyed, because its threads are still waiting when the process exits.
Helpers& helpers() {
    static auto* instance = new Helpers;
    return *instance;
}

[[noreturn]] void serve(std::function<void()> job) {
    Helper self;
    for (;;) {
        job();
        std::unique_lock lock(helpers().mutex);
        helpers().idle.push_back(&self);
        self.wake.wait(lock, [&] { return self.job != nullptr; });
        job = std::move(self.job);
        self.job = nullptr;
    }
}

} // namespace

void start_helper(std::function<void()> job) {
    const std::lock_guard lock(helpers().mutex);
    if (helpers().idle.empty()) {
        std::thread(serve, std::move(job)).detach();
        return;
    }
    Helper* helper = helpers().idle.back();
    helpers().idle.pop_back();
    helper->job = std::move(job);
    helper->wake.notify_one();
}

} // namespace gpulab::emulator
