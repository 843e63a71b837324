#include "mark/text/source_code.h"

#include <algorithm>
#include <cctype>

namespace gpulab::host {

std::string without_spacing(std::string_view source) {
    std::string text;
    for (std::size_t at = 0; at < source.size();) {
        const std::string_view rest = source.substr(at);
        std::size_t length = 1;
        if (rest.starts_with("//")) {
            length = std::min(rest.find('\n'), rest.size());
        } else if (rest.starts_with("/*")) {
            length = std::min(rest.find("*/", 2), rest.size()) + 2;
        } else if (rest[0] == '"') {
            while (length < rest.size() && rest[length] != '"' && rest[length] != '\n') {
                length += rest[length] == '\\' ? 2 : 1;
            }
            text += rest.substr(0, ++length);
        } else if (std::isspace(static_cast<unsigned char>(rest[0])) == 0) {
            text += rest[0];
        }
        at += length;
    }
    return text;
}

bool defines_solve(std::string_view source) {
    const std::string text = without_spacing(source);
    for (std::size_t at = 0; (at = text.find("voidsolve(", at)) != std::string::npos;) {
        at = text.find_first_of("{;", at);
        if (at != std::string::npos && text[at] == '{') {
            return true;
        }
    }
    return false;
}

bool holds_cuda(std::string_view source) {
    return source.find("__global__") != source.npos || defines_solve(source);
}

} // namespace gpulab::host
