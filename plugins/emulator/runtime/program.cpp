// The emulator in a program with its own main(). Findings go to stderr as they are made, and an
// error makes the exit code other than 0.
//
// GPULAB_CHECKS is all, auto or none. GPULAB_FINDINGS names a file that gets the findings as JSON.
// If GPULAB_PROFILE is 1, the counts go there too, with estimates for the GPU whose figures are in
// GPULAB_GPU. GPULAB_PROGRESS is the seconds after which a launch says how far it has come.
//
// GPULAB_MARKING holds the `seed`, `order` and `step_limit` of a run that is marked, as JSON.
// Nothing is printed then, and the nanoseconds that kernels have taken are written to descriptor
// `channel`.
#include "../engine/debug_info.h"
#include "../engine/hardware.h"
#include "../engine/report.h"
#include "../engine/settings.h"
#include "call.h"
#include "events.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <ucontext.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <cstring>
#include <fstream>

namespace gpulab::emulator {
namespace {

// A copy that the program has forked must not report its parent's run.
pid_t reporting_process = 0;

std::optional<int> own_exit_code;
bool is_marked = false;

// After each finding, as the program may not live to the end.
void save_findings(const nlohmann::json& counts = nullptr) {
    if (const char* path = std::getenv("GPULAB_FINDINGS")) {
        std::ofstream(path) << dump(
            {{"exit_code", own_exit_code ? nlohmann::json(*own_exit_code) : nlohmann::json()},
             {"findings", report().findings()},
             {"blocks", coverage.blocks},
             {"checked_blocks", coverage.checked_blocks},
             {"steps", coverage.all_steps},
             {"kernels", report().counts.kernels},
             {"profile", counts}});
    }
}

void print(const std::string& text) {
    if (is_marked) {
        return;
    }
    if (ftrylockfile(stdout) == 0) {
        std::fflush(stdout);
        funlockfile(stdout);
    }
    std::fputs(text.c_str(), stderr);
}

void print_summary() {
    for (const Finding& finding : report().findings()) {
        if (finding.count > 1) {
            const std::string line = one_line(finding);
            print(fmt::format("{}note: the {} above was found {} times\n",
                              line.substr(0, line.size() - finding.message.size()),
                              finding.kind.text(), finding.count));
        }
    }
    if (settings.checks == Checks::automatic && coverage.checked_blocks < coverage.blocks &&
        !report().verdict()) {
        print(fmt::format(
            "gpulab: note: to save time, only {} of {} blocks were checked: the earliest, and "
            "some of each kernel in each shape. Use --checks all (GPULAB_CHECKS=all) for the "
            "rest.\n",
            coverage.checked_blocks, coverage.blocks));
    }
}

void end_run(bool has_failed) {
    check_margins();
    notify(RunEnds{has_failed});
    print_summary();
    save_findings(settings.is_counting ? profile() : nullptr);
}

// It was registered first, so it runs after the destructors of static objects, which may free
// buffers.
void on_program_exit(int status, void* /*unused*/) {
    if (settings.in_case || getpid() != reporting_process) {
        return;
    }
    const std::lock_guard lock(runtime_mutex());
    own_exit_code = status & 0xff;
    end_run(own_exit_code != 0);
    if (own_exit_code == 0 && report().verdict()) {
        std::fflush(nullptr);
        _exit(1);
    }
}

const void* faulting_code([[maybe_unused]] const ucontext_t& context) {
#if defined(__x86_64__)
    return std::bit_cast<const void*>(context.uc_mcontext.gregs[REG_RIP]);
#elif defined(__aarch64__)
    return std::bit_cast<const void*>(context.uc_mcontext.pc);
#else
    return nullptr;
#endif
}

// On return the instruction faults again, and that ends the program.
void on_crash(int signal, siginfo_t* info, void* context) {
    const void* address = info->si_addr;
    const void* code = faulting_code(*static_cast<ucontext_t*>(context));
    if (info->si_code <= 0) { // another process has sent it
        raise(signal);
    }
    if (settings.in_case || info->si_code <= 0) {
        return;
    }
    report().add(error("host_crash",
                       signal == SIGFPE
                           ? "host code divides an integer by zero"
                           : fmt::format("host code crashes on the address {}", address),
                       {own_place(code)}, "Look at the pointers and indices that this line uses."));
    end_run(true);
}

void catch_crashes() {
    struct sigaction action = {};
    action.sa_sigaction = on_crash;
    action.sa_flags = SA_SIGINFO | SA_RESETHAND;
    for (const int signal : {SIGSEGV, SIGBUS, SIGFPE}) {
        if (struct sigaction earlier = {};
            sigaction(signal, nullptr, &earlier) == 0 && earlier.sa_handler == SIG_DFL) {
            sigaction(signal, &action, nullptr);
        }
    }
}

void start_marked_run(const nlohmann::json& marking) {
    is_marked = true;
    settings.seed = marking.at("seed");
    settings.order = marking.at("order");
    settings.step_limit = marking.at("step_limit");
    settings.progress_seconds = 0;
    report().on_progress = [channel = marking.at("channel").get<int>()] {
        dprintf(channel, "%s\n", std::to_string(coverage.kernel_time.count()).c_str());
    };
}

[[gnu::constructor]] void start_run() {
    reporting_process = getpid();
    const char* checks = std::getenv("GPULAB_CHECKS");
    for (const auto& [name, meaning] :
         {std::pair("all", Checks::all), {"auto", Checks::automatic}, {"none", Checks::none}}) {
        if (checks != nullptr && std::strcmp(checks, name) == 0) {
            settings.checks = meaning;
            settings.are_checks_chosen = true;
        }
    }
    const char* counts = std::getenv("GPULAB_PROFILE");
    settings.is_counting = counts != nullptr && std::strcmp(counts, "1") == 0;
    if (const char* gpu = std::getenv("GPULAB_GPU"); gpu != nullptr && settings.is_counting) {
        const auto figures = nlohmann::json::parse(gpu);
        choose_gpu(figures);
        hardware::multiprocessors = figures.at("multiprocessors");
        settings.estimate_steps = 200'000;
    }
    const char* progress = std::getenv("GPULAB_PROGRESS");
    settings.progress_seconds = progress != nullptr ? std::strtod(progress, nullptr) : 10;
    if (const char* marking = std::getenv("GPULAB_MARKING")) {
        start_marked_run(nlohmann::json::parse(marking));
    }
    report().on_new_finding = [](const Finding& finding) {
        print(full_text(finding));
        save_findings();
    };
    catch_crashes();
    on_exit(on_program_exit, nullptr);
}

} // namespace
} // namespace gpulab::emulator
