// The part of `gpulab debug` that lives in the program. It stops the program by not returning from
// an event, and meanwhile answers requests, which are lines of JSON on a socket.
//
// It never changes the order in which threads run. So it counts moments, and a new run that is
// stopped at the same count is in the same state.
#pragma once

#include "expression.h"
#include "writers.h"

#include <nlohmann/json.hpp>

#include <cstdio>

namespace gpulab::emulator::debug {

class Debugger {
public:
    using Json = nlohmann::json;

    // Connects to the socket, and waits to be told to run.
    void start(const char* socket);

    void reach(const Warp& warp, std::uint32_t statement);
    void on(const Access& access);
    void on(const Finding& finding);
    void on(const GridStarts& event);
    void on(const GridEnds& event);
    void on(const BlockStarts& event);
    void on(const BlockEnds& event);
    void on(const SolveStarts& event);
    void on(const WorkStarts& event) { work_ = event.name + at(event.place); }
    void on(const WorkEnds& /*event*/) { work_.clear(); }
    void on(const Transfer& transfer);
    void on(const BufferReleased& event) { writers_.release(event.buffer); }
    void on(const RunEnds& event);

private:
    // Where the program runs to. All from `moment` on are for a run that repeats an earlier one, so
    // nothing else stops them.
    enum class Goal { anywhere, step, next, finish, moment, pass, table, end };

    struct Breakpoint {
        int number;
        std::optional<Term> condition;
    };
    struct Watchpoint {
        int number;
        Region range;
        const Block* owner; // of shared memory
        Term place;
        std::string value;
    };
    struct Focus {
        const Position* position = nullptr;
        Context context{};
    };

    void set_alarms();
    bool is_repeating() const { return goal_ >= Goal::moment; }
    bool is_goals(const Block& block) const;
    Lanes lanes_that_may_stop(const Block& block, unsigned warp, Lanes lanes) const;
    Thread choose_thread(const Warp& warp, Lanes lanes) const;
    void note_arguments(Thread thread);
    void note_pointers(const std::string& name, const Term& term, const Context& context);
    bool stops_at_breakpoint(const Warp& warp, std::uint32_t number);
    void go_on_stepping(const Warp& warp, std::uint32_t number);
    void count_pass(const Warp& warp);
    void look_at_watchpoints(const Access& access);
    void stop(Thread thread, Json why);
    void send(const Json& message) const;

    // In requests.cpp:
    Json answer(const Json& request);
    Thread thread_in(const Json& request) const;
    static Focus focus_on(Thread thread, std::size_t level);
    Term parse(const Json& request, const Focus& focus) const;
    Json describe(Thread thread) const;
    Json add_breakpoint(const Json& request);
    Json add_watchpoint(const Json& request);
    Json evaluate(const Json& request) const;
    Json cell(const Json& request, Thread thread) const;
    Json table(const Json& request) const;
    Json locate(const Json& request) const;
    Json last_write(const Json& request);
    void resume(const Json& request);

    std::FILE* requests_ = nullptr;
    Thread stopped_;
    Goal goal_ = Goal::anywhere;
    Json order_; // the request that set the goal
    std::uint64_t goal_moment_ = 0, goal_launch_ = 0, goal_block_ = 0;
    std::uint32_t goal_statement_ = 0;
    std::size_t goal_depth_ = 0; // of calls, while stepping
    unsigned goal_thread_ = 0;
    std::vector<std::uint64_t> passes_; // of the goal's statement, by each thread of its block
    Json cells_;

    std::vector<std::vector<Breakpoint>> breakpoints_; // by statement
    std::vector<Watchpoint> watchpoints_;
    std::uint64_t launch_ = 0;
    std::uint64_t findings_ = 0;
    bool has_new_arguments_ = false;
    std::string work_;
    std::map<const Block*, std::uint64_t> block_starts_;
    std::vector<std::uint8_t> alarms_; // by statement
    Writers writers_;
    KnownPointers known_;
    std::map<std::string, Region> arrays_; // of a lab
};

} // namespace gpulab::emulator::debug
