#include "run/assemble.h"

#include "common/errors.h"
#include "common/files.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace gpulab::host {

namespace {

namespace fs = std::filesystem;

// Hosts by name, and cuda:2 before cuda:10.
auto device_order(const DeviceIdentity& device) {
    return std::tuple<std::string_view, std::size_t, std::string_view, std::string_view>(
        device.host, device.label.size(), device.label, device.uuid);
}

std::vector<std::string> gaps_in(const Journal& journal) {
    const JournalHeader& header = journal.header;
    std::vector<std::string> gaps = journal.faults;
    std::ranges::sort(gaps);
    gaps.erase(std::ranges::unique(gaps).begin(), gaps.end());
    if (journal.devices.size() < header.expected_devices) {
        gaps.push_back(fmt::format("{} devices were expected, and {} answered",
                                   header.expected_devices, journal.devices.size()));
    }
    const auto count_missing = [&](const DeviceIdentity* device) {
        std::set<std::size_t> done;
        for (const JournalEntry& entry : journal.entries) {
            if (device == nullptr || device_key(entry.result.device) == device_key(*device)) {
                done.insert(entry.position);
            }
        }
        if (done.size() < header.cases) {
            gaps.push_back(fmt::format(
                "unfinished: {} of {} cases have no result{}", header.cases - done.size(),
                header.cases, device ? fmt::format(" on {} {}", device->host, device->label) : ""));
        }
    };
    if (!header.each || journal.devices.empty()) {
        count_missing(nullptr);
        return gaps;
    }
    for (const DeviceRecord& device : journal.devices) {
        count_missing(&device.identity);
    }
    return gaps;
}

Results join(Journal journal, std::vector<std::string> absent) {
    std::ranges::stable_sort(journal.devices, {},
                             [](const DeviceRecord& one) { return device_order(one.identity); });
    // Of two results for one case and device, the failure comes first and is kept.
    std::vector<JournalEntry*> entries;
    entries.reserve(journal.entries.size());
    for (JournalEntry& entry : journal.entries) {
        entries.push_back(&entry);
    }
    std::ranges::stable_sort(entries, {}, [](const JournalEntry* entry) {
        return std::tuple(entry->position, device_order(entry->result.device),
                          !is_failure(entry->result.status));
    });

    const JournalHeader& header = journal.header;
    Results results{header.name, header.seed, header.started, header.environment};
    results.label = header.label;
    results.commit = header.commit;
    results.absent = std::move(absent);
    std::set<std::string> devices;
    for (const DeviceRecord& device : journal.devices) {
        if (devices.insert(device_key(device.identity)).second) {
            results.devices.push_back(device);
        }
    }
    results.cases.reserve(entries.size());
    std::pair<std::size_t, std::string> last;
    for (JournalEntry* entry : entries) {
        std::pair key{entry->position, device_key(entry->result.device)};
        if (key != last) {
            results.cases.push_back(std::move(entry->result));
        }
        last = std::move(key);
    }
    return results;
}

struct Part {
    fs::path folder;
    Journal journal;
};

// Why two runs do not belong together; empty if they do.
std::string mismatch(const JournalHeader& one, const JournalHeader& other) {
    const std::string parts = differences(one.fingerprint, other.fingerprint);
    return parts.empty() && one.shard.count != other.shard.count ? "the number of shards" : parts;
}

// The work that most parts agree on, so that one stale folder cannot exclude the others.
JournalHeader most_common_header(std::span<const Part> parts) {
    const auto count_matches = [&](const Part& part) {
        return std::ranges::count_if(parts, [&](const Part& other) {
            return mismatch(part.journal.header, other.journal.header).empty();
        });
    };
    const Part* best = &parts.front();
    auto most = count_matches(*best);
    for (std::size_t i = 1; i < parts.size() && 2 * most <= std::ssize(parts); ++i) {
        if (const auto count = count_matches(parts[i]); count > most) {
            best = &parts[i];
            most = count;
        }
    }
    return best->journal.header;
}

bool narrows_session(std::string_view argument) {
    return argument.starts_with("--filter=") || argument.starts_with("--variant=") ||
           argument.starts_with("--rerun-failed=");
}

void copy_artifacts(CaseResult& result, const fs::path& from, const fs::path& to) {
    std::erase_if(result.artifacts, [&](const auto& artifact) {
        const fs::path file = fs::path(artifact.second).lexically_normal();
        const bool is_inside = !file.empty() && file.is_relative() && *file.begin() != "..";
        if (!is_inside || !fs::is_regular_file(from / file)) {
            result.warnings.push_back(fmt::format("{} is not in {}", file.string(), from.string()));
            return true;
        }
        create_folder((to / file).parent_path());
        fs::copy_file(from / file, to / file, fs::copy_options::overwrite_existing);
        return false;
    });
}

void add_part(Journal& whole, Part& part, const fs::path& out) {
    whole.header.started = std::min(whole.header.started, part.journal.header.started);
    whole.header.strict = whole.header.strict || part.journal.header.strict;
    std::ranges::move(part.journal.devices, std::back_inserter(whole.devices));
    for (JournalEntry& entry : part.journal.entries) {
        copy_artifacts(entry.result, part.folder, out);
        whole.entries.push_back(std::move(entry));
    }
}

} // namespace

Results results_of(Journal journal) {
    auto gaps = gaps_in(journal);
    return join(std::move(journal), std::move(gaps));
}

Merged merge_runs(std::span<const fs::path> folders, const fs::path& out) {
    std::vector<std::string> absent;
    std::vector<Part> parts;
    for (const fs::path& folder : folders) {
        try {
            parts.push_back({folder, read_journal(folder)});
        } catch (const UsageError& error) {
            absent.push_back(fmt::format("{} is missing: {}", folder.string(), error.what()));
        }
    }
    if (parts.empty()) {
        return {join({}, absent)};
    }

    Journal whole{most_common_header(parts)};
    const std::size_t shard_count = whole.header.shard.count;
    std::set<std::size_t> shards;
    for (Part& part : parts) {
        const JournalHeader& header = part.journal.header;
        const std::string title =
            shard_count == 1
                ? part.folder.string()
                : fmt::format("shard {} in {}", to_text(header.shard), part.folder.string());
        if (const std::string parts_differing = mismatch(whole.header, header);
            !parts_differing.empty()) {
            absent.push_back(fmt::format("{} is foreign, and was left out: it differs in {}", title,
                                         parts_differing));
            continue;
        }
        for (const std::string& gap : gaps_in(part.journal)) {
            absent.push_back(fmt::format("{}: {}", title, gap));
        }
        shards.insert(header.shard.number);
        add_part(whole, part, out);
    }
    for (std::size_t number = 1; number <= shard_count; ++number) {
        if (!shards.contains(number)) {
            absent.push_back(
                fmt::format("shard {} is missing", to_text(Shard{number, shard_count})));
        }
    }
    const bool strict = whole.header.strict;
    const bool narrowed = std::ranges::any_of(whole.header.arguments, narrows_session);
    return {join(std::move(whole), std::move(absent)), strict, narrowed};
}

} // namespace gpulab::host
