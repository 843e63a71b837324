#include "debug/views.h"

#include "common/names.h"

#include <fmt/format.h>

#include <bit>
#include <filesystem>
#include <fstream>

namespace gpulab::host {

namespace {

std::string doing(const Json& thread) {
    static const std::map<std::string, std::string> words{
        {"running", "active"},
        {"ready", "waiting for its turn"},
        {"at_barrier", "waiting at the barrier"},
        {"in_warp_call", "waiting for other lanes"},
        {"polling", "waiting in a loop"},
        {"not_started", "not started"},
        {"ended", "ended"}};
    const std::string state = thread["state"];
    return words.at(state) + (!thread.contains("line") ? ""
                              : state == "ready" || state == "ended"
                                  ? ", after " + place_name(thread)
                                  : " at " + place_name(thread));
}

} // namespace

std::string place_name(const Json& place) {
    return fmt::format("{}:{}", std::filesystem::path(place.value("file", "")).filename().string(),
                       place.value("line", 0));
}

std::string source_view(const Json& place, int around) {
    const int wanted = place["line"];
    std::ifstream file(place.value("file", ""));
    std::string text, line;
    for (int number = 1; number <= wanted + around && std::getline(file, line); ++number) {
        if (number >= wanted - around) {
            text +=
                fmt::format("{:>5} {} {}\n", number, around != 0 && number == wanted ? '>' : '|',
                            line.substr(0, line.find_last_not_of("\r \t") + 1));
        }
    }
    return text;
}

std::string stop_view(const Json& stop) {
    const std::string reason = stop["reason"], problem = stop.value("problem", "");
    const int number = stop.value("number", 0);
    std::string text = stop.value("text", "");
    if (!stop.contains("name")) {
        return text.ends_with('\n') ? text : text + '\n';
    }
    if (reason == "watchpoint") {
        text = fmt::format("Watchpoint {}: it was {}, and is now {}.\n", number,
                           stop.value("old", ""), stop.value("new", ""));
    } else if (reason == "other_thread") {
        text = "That thread has ended. Another runs next.\n";
    } else if (!problem.empty()) {
        text = fmt::format("The condition cannot be tested: {}.\n", problem);
    }
    const std::string start =
        reason == "breakpoint" ? fmt::format("Breakpoint {}, in", number) : "In";
    if (stop["calls"].empty()) {
        return fmt::format(
            "{}{} {} of {}, {}\n", text, start, stop.value("name", ""), stop.value("kernel", ""),
            stop["state"] == "not_started" ? "which has not started" : "at no line of yours");
    }
    const Json& call = stop["calls"][0];
    return fmt::format("{}{} {}, {} at {}{}\n{}", text, start, stop.value("name", ""),
                       call.value("function", ""), place_name(call),
                       stop["state"] == "running" ? ""
                                                  : " (" + doing({{"state", stop["state"]}}) + ')',
                       source_view(call));
}

std::string cells_view(const Json& cells, const Json& threads, std::size_t first,
                       std::size_t width) {
    std::vector<std::string> texts;
    std::size_t widest = 2;
    for (const Json& cell : cells) {
        widest = std::max(
            widest, texts.emplace_back(cell.is_null() ? "." : cell.get<std::string>()).size());
    }
    const std::size_t columns =
        std::min(std::bit_floor(std::max<std::size_t>(84 / (widest + 1), 1)), width);
    const std::size_t name_width =
        std::max<std::size_t>(threads.back().value("name", "").size(), 6);
    std::string text = fmt::format("{:>{}} |", "thread", name_width);
    for (std::size_t column = 0; column < std::min(columns, texts.size()); ++column) {
        text += fmt::format(" {:>{}}", fmt::format("+{}", column),
                            std::max<std::size_t>(widest, columns > 10 ? 3 : 2));
    }
    for (std::size_t i = 0, column = 0; i < texts.size(); ++i, ++column) {
        if (i == 0 || column == columns || (first + i) % width == 0) {
            text += fmt::format("\n{:>{}} |", threads[first + i].value("name", ""), name_width);
            column = 0;
        }
        text +=
            fmt::format(" {:>{}}", texts[i], std::max<std::size_t>(widest, columns > 10 ? 3 : 2));
    }
    text += '\n';
    text +=
        std::ranges::count(texts, ".") != 0 ? "A . is a thread that is not at this line.\n" : "";
    return text + (std::ranges::count(texts, "?") != 0
                       ? "A ? is one in which it cannot be worked out.\n"
                       : "");
}

std::string threads_view(const Json& threads) {
    std::vector<std::pair<std::string, std::string>> groups; // what they do, and their names
    for (std::size_t first = 0, last = 0; first < threads.size(); first = ++last) {
        const std::string what = doing(threads[first]);
        while (last + 1 < threads.size() &&
               threads[last + 1].value("index", 0UL) == threads[last].value("index", 0UL) + 1 &&
               doing(threads[last + 1]) == what) {
            ++last;
        }
        auto group = std::ranges::find(groups, what, &decltype(groups)::value_type::first);
        std::string& names =
            (group != groups.end() ? *group : groups.emplace_back(what, "")).second;
        names += (names.empty() ? "" : ", ") + threads[first].value("name", "") +
                 (last == first ? "" : " to " + threads[last].value("name", ""));
    }
    std::string text;
    for (const auto& [what, names] : groups) {
        text += fmt::format("{}: {}\n", what, names);
    }
    return text;
}

} // namespace gpulab::host
