// What a run, or one entry of its `cases`, asks for, before the sweeps are multiplied out.
#pragma once

#include "session/session.h"
#include "session/sweep.h"

namespace gpulab::host {

// A run starts from its session's group, and an entry of `cases` from its run's.
struct Group {
    Place place;
    const LabDescription* lab = nullptr;
    std::vector<const VariantDescription*> variants;
    std::vector<std::shared_ptr<const Sweep>> sweeps; // the first varies slowest
    Named<Scalar> expect;
    std::vector<Need> needs;
    bool may_skip = false;
    std::uint64_t seed = Case{}.seed;
    std::chrono::milliseconds timeout = Case{}.timeout;
    bool overridden = false; // --set replaced a value that the session gave

    // Replaces any sweep of the same parameter, and says whether there was one.
    bool set(std::shared_ptr<const Sweep> sweep);
    // A real, because the product of a few sweeps can pass 2^64.
    double case_count() const;
};

struct SessionFile {
    std::string name;
    std::uint64_t seed = 1;
    std::vector<Group> groups; // only those without a mistake
};

// Reads one session after another, and keeps their sum within the limit on cases.
class GroupReader {
public:
    GroupReader(std::span<const LabDescription> labs, Mistakes& mistakes)
        : labs_(labs), mistakes_(mistakes) {}

    SessionFile read_session(const YamlNode& root, const std::filesystem::path& folder);
    // A group of all the lab's variants; nothing if there is no such lab.
    std::optional<Group> group_of_lab(const YamlNode& name, Group group);
    // A group for each entry of `cases`, which holds only parameters.
    std::vector<Group> read_variant_cases(const LabDescription& lab, const std::string& variant,
                                          const YamlNode& cases,
                                          const std::filesystem::path& folder);

private:
    void read_run(const YamlNode& run, const Group& session, std::vector<Group>& groups);
    void read_shared_keys(const YamlNode& map, Group& group);
    void read_lab_keys(const YamlNode& map, Group& group);
    void read_variants(const YamlNode& map, Group& group);
    void read_params(const YamlNode& params, Group& group);
    void read_expect(const YamlNode& expect, Group& group);
    void read_requires(const YamlNode& needs, Group& group);
    void count_cases(double count, const Place& place);

    std::span<const LabDescription> labs_;
    Mistakes& mistakes_;
    std::filesystem::path folder_;
    double cases_ = 0;
};

} // namespace gpulab::host
