#include "run/journal.h"

#include "common/errors.h"
#include "common/files.h"
#include "model/json.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

namespace gpulab::host {

void to_json(Json& json, const Shard& shard) {
    json = to_text(shard);
}

void from_json(const Json& json, Shard& shard) {
    shard = parse_shard(json.get<std::string>());
}

// clang-format off
GPULAB_JSON(Fingerprint, REQUIRED_KEYS(session, inputs, plugins, options) OPTIONAL_KEYS(version))
GPULAB_JSON(JournalHeader, REQUIRED_KEYS(name, seed, started) OPTIONAL_KEYS(label, commit, environment)
            REQUIRED_KEYS(fingerprint, shard, cases, each, strict, expected_devices, sessions,
                          arguments))
// clang-format on

namespace {

namespace fs = std::filesystem;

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
        } else if (json.contains("mark")) {
            journal.marks.push_back(json.at("mark").get<Mark>());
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
        first.get_to(journal.header);
        journal.header.fingerprint.version = first.at("fingerprint").value("version", 1);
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

// The lock guards the whole folder.
Descriptor open_and_lock(const fs::path& path) {
    create_folder(path.parent_path());
    Descriptor file(open(path.c_str(), O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
    if (!file.is_open()) {
        throw MachineError(fmt::format("cannot write {}: {}", path.string(), errno_text()));
    }
    // Other errors come from file systems that have no locks, where a run must still be possible.
    if (flock(file.number(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        throw UsageError(fmt::format("{} is in use by another run", path.parent_path().string()));
    }
    return file;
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
    : path_(journal_path(folder)), journal_{header} {
    if (folder.empty()) {
        return;
    }
    // A journal beside merged results would make them look like a run.
    if (fs::exists(folder / "results.json") && !fs::exists(journal_path(folder))) {
        refuse_to_overwrite(folder, false);
    }
    file_ = open_and_lock(path_);
    const std::string text = fs::is_regular_file(path_) ? read_file(path_) : "";
    const bool has_begun = text.find('\n') != std::string::npos;
    if (has_begun ? !resume : fs::exists(folder / "results.json")) {
        refuse_to_overwrite(folder, has_begun);
    }
    std::size_t whole = 0;
    if (has_begun) {
        std::tie(journal_, whole) = parse_journal(text, journal_path(folder));
        check_continues(journal_.header, header, folder);
        journal_.faults.clear();
        if (journal_.header.fingerprint.version != header.fingerprint.version) {
            fmt::print(stderr,
                       "gpulab: another release of gpulab began {}, so its plugins cannot be "
                       "compared with these\n",
                       folder.string());
        }
    }
    if (whole < text.size() && ftruncate(file_.number(), static_cast<off_t>(whole)) != 0) {
        error_ = errno;
    }
    Json first{{"format", results_format}};
    first.update(Json(header));
    append(has_begun ? '\n' + to_line({{"resumed", header.started}}) : to_line(first));
}

// Not synced: what the kernel holds survives kill -9, and a power cut costs only a few reruns.
void JournalWriter::append(const std::string& line) {
    if (file_.is_open() && error_ == 0 && !write_all(file_.number(), line + '\n')) {
        error_ = errno;
    }
    if (error_ != 0) {
        throw MachineError(fmt::format("cannot write {}: {}", path_.string(), errno_text(error_)));
    }
}

void JournalWriter::add(const DeviceRecord& device) {
    const std::lock_guard lock(mutex_);
    append(to_line({{"device", device}}));
    remember(journal_, device);
}

void JournalWriter::add(JournalEntry entry) {
    const std::lock_guard lock(mutex_);
    append(to_line({{"position", entry.position}, {"case", entry.result}}));
    journal_.entries.push_back(std::move(entry));
}

void JournalWriter::add(Mark mark) {
    const std::lock_guard lock(mutex_);
    append(to_line({{"mark", mark}}));
    journal_.marks.push_back(std::move(mark));
}

void JournalWriter::add_fault(const std::string& fault) {
    const std::lock_guard lock(mutex_);
    append(to_line({{"fault", fault}}));
    journal_.faults.push_back(fault);
}

} // namespace gpulab::host
