// The pages that page/embed.cmake builds into the program.
#pragma once

#include <string>

namespace gpulab::host {

extern const std::string_view report_page;
extern const std::string_view profile_page;
extern const std::string_view class_page;
extern const std::string_view history_page;

// Puts the JSON text where the page's scripts look for it.
inline std::string with_data(std::string_view page, std::string_view json) {
    constexpr std::string_view marker = "{{data}}";
    const std::size_t at = page.find(marker);
    std::string whole(page.substr(0, at));
    // With no `<`, no text can end the script element, or open a comment inside it.
    for (const char c : json) {
        if (c == '<') {
            whole += "\\u003c";
        } else {
            whole += c;
        }
    }
    return whole.append(page.substr(at + marker.size()));
}

} // namespace gpulab::host
