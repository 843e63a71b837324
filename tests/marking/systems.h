// The kinds of Linux that marking may meet.
#pragma once

#include "course.h"

#include <unistd.h>

namespace gpulab::test {

inline bool has_landlock() {
    constexpr long landlock_create_ruleset = 444;
    return syscall(landlock_create_ruleset, nullptr, 0, 1) > 0;
}

// A PATH on which bubblewrap fails as it does in a container.
inline std::string without_bubblewrap(const Course& course) {
    std::filesystem::permissions(
        course.write("bin/bwrap", "#!/bin/sh\necho no namespaces here\nexit 1\n"),
        std::filesystem::perms::owner_all);
    return "PATH=" + (course / "bin").string() + ":/usr/bin:/bin";
}

// It runs its arguments as a command.
inline std::string without_landlock_program() {
    return tree_root() / "libexec/gpulab/tests/without_landlock";
}

} // namespace gpulab::test
