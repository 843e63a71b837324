// Collects what is wrong with a session, so that the user sees all of it at once.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

namespace gpulab::host {

struct Place {
    std::string_view source; // a file or an option, as named by Mistakes::source
    int line = 0;            // from 1; 0 stands for the whole source
    int column = 0;
};

// "week3.yaml:9:7".
std::string to_text(const Place& place);

class Mistakes {
public:
    // The place that stands for a whole file or option. It is valid as long as this object.
    Place source(const std::string& name);

    void add(const Place& place, std::string_view message);
    // For a mistake after which nothing more can be read.
    [[noreturn]] void stop(const Place& place, std::string_view message);
    // Throws a UsageError with one line a mistake, in the order of the sources and their lines.
    void throw_if_any() const;

    // Counts repeats too, so that a caller can tell whether a step went wrong.
    std::size_t count() const { return count_; }

private:
    struct Mistake {
        std::size_t source;
        int line;
        int column;
        std::string text;
        auto operator<=>(const Mistake&) const = default;
    };

    std::string listing() const;

    std::map<std::string, std::size_t, std::less<>> sources_; // with the order of their arrival
    std::set<Mistake> mistakes_; // an alias repeats its anchor's mistakes
    std::size_t count_ = 0;
};

} // namespace gpulab::host
