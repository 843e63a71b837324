// Runs a case's variant so that a pass means something: poison, run, check, time, check again.
#include "case_state.h"

namespace gpulab {

namespace {

using detail::CaseState;

void synchronize(const CaseState& state) {
    detail::require_ok(*state.host.device, state.host.device->synchronize());
}

void poison(const CaseState& state) {
    for (const detail::Output& output : state.outputs) {
        output.memory.poison();
    }
    state.solver.poison_scratch();
    synchronize(state);
}

// The variant's timeout covers `work` and whatever it leaves running on the device.
template <class Work>
void run_variant(const CaseState& state, Work work) {
    poison(state);
    state.host.enter_phase(state.host.context, GPULAB_PHASE_VARIANT);
    const gpulab_status status = work();
    state.solver.rethrow_failure();
    if (status != GPULAB_OK && !state.request.solution.empty()) { // it was the timer that failed
        throw detail::MachineFault(state.host.device->last_error());
    }
    detail::require_ok(*state.host.device, status);
    synchronize(state);
    state.host.enter_phase(state.host.context, GPULAB_PHASE_LAB);

    for (const detail::Input& input : state.inputs) {
        if (input.memory.digest() != input.digest) {
            throw detail::WrongAnswer({Finding{
                "input_changed", text("the input ", input.memory.name(), " was changed")}});
        }
    }
}

void check_outputs(const CaseState& state, const Case::Check& check, const std::string& when) {
    Checks checks;
    check(checks);
    state.reply.checks += checks.count();
    if (std::vector<Finding> findings = checks.findings(); !findings.empty()) {
        findings.front().message.insert(0, when);
        throw detail::WrongAnswer(std::move(findings));
    }
}

std::string joined_messages(const std::vector<Finding>& findings) {
    std::string joined;
    for (const Finding& finding : findings) {
        joined += (joined.empty() ? "" : "; ") + finding.message;
    }
    return joined;
}

// The emulator's device memory is host memory, so it is read in place.
detail::DeviceOutput describe_output(const detail::Output& output) {
    const auto* bytes = static_cast<const unsigned char*>(output.memory.data());
    detail::DeviceOutput described{output.memory.name(), reinterpret_cast<std::uintptr_t>(bytes)};
    for (std::uint64_t item = 0; item < output.memory.bytes(); item += output.item_bytes) {
        bool is_zero = true;
        bool is_unwritten = true;
        for (std::uint64_t i = item; i < item + output.item_bytes; ++i) {
            is_zero = is_zero && bytes[i] == 0;
            is_unwritten = is_unwritten && is_poison(bytes[i], i);
        }
        described.zero_bytes += is_zero ? output.item_bytes : 0;
        described.answer_bytes += is_zero || is_unwritten ? 0 : output.item_bytes;
    }
    return described;
}

// The host sets these against the bytes that the emulator saw come from the host.
void list_device_outputs(const CaseState& state) {
    const auto exercise =
        std::ranges::find(state.lab.exercises, state.variant.name, &Exercise::name);
    state.reply.device_outputs.clear();
    for (const detail::Output& output : state.outputs) {
        if (exercise != state.lab.exercises.end() && output.memory.is_on_device() &&
            std::ranges::count(exercise->host_outputs, output.memory.name()) == 0) {
            state.reply.device_outputs.push_back(describe_output(output));
        }
    }
}

std::vector<std::uint64_t> output_digests(const CaseState& state) {
    std::vector<std::uint64_t> digests;
    digests.reserve(state.outputs.size());
    for (const detail::Output& output : state.outputs) {
        digests.push_back(output.memory.digest());
    }
    return digests;
}

struct Repetition {
    detail::Solver& solver;
    const Problem& problem;

    static gpulab_status start(void* context) {
        const auto& repetition = *static_cast<Repetition*>(context);
        return repetition.solver.start(repetition.problem) ? GPULAB_OK : GPULAB_ERROR;
    }
};

} // namespace

detail::WrongAnswer::WrongAnswer(std::vector<Finding> errors)
    : std::runtime_error(joined_messages(errors)), findings(std::move(errors)) {}

void Case::run_once(const Problem& problem, const Check& check) {
    state_.solver.reset();
    Repetition repetition{state_.solver, problem};
    run_variant(state_, [&] { return Repetition::start(&repetition); });
    check_outputs(state_, check, "");
    if (is_exercise() && device().kind == "emulator") {
        list_device_outputs(state_);
    }
}

std::optional<double> Case::run_and_time(const Problem& problem, const Check& check) {
    run_once(problem, check);
    if (!state_.request.timing) {
        return std::nullopt;
    }

    const std::vector<std::uint64_t> verified = output_digests(state_);
    // A student's code may synchronise or use any stream, which only the wall clock sees.
    const bool wall = state_.variant.timed_by_wall_clock || is_exercise();
    Repetition repetition{state_.solver, problem};
    double median_ms = 0;
    run_variant(state_, [&] {
        return state_.host.measure(state_.host.context,
                                   wall ? GPULAB_TIMING_WALL : GPULAB_TIMING_EVENTS,
                                   Repetition::start, &repetition, &median_ms);
    });
    if (output_digests(state_) != verified) {
        check_outputs(state_, check, "right at first, but in the last timed run ");
    }
    return median_ms;
}

} // namespace gpulab
