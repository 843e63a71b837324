#include "debug/debuggee.h"

#include "common/errors.h"
#include "common/names.h"

#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <csignal>

namespace gpulab::host {

namespace {

std::atomic<pid_t> running_debuggee = 0;
std::atomic<int> debuggee_interrupts = 0;

Descriptor listen_at(const std::string& path) {
    sockaddr_un address{AF_UNIX};
    path.copy(address.sun_path, sizeof address.sun_path - 1);
    Descriptor listener(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
    if (path.size() >= sizeof address.sun_path ||
        bind(listener.number(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
        listen(listener.number(), 2) != 0) {
        throw MachineError("cannot make the debugger's socket " + path +
                           "; TMPDIR must name a folder with a short path");
    }
    return listener;
}

} // namespace

void interrupt_debuggee() {
    if (const pid_t process = running_debuggee; process != 0) {
        kill(process, debuggee_interrupts++ == 0 ? SIGINT : SIGKILL);
    }
}

Debuggee::Debuggee(const DebugTarget& target) {
    const std::string path = folder_.path() / "s";
    const Descriptor listener = listen_at(path);
    setenv("GPULAB_DEBUGGER", path.c_str(), 1);
    ending_ = std::async(std::launch::async, [&target]() -> std::string {
        try {
            return target();
        } catch (const std::exception& error) {
            return std::string("The run was cut short: ") + error.what() + '.';
        }
    });
    for (Descriptor* connection : {&channel_, &output_}) {
        for (pollfd waiting{listener.number(), POLLIN}; poll(&waiting, 1, 20) <= 0;) {
            if (ending_.wait_for(std::chrono::seconds(0)) == std::future_status::ready) {
                throw DebugError("it ran no code that was built for the emulator with -G. " +
                                 ending_.get());
            }
        }
        *connection = Descriptor(accept4(listener.number(), nullptr, nullptr, SOCK_CLOEXEC));
    }
    process_ = receive().value_or(Json::object()).value("process", 0);
}

Debuggee::~Debuggee() {
    if (!has_ended() && process_ != 0) {
        kill(process_, SIGKILL);
    }
}

bool Debuggee::read_output() {
    char bytes[65536];
    const ssize_t count = recv(output_.number(), bytes, sizeof bytes, MSG_DONTWAIT);
    if (count > 0) {
        on_event({{"output", std::string(bytes, count)}});
    } else if (count == 0) {
        output_ = Descriptor();
    }
    return count > 0;
}

// What the program has printed comes before any message.
std::optional<Json> Debuggee::receive() {
    while (received_.find('\n') == std::string::npos && !has_ended()) {
        pollfd both[] = {{channel_.number(), POLLIN}, {output_.number(), POLLIN}};
        if (poll(both, 2, -1) > 0 && !read_output() && both[0].revents != 0) {
            char bytes[65536];
            const ssize_t count = read(channel_.number(), bytes, sizeof bytes);
            received_.append(bytes, std::max<ssize_t>(count, 0));
            channel_ = count > 0 ? std::move(channel_) : Descriptor();
        }
    }
    const std::size_t end = received_.find('\n');
    if (end == std::string::npos) {
        return std::nullopt;
    }
    Json message = parse_json(std::string_view(received_).substr(0, end));
    received_.erase(0, end + 1);
    return message;
}

Json Debuggee::ask(const Json& request) {
    write_all(channel_.number(), to_line(request) + '\n');
    const Json reply = receive().value_or(Json{{"error", "the program has ended"}});
    if (reply.contains("answer")) {
        return reply["answer"];
    }
    auto names = reply.value("names", std::vector<std::string>());
    std::ranges::sort(names);
    names.erase(std::ranges::unique(names).begin(), names.end());
    throw DebugError(reply.value("error", "") + suggestion(reply.value("name", ""), names));
}

Json Debuggee::resume(Json request) {
    request["op"] = "resume";
    debuggee_interrupts = 0;
    running_debuggee = process_;
    write_all(channel_.number(), to_line(request) + '\n');
    std::optional<Json> message = receive();
    for (; message && !message->contains("reason"); message = receive()) {
        on_event(*message);
    }
    running_debuggee = 0;
    if (message) {
        return *message;
    }
    const std::string text = ending_.get();
    return {{"reason", "ended"},
            {"text", debuggee_interrupts > 1 ? "The program was ended." : text}};
}

} // namespace gpulab::host
