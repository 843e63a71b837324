// Splits a session among shards or devices, in the same way on every machine.
#pragma once

#include "session/session.h"

namespace gpulab::host {

struct Shard {
    std::size_t number = 1; // from 1
    std::size_t count = 1;
    bool operator==(const Shard&) const = default;
};

inline constexpr std::size_t most_shards = 100'000;

// Reads "2/5". Throws UsageError.
Shard parse_shard(std::string_view text);
std::string to_text(Shard shard);

// Shares out positions in `cases`, keeping their order. If that leaves no part empty, the variants
// of one set of parameters stay together: they share a reference, and their times are compared.
std::vector<std::vector<std::size_t>>
split_cases(std::span<const Case> cases, std::span<const std::size_t> positions, std::size_t parts);

std::vector<std::size_t> positions_in_shard(std::span<const Case> cases, Shard shard);

} // namespace gpulab::host
