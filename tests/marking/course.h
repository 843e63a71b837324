// An instructor's folder, with an assignment and what a class handed in.
#pragma once

#include "student/workspace.h"

namespace gpulab::test {

using Files = std::map<std::string, std::string>; // by path

inline constexpr const char* usual_file = "thread_per_element.cu";

// For vector_add/thread_per_element. `kernel` is run by each thread whose `i` is below n.
std::string adding(const std::string& kernel = "p.c[i] = p.a[i] + p.b[i];");

// Wrong in one of the exercise's five cases.
inline std::string nearly_right() {
    return adding("p.c[i] = p.a[i] + p.b[i] + (p.n == 33);");
}

// Gets 0, and is quick to mark.
inline constexpr const char* unfinished = "#error unfinished\nvoid solve(const Problem&) {}\n";

std::string in_utf16(const std::string& ascii);

class Course : public Workspace {
public:
    // `more` goes into the entry of the exercise in week3.yaml.
    explicit Course(const std::string& more = "points: 10");

    void copy_fixture(const std::string& name) const;
    void write_all(const std::string& folder, const Files& files) const;
    // Python makes and reads the zip files, so that libarchive is not its own judge.
    std::string zipped(const Files& files) const;
    Files unzipped(const std::string& zip) const;
    // Runs the script in this folder, with tarfile and zipfile imported.
    void python(const std::string& script) const;

    // `gpulab mark week3.yaml DOWNLOAD --out out`, in place of any earlier `out`.
    Outcome mark(const std::string& download, Arguments more = {},
                 const Arguments& environment = {}) const;
    // The rows of out/marks.csv, by id.
    std::map<std::string, CsvRow> rows() const { return csv_rows("out/marks.csv", "id"); }
    // A column of such a file, by the cells of another.
    Files column(const std::string& file, const std::string& key, const std::string& title) const;
    Files grades() const { return column("out/marks.csv", "id", "grade"); }
    std::string filled_sheet() const { return read_file(path() / "out/gradebook.csv"); }
    // By id, each student's last change of grade, as "BEFORE AFTER CAUSES".
    Files changes() const;
    // The first finding on the student's page, as "KIND" or "KIND FILE:LINE".
    std::string first_finding(const std::string& student) const;
    Files feedback() const { return unzipped("out/feedback.zip"); }
};

bool has_sandbox();

// "LINE:COLUMN" for each mistake that the message finds in this file, with spaces between.
std::string places_in(const std::string& message, const std::string& file);

} // namespace gpulab::test

template <>
struct doctest::StringMaker<gpulab::test::Files> {
    static String convert(const gpulab::test::Files& files) {
        return gpulab::test::Json(files)
            .dump(-1, ' ', false, gpulab::test::Json::error_handler_t::replace)
            .c_str();
    }
};
