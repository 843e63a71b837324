#include "workspace.h"

#include <sstream>

namespace gpulab::test {

namespace {

std::vector<std::string> split_csv(const std::string& line) {
    std::vector<std::string> cells(1);
    bool in_quotes = false;
    for (std::size_t i = 0; i < line.size(); ++i) {
        if (line[i] == '"' && (!in_quotes || line[i + 1] != '"')) {
            in_quotes = !in_quotes;
        } else if (line[i] == ',' && !in_quotes) {
            cells.emplace_back();
        } else {
            cells.back() += line[i];
            i += line[i] == '"' ? 1 : 0;
        }
    }
    return cells;
}

} // namespace

Surroundings Workspace::surroundings(const Arguments& environment) const {
    Surroundings result{path(), {"XDG_CACHE_HOME=" + (path() / "cache").string()}};
    result.environment.insert(result.environment.end(), environment.begin(), environment.end());
    return result;
}

Outcome Workspace::gpulab(const Arguments& arguments, const Arguments& environment) const {
    return run_gpulab(arguments, surroundings(environment));
}

Outcome Workspace::check(Arguments arguments, const Arguments& environment) const {
    arguments.insert(arguments.begin(), {"check", "--device", "emulator"});
    return gpulab(arguments, environment);
}

std::vector<CsvRow> Workspace::csv_list(const std::string& file) const {
    std::istringstream lines(read_file(path() / file));
    std::string line;
    std::getline(lines, line);
    const std::vector<std::string> titles = split_csv(line);
    std::vector<CsvRow> rows;
    while (std::getline(lines, line)) {
        const std::vector<std::string> cells = split_csv(line);
        REQUIRE(cells.size() == titles.size());
        CsvRow& row = rows.emplace_back();
        for (std::size_t i = 0; i < cells.size(); ++i) {
            row[titles[i]] = cells[i];
        }
    }
    return rows;
}

std::map<std::string, CsvRow> Workspace::csv_rows(const std::string& file,
                                                  const std::string& key) const {
    std::map<std::string, CsvRow> rows;
    for (const CsvRow& row : csv_list(file)) {
        REQUIRE(rows.emplace(row.at(key), row).second);
    }
    return rows;
}

std::set<std::string> findings_in(const Json& file) {
    std::set<std::string> found;
    for (const Json& one : file.at("cases")) {
        for (const Json& finding : one.at("findings")) {
            const std::string kind = finding.at("kind");
            found.insert(kind);
            if (finding.contains("array")) {
                found.insert(kind + ' ' + finding.at("array").get<std::string>() + '[' +
                             finding.at("index").dump() + ']');
            }
            for (const Json& place : finding.at("places")) {
                found.insert(kind + ':' + place.at("line").dump());
            }
        }
    }
    return found;
}

std::filesystem::path solutions_folder() {
    return tree_root() / "libexec/gpulab/tests/solutions";
}

std::string right_solution(const std::string& exercise) {
    return read_file(solutions_folder() / (exercise + ".cu"));
}

std::string edited(std::string text, std::string_view old, std::string_view replacement) {
    const std::size_t at = text.find(old);
    INFO("editing ", std::string(old));
    REQUIRE(at != std::string::npos);
    REQUIRE(text.find(old, at + 1) == std::string::npos);
    return text.replace(at, old.size(), replacement);
}

std::string starting_with(const std::string& solution, const std::string& statement) {
    const std::string head = "void solve(const Problem& p) {";
    return edited(solution, head, head + statement);
}

} // namespace gpulab::test
