// Any bytes must give either cases with distinct ids, or a UsageError that names the file.
#include "../session/sample_labs.h"
#include "common/errors.h"

#include <temporary_folder.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <set>

namespace {

namespace fs = std::filesystem;

struct Scratch {
    gpulab::TemporaryFolder temporary;
    fs::path folder = temporary.path();

    Scratch() {
        std::ofstream(folder / "a.dat") << "1\n";
        std::ofstream(folder / "b.dat") << "1\n";
    }
};

void require(bool holds) {
    if (!holds) {
        std::abort();
    }
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace gpulab;
    static const Scratch scratch;
    static const auto labs = test::sample_labs();

    // Without slashes, a glob cannot wander over the whole disk.
    std::string text(data, data + size);
    std::ranges::replace(text, '/', '_');
    const std::vector files{scratch.folder / "s.yaml"};
    std::ofstream(files[0], std::ios::binary) << text;
    try {
        const host::Session session = host::load_sessions(files, labs, {}, test::plan_nothing);
        std::set<std::string> ids;
        for (const host::Case& one : session.cases) {
            require(ids.insert(one.id).second);
        }
        require(!ids.empty());
    } catch (const host::UsageError& error) {
        require(std::string_view(error.what()).starts_with(files[0].string() + ":"));
    }
    return 0;
}
