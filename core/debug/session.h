// What the debugger can do, for the terminal and for editors alike. To go back in time, it starts a
// new run and lets that come to the same moment.
#pragma once

#include "debug/debuggee.h"

namespace gpulab::host {

// All of its functions throw DebugError, and then leave the session as it was.
class DebugSession {
public:
    struct Point {
        std::string where; // or what is watched
        std::string condition{};
        bool is_watch = false;
    };
    using Print = std::function<void(std::string_view)>;

    // The program's output goes to `print` too.
    DebugSession(DebugTarget target, Print printer);

    // Returns its "number", "file" and "line".
    Json add_breakpoint(const std::string& where, const std::string& condition);
    // Returns its "number" and "value".
    Json add_watchpoint(const std::string& expression);
    void remove(int number);
    const std::map<int, Point>& points() const { return points_; }

    // Each of these ends at a new stop.
    void run(const std::string& input = "");
    void resume(const std::string& goal); // anywhere, step, next or finish
    void go_to_writer(const std::string& expression);
    // `indices` has "to_block", "to_thread" or both.
    void go_to_thread(const Json& indices);
    // Chooses another thread of the stopped block, wherever that is.
    void look_at(int thread);

    // A cell for each thread of the block, as it passes this line in the same round; null if it
    // never does.
    Json values_in_block(const std::string& expression);
    // About the chosen thread and call, unless the request names others.
    Json ask(Json request);

    // Its "reason", and for a thread its "name" and "calls". A "text" says more.
    const Json& stop() const { return stop_; }
    bool is_running() const { return has_started_ && !debuggee_->has_ended(); }
    // How many stops there have been.
    std::uint64_t stops() const { return stops_; }

    const Print print;
    std::size_t level = 0; // of the chosen call

private:
    Debuggee& ready();
    void restart();
    void adopt(std::unique_ptr<Debuggee> debuggee);
    void go_on(Json request);
    std::pair<std::unique_ptr<Debuggee>, Json> repeat(Json goal) const;
    void arrive(Json stop);
    Json this_pass() const;

    const DebugTarget target_;
    std::unique_ptr<Debuggee> debuggee_;
    bool has_started_ = false;
    std::string input_ = "/dev/null";
    Json stop_ = Json::object();
    std::uint64_t stops_ = 0;
    std::map<int, Point> points_;
    int last_number_ = 0;
    std::uint64_t known_findings_ = 0; // that it has gone back for, and so passes by
};

} // namespace gpulab::host
