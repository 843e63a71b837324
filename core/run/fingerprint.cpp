#include "run/fingerprint.h"

#include "common/names.h"
#include "worker/devices.h"

#include <boost/crc.hpp>
#include <fmt/format.h>

#include <fstream>
#include <set>

namespace gpulab::host {

namespace {

class Checksum {
public:
    void add(std::string_view text) {
        crc_.process_bytes(text.data(), text.size());
        crc_.process_byte(0);
    }

    void add_contents(const std::filesystem::path& path) {
        // Reading a pipe would take its data from the lab.
        if (std::filesystem::is_regular_file(path)) {
            std::ifstream file(path, std::ios::binary);
            std::vector<char> block(65536);
            while (file.read(block.data(), std::ssize(block)).gcount() > 0) {
                crc_.process_bytes(block.data(), static_cast<std::size_t>(file.gcount()));
            }
        }
        add("");
    }

    std::string text() const { return fmt::format("{:016x}", crc_.checksum()); }

private:
    // CRC-64/XZ.
    boost::crc_optimal<64, 0x42F0E1EBA9EA3693, ~0ULL, ~0ULL, true, true> crc_;
};

} // namespace

std::string checksum(std::string_view text) {
    Checksum sum;
    sum.add(text);
    return sum.text();
}

Fingerprint take_fingerprint(const Session& session, const Catalog& catalog,
                             std::string_view backend, std::string_view options) {
    Checksum of_session;
    for (const auto& file : session.files) {
        of_session.add_contents(file);
    }
    std::set<std::string> labs;
    for (const Case& one : session.cases) {
        of_session.add(fmt::format("{} {}", one.id, one.seed));
        labs.insert(one.lab);
    }
    Checksum of_inputs;
    for (const auto& file : session.inputs) {
        of_inputs.add_contents(file);
    }
    Checksum of_plugins;
    of_plugins.add_contents(backend_library(backend));
    for (const std::string& lab : labs) {
        if (const Plugin* plugin = catalog.find_plugin(lab, backend)) {
            of_plugins.add_contents(plugin->file);
        }
    }
    Checksum of_options;
    of_options.add(backend);
    of_options.add(options);
    return {of_session.text(), of_inputs.text(), of_plugins.text(), of_options.text()};
}

std::string differences(const Fingerprint& one, const Fingerprint& other) {
    std::vector<std::string> parts;
    const auto note = [&](std::string Fingerprint::* part, const char* words) {
        if (one.*part != other.*part) {
            parts.emplace_back(words);
        }
    };
    note(&Fingerprint::session, "the session or its seed");
    note(&Fingerprint::inputs, "the input files");
    if (one.version == other.version) {
        note(&Fingerprint::plugins, "the plugins");
    }
    note(&Fingerprint::options,
         "the options (--device, --assume, --no-timing, --profile or --sanitize)");
    return join_words(parts, "and");
}

} // namespace gpulab::host
