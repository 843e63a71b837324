#include "run/shards.h"

#include "common/errors.h"
#include "common/names.h"
#include "common/numbers.h"

#include <fmt/format.h>

#include <numeric>
#include <set>

namespace gpulab::host {

namespace {

using Groups = std::vector<std::span<const std::size_t>>;

Groups group(std::span<const Case> cases, std::span<const std::size_t> positions, bool by_params) {
    Groups groups;
    for (std::size_t i = 0; i < positions.size(); ++i) {
        const Case& one = cases[positions[i]];
        const Case& last = cases[positions[i == 0 ? 0 : i - 1]];
        if (by_params && i > 0 && one.lab == last.lab && one.given == last.given) {
            groups.back() = {groups.back().data(), groups.back().size() + 1};
        } else {
            groups.push_back(positions.subspan(i, 1));
        }
    }
    return groups;
}

} // namespace

Shard parse_shard(std::string_view text) {
    const std::size_t slash = text.find('/');
    const auto number = parse_unsigned(text.substr(0, slash));
    const auto count = slash == text.npos ? std::nullopt : parse_unsigned(text.substr(slash + 1));
    if (!number || !count || *number < 1 || *number > *count || *count > most_shards) {
        throw UsageError(fmt::format("--shard must be I/N, with 1 <= I <= N <= {}, not {}",
                                     most_shards, in_quotes(text)));
    }
    return {*number, *count};
}

std::string to_text(Shard shard) {
    return fmt::format("{}/{}", shard.number, shard.count);
}

std::vector<std::vector<std::size_t>> split_cases(std::span<const Case> cases,
                                                  std::span<const std::size_t> positions,
                                                  std::size_t parts) {
    Groups groups = group(cases, positions, true);
    if (groups.size() < parts) {
        groups = group(cases, positions, false);
    }
    std::vector<std::vector<std::size_t>> shares(parts);
    std::set<std::pair<std::size_t, std::size_t>> parts_by_size;
    for (std::size_t part = 0; part < parts; ++part) {
        parts_by_size.emplace(0, part);
    }
    for (const auto members : groups) {
        const std::size_t part = parts_by_size.extract(parts_by_size.begin()).value().second;
        shares[part].insert(shares[part].end(), members.begin(), members.end());
        parts_by_size.emplace(shares[part].size(), part);
    }
    return shares;
}

std::vector<std::size_t> positions_in_shard(std::span<const Case> cases, Shard shard) {
    std::vector<std::size_t> all(cases.size());
    std::iota(all.begin(), all.end(), std::size_t{0});
    return split_cases(cases, all, shard.count).at(shard.number - 1);
}

} // namespace gpulab::host
