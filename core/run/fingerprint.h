// Tells whether two runs are parts of the same work, wherever their files lie.
#pragma once

#include "model/catalog.h"
#include "session/session.h"

namespace gpulab::host {

// A checksum each.
struct Fingerprint {
    std::string session;
    std::string inputs;
    std::string plugins;
    std::string options;
    // Raised by a release that changes its plugins and can go on with the work of the one before.
    int version = 2;
};

// Sixteen hexadecimal digits, the same on every machine.
std::string checksum(std::string_view text);

// `options` spells out those that change what a case yields.
Fingerprint take_fingerprint(const Session& session, const Catalog& catalog,
                             std::string_view backend, std::string_view options);

// Such as "the session and the plugins"; empty if they match. An upgrade replaces the plugins, so
// those count only within one version.
std::string differences(const Fingerprint& one, const Fingerprint& other);

} // namespace gpulab::host
