// The text that yaml-cpp reads, and the way back from its byte offsets to the user's file.
#pragma once

#include "session/mistakes.h"

#include <vector>

namespace gpulab::host {

// Why a text cannot be read at all.
struct SyntaxError {
    Place place;
    std::string message;
};

class YamlSource {
public:
    YamlSource(std::string_view bytes, const Place& whole);

    const std::string& text() const { return text_; }
    char character(int offset) const { return text_[within_file(offset)]; }
    // Columns count characters, as an editor does.
    Place place(int offset) const;
    // yaml-cpp says where it gave up, which for the usual slips is not what to mend.
    SyntaxError explain(int offset, std::string_view cause) const;

private:
    std::size_t within_file(int offset) const;

    std::string text_;
    std::vector<Place> places_; // of each byte of the file that `text_` keeps, and of its end
};

} // namespace gpulab::host
