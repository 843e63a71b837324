// journal.jsonl: a line for each case or mark, written the moment it is known.
// docs/results.md has the format.
#pragma once

#include "common/descriptor.h"
#include "model/mark.h"
#include "run/fingerprint.h"
#include "run/shards.h"

#include <mutex>

namespace gpulab::host {

struct JournalHeader {
    std::string name;
    std::uint64_t seed = 1;
    std::string started;
    Named<std::string> environment;
    Fingerprint fingerprint;
    Shard shard;
    std::size_t cases = 0; // in this shard
    bool each = false;     // every device runs all of them
    bool strict = false;
    std::size_t expected_devices = 0;
    std::vector<std::string> sessions; // with `arguments`, the command that began the run
    std::vector<std::string> arguments;
    std::string label;
    std::string commit;
};

struct JournalEntry {
    std::size_t position = 0; // of the case in the whole session
    CaseResult result;
};

struct Journal {
    JournalHeader header;
    std::vector<DeviceRecord> devices{};
    std::vector<JournalEntry> entries{};
    std::vector<std::string> faults{}; // of the machine, since the run last began or resumed
    std::vector<Mark> marks{};
};

std::filesystem::path journal_path(const std::filesystem::path& folder);

// A line that cannot be read counts as never written. Throws UsageError.
Journal read_journal(const std::filesystem::path& folder);

// Throws UsageError unless `now` may resume the run that `folder` holds.
void check_continues(const JournalHeader& earlier, const JournalHeader& now,
                     const std::filesystem::path& folder);

// Owns an output folder for as long as it lives; with an empty `folder`, it keeps the journal in
// memory only. Any thread may add to it. A failed write throws MachineError.
class JournalWriter {
public:
    // Throws UsageError if another run is using the folder, or if it holds earlier results that
    // are not to be resumed or that `header` does not continue.
    JournalWriter(const std::filesystem::path& folder, const JournalHeader& header, bool resume);

    void add(const DeviceRecord& device);
    void add(JournalEntry entry);
    void add(Mark mark);
    void add_fault(const std::string& fault);

    // Not while a thread may add.
    const Journal& journal() const { return journal_; }
    Journal take() { return std::move(journal_); }

private:
    void append(const std::string& line);

    std::mutex mutex_;
    std::filesystem::path path_;
    Descriptor file_;
    int error_ = 0; // once a write has failed, nothing may follow its torn line
    Journal journal_;
};

} // namespace gpulab::host
