// Text that a POSIX shell reads back as the same words.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace gpulab::host {

using Words = std::vector<std::string>;

// Plain words stay bare, so that commands remain easy to read.
std::string shell_quote(std::string_view word);

std::string shell_command(std::span<const std::string> words);

} // namespace gpulab::host
