// Scratch folders, and the places where tests find things.
#pragma once

#include "support/skip.h"

#include <temporary_folder.h>

#include <filesystem>
#include <string>
#include <string_view>

namespace gpulab::test {

class TempDir : public TemporaryFolder {
public:
    std::filesystem::path operator/(const std::filesystem::path& name) const {
        return path() / name;
    }
    // Creates the folders on the way, and returns the full path.
    std::filesystem::path write(const std::filesystem::path& name, std::string_view bytes) const;
};

std::string read_file(const std::filesystem::path& path);

// The build or installed tree that this test program is part of: it holds bin/ and share/.
std::filesystem::path tree_root();

// The folder that GPULAB_TEST_DATA names; empty if it is unset.
std::filesystem::path test_data();

} // namespace gpulab::test

#define SKIP_WITHOUT_DATA()                                                                        \
    SKIP_FOR_LACK(hardware_or_data, !::gpulab::test::test_data().empty(),                          \
                  "GPULAB_TEST_DATA is not set")
