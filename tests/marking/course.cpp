#include "course.h"

#include <regex>
#include <sstream>

namespace gpulab::test {

namespace fs = std::filesystem;

std::string adding(const std::string& kernel) {
    return "#include \"problem.h\"\n"
           "__global__ void add(Problem p) {\n"
           "    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;\n"
           "    if (i < p.n) { " +
           kernel +
           " }\n"
           "}\n"
           "void solve(const Problem& p) { add<<<p.n / 256 + 1, 256>>>(p); }\n";
}

std::string in_utf16(const std::string& ascii) {
    std::string bytes = "\xFF\xFE";
    for (const char letter : ascii) {
        bytes += {letter, '\0'};
    }
    return bytes;
}

Course::Course(const std::string& more) {
    write("week3.yaml",
          "title: Week 3\nexercises:\n  - {exercise: vector_add/thread_per_element, " + more +
              "}\n");
}

void Course::copy_fixture(const std::string& name) const {
    fs::copy(tree_root() / "libexec/gpulab/tests/marking_fixtures" / name, path(),
             fs::copy_options::recursive | fs::copy_options::overwrite_existing);
}

void Course::write_all(const std::string& folder, const Files& files) const {
    for (const auto& [name, bytes] : files) {
        write(fs::path(folder) / name, bytes);
    }
}

void Course::python(const std::string& script) const {
    const Outcome outcome =
        run_program({"python3", "-X", "utf8", "-c", "import io, os, tarfile, zipfile\n" + script},
                    surroundings());
    INFO(outcome.err);
    REQUIRE(outcome.exit_code == 0);
}

std::string Course::zipped(const Files& files) const {
    fs::remove_all(path() / "packed");
    write_all("packed", files);
    python("import shutil; shutil.make_archive('packed', 'zip', 'packed')");
    return read_file(path() / "packed.zip");
}

Files Course::unzipped(const std::string& zip) const {
    const fs::path folder = path() / "unpacked";
    fs::remove_all(folder);
    fs::create_directory(folder);
    python("zipfile.ZipFile('" + zip + "').extractall('unpacked')");
    Files files;
    for (const auto& entry : fs::recursive_directory_iterator(folder)) {
        if (entry.is_regular_file()) {
            files[entry.path().lexically_relative(folder)] = read_file(entry);
        }
    }
    return files;
}

Outcome Course::mark(const std::string& download, Arguments more,
                     const Arguments& environment) const {
    if (std::ranges::count(more, "--resume") == 0) {
        fs::remove_all(path() / "out");
    }
    more.insert(more.begin(),
                {"mark", "week3.yaml", download, "--out", "out", "--device", "emulator"});
    return gpulab(more, environment);
}

Files Course::column(const std::string& file, const std::string& key,
                     const std::string& title) const {
    Files cells;
    for (const auto& [name, row] : csv_rows(file, key)) {
        cells[name] = row.at(title);
    }
    return cells;
}

Files Course::changes() const {
    Files changes;
    for (CsvRow& row : csv_list("out/changes.csv")) {
        changes[row["id"]] = row["before"] + ' ' + row["after"] + ' ' + row["causes"];
    }
    return changes;
}

std::string Course::first_finding(const std::string& student) const {
    for (const fs::path& file : fs::directory_iterator(path() / "out/students")) {
        if (file.filename().string().starts_with(student + '-')) {
            const std::string page = read_file(file);
            Json data;
            std::istringstream(page.substr(page.find("{\"title\""))) >> data;
            const Json& finding = data.at("exercises").at(0).at("findings").at(0);
            const std::string place =
                finding.at("file").get<std::string>() + ':' + finding.at("line").dump();
            return finding.at("kind").get<std::string>() +
                   (finding.at("line") == 0 ? "" : ' ' + place);
        }
    }
    return "no page";
}

std::string places_in(const std::string& message, const std::string& file) {
    const std::regex place("(?:^|\n)[^ \n]*" + file + R"(:(\d+:\d+): )");
    std::string places;
    for (std::sregex_iterator at(message.begin(), message.end(), place), end; at != end; ++at) {
        places += (places.empty() ? "" : " ") + at->str(1);
    }
    return places;
}

bool has_sandbox() {
    return is_installed("bwrap") &&
           run_program({"bwrap", "--unshare-all", "--ro-bind", "/", "/", "--proc", "/proc", "true"})
                   .exit_code == 0;
}

} // namespace gpulab::test
