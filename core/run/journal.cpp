#include "run/journal.h"

#include "common/files.h"
#include "model/json.h"
#include "results/results_file.h"
#include "results/verdict.h"

#include <fmt/format.h>

namespace gpulab::host {

namespace {

namespace fs = std::filesystem;

Json header_json(const JournalHeader& header) {
    Json json;
    json["format"] = results_format;
    json["name"] = header.name;
    json["seed"] = header.seed;
    json["started"] = header.started;
    json["environment"] = header.environment;
    json["fingerprint"]["session"] = header.fingerprint.session;
    json["fingerprint"]["inputs"] = header.fingerprint.inputs;
    json["fingerprint"]["plugins"] = header.fingerprint.plugins;
    json["fingerprint"]["options"] = header.fingerprint.options;
    json["shard"] = to_text(header.shard);
    json["cases"] = header.cases;
    json["each"] = header.each;
    json["strict"] = header.strict;
    json["expected_devices"] = header.expected_devices;
    json["sessions"] = header.sessions;
    json["arguments"] = header.arguments;
    return json;
}

JournalHeader read_header(const Json& json) {
    JournalHeader header;
    json.at("name").get_to(header.name);
    json.at("seed").get_to(header.seed);
    json.at("started").get_to(header.started);
    read_optional(json, "environment", header.environment);
    json.at("fingerprint").at("session").get_to(header.fingerprint.session);
    json.at("fingerprint").at("inputs").get_to(header.fingerprint.inputs);
    json.at("fingerprint").at("plugins").get_to(header.fingerprint.plugins);
    json.at("fingerprint").at("options").get_to(header.fingerprint.options);
    header.shard = parse_shard(json.at("shard").get<std::string>());
    json.at("cases").get_to(header.cases);
    json.at("each").get_to(header.each);
    json.at("strict").get_to(header.strict);
    json.at("expected_devices").get_to(header.expected_devices);
    json.at("sessions").get_to(header.sessions);
    json.at("arguments").get_to(header.arguments);
    return header;
}

// A device is recorded before it is opened, and again with its ceilings.
void remember(Journal& journal, const DeviceRecord& device) {
    for (DeviceRecord& known : journal.devices) {
        if (device_key(known.identity) == device_key(device.identity)) {
            known.ceilings = device.ceilings ? device.ceilings : known.ceilings;
            return;
        }
    }
    journal.devices.push_back(device);
}

bool read_record(std::string_view line, Journal& journal) {
    try {
        const Json json = parse_json(line);
        if (json.contains("case")) {
            journal.entries.push_back(
                {json.at("position").get<std::size_t>(), json.at("case").get<CaseResult>()});
        } else if (json.contains("device")) {
            remember(journal, json.at("device").get<DeviceRecord>());
        } else if (json.contains("fault")) {
            journal.faults.push_back(json.at("fault").get<std::string>());
        } else if (json.contains("resumed")) {
            journal.faults.clear();
        }
        return true;
    } catch (const std::exception&) {
        return false;
    }
}

// Also gives the place where the last whole record ends.
std::pair<Journal, std::size_t> parse_journal(std::string_view text, const fs::path& origin) {
    const auto line_end = [&](std::size_t from) {
        return std::min(text.find('\n', from), text.size());
    };
    std::size_t whole = line_end(0);
    Journal journal;
    try {
        const Json first = parse_json(text.substr(0, whole));
        check_format(first, origin.string());
        journal.header = read_header(first);
    } catch (const UsageError&) {
        throw;
    } catch (const std::exception& error) {
        throw UsageError(fmt::format("{}:1: the journal's header cannot be read: {}",
                                     origin.string(), cause_of(error)));
    }
    for (std::size_t start = whole + 1; start < text.size(); start = line_end(start) + 1) {
        if (read_record(text.substr(start, line_end(start) - start), journal)) {
            whole = line_end(start);
        }
    }
    return {std::move(journal), whole};
}

[[noreturn]] void refuse_to_overwrite(const fs::path& folder, bool can_resume) {
    throw UsageError(fmt::format("{} already holds results; choose another --out{}",
                                 folder.string(),
                                 can_resume ? ", or add --resume to finish that run" : ""));
}

// A journal beside merged results would make them look like a run.
fs::path journal_to_open(const fs::path& folder) {
    if (fs::exists(folder / "results.json") && !fs::exists(journal_path(folder))) {
        refuse_to_overwrite(folder, false);
    }
    return journal_path(folder);
}

} // namespace

fs::path journal_path(const fs::path& folder) {
    return folder / "journal.jsonl";
}

Journal read_journal(const fs::path& folder) {
    return parse_journal(read_file(journal_path(folder)), journal_path(folder)).first;
}

void check_continues(const JournalHeader& earlier, const JournalHeader& now,
                     const fs::path& folder) {
    if (const auto changed = differences(earlier.fingerprint, now.fingerprint); !changed.empty()) {
        throw UsageError(fmt::format("cannot resume {}: {} changed since it began; use a new --out",
                                     folder.string(), changed));
    }
    if (earlier.shard != now.shard) {
        throw UsageError(fmt::format("cannot resume {} as shard {}: it holds shard {}",
                                     folder.string(), to_text(now.shard), to_text(earlier.shard)));
    }
}

JournalWriter::JournalWriter(const fs::path& folder, const JournalHeader& header, bool resume)
    : file_(journal_to_open(folder)), journal_{header} {
    const std::string text = file_.contents();
    const bool has_begun = text.find('\n') != std::string::npos;
    if (has_begun ? !resume : fs::exists(folder / "results.json")) {
        refuse_to_overwrite(folder, has_begun);
    }
    std::size_t whole = 0;
    if (has_begun) {
        std::tie(journal_, whole) = parse_journal(text, journal_path(folder));
        check_continues(journal_.header, header, folder);
        journal_.faults.clear();
    }
    if (whole < text.size()) {
        file_.truncate(whole);
    }
    file_.append(has_begun ? '\n' + to_line({{"resumed", header.started}})
                           : to_line(header_json(header)));
}

void JournalWriter::add(const DeviceRecord& device) {
    file_.append(to_line({{"device", device}}));
    remember(journal_, device);
}

void JournalWriter::add(JournalEntry entry) {
    file_.append(to_line({{"position", entry.position}, {"case", entry.result}}));
    journal_.entries.push_back(std::move(entry));
}

void JournalWriter::add_fault(const std::string& fault) {
    file_.append(to_line({{"fault", fault}}));
    journal_.faults.push_back(fault);
}

} // namespace gpulab::host
