// Whose file is whose, and which of them is the solution.
#include "course.h"

#include "mark/download.h"

using namespace gpulab::test;

TEST_CASE("a class is split among its students, however it was packed") {
    const Course course;
    using Names = std::vector<std::string>;
    const std::string asked = usual_file;
    const std::map<Names, Names> students_of{
        {{"ann_2026_01_a.cu", "bo_2026_01_a.cu"}, {"ann_2026_01_a", "bo_2026_01_a"}},
        {{"hw_3_1_ann.cu", "hw_3_1_bo.cu"}, {"hw_3_1_ann", "hw_3_1_bo"}},
        {{"hw_3_101_a.cu", "hw_3_102_a.cu"}, {"hw_3_101_a", "hw_3_102_a"}},
        {{"ann_3_101_a.cu", "ann_3_102_b.cu"}, {"ann"}},
        {{asked, "ann/mine.cu", "bo/mine.cu"}, {"ann", "bo", asked}},
        {{"notes.md", "hw/ann/a.cu", "hw/bo/a.cu"}, {"ann", "bo", "notes.md"}},
        {{"a/b/ann.cu", "a/b/bo.cu"}, {"ann", "bo"}},
        {{"ann/" + asked, "ann/old.cu"}, {"ann"}},
        {{asked, "include/a.h"}, {"class"}}};
    for (const auto& [paths, expected] : students_of) {
        std::filesystem::remove_all(course / "class");
        for (const std::string& path : paths) {
            course.write("class/" + path, "");
        }
        Names students;
        for (const auto& submission :
             gpulab::host::read_download(course / "class", Names{asked}, "", course / "out")
                 .submissions) {
            students.push_back(submission.student);
        }
        CAPTURE(paths.front());
        CHECK(students == expected);
    }
}

TEST_CASE("nobody gets 0 for a file that was chosen wrongly, or that needs a GPU") {
    const Course course("points: 10}\n  - {exercise: vector_add/grid_stride, points: 0");
    REQUIRE(course.gpulab({"starter", "vector_add"}).exit_code == 0);
    std::filesystem::create_directory(course / "class");
    std::filesystem::rename(course / "vector_add", course / "class/starter");
    const std::string asked = usual_file;
    const std::string with_header = "#include \"sum.h\"\n" + adding();
    course.write_all("class", {{"starter/mine.cu", adding()},
                               {"starter/data.csv.gz", "no archive"},
                               {"copy/" + asked, nearly_right()},
                               {"copy/thread_per_element (1).cu", adding()},
                               {"headers/" + asked, with_header},
                               {"headers/a/sum.h", ""},
                               {"headers/b/sum.h", "#error old"},
                               {"table/" + asked, "#include \"table.txt\"\n" + adding()},
                               {"table/table.txt", ""},
                               {"word/" + asked, adding()},
                               {"word/grid_stride.docx", ""},
                               {"fft/" + asked, "#include <cufft.h>\n" + adding()},
                               {"ptx/" + asked, adding("asm volatile(\"membar.gl;\");")},
                               {"Twin/" + asked, adding()},
                               {"twin/" + asked, adding()}});
    course.write("sheet.csv", "ID,Week 3\nstarter,\ntwin,\n");
    CHECK(course.mark("class", {"--gradebook", "sheet.csv"}).exit_code == 1);
    CHECK(read_file(course / "out/gradebook.csv") == "ID,Week 3\nstarter,10\ntwin,\n");
    auto rows = course.rows();
    const Files causes{
        {"copy", "could be the solution"},    {"headers", "could be the header sum.h"},
        {"table", "'table.txt' is included"}, {"word", "'grid_stride.docx' may be"},
        {"fft", "the emulator has no cuFFT"}, {"ptx", "inline PTX"},
        {"Twin", "several submissions"}};
    for (const auto& [student, cause] : causes) {
        CAPTURE(student);
        CHECK(rows[student]["grade"] == "");
        CHECK(rows[student]["problem"] == has(cause));
    }
}

TEST_CASE("one file is not taken for the exercises of two labs") {
    const Course course(
        "points: 1, file: a.cu}\n  - {exercise: transpose/tiled, points: 1, file: a.cu");
    course.write_all("class", {{"loose/a.cu", adding()}, {"sorted/vector_add/a.cu", adding()}});
    course.mark("class");
    CHECK(course.rows()["loose"]["problem"] == has("could be for several labs"));
    CHECK(course.rows()["sorted"]["grade"] == "1");
}

TEST_CASE("a damaged name in a download costs no other student's mark") {
    const Course course;
    std::string zip =
        course.zipped({{"ann/a.cu", adding()}, {"bé/a.cu", adding()}, {"cy/a.cu", adding()}});
    for (std::size_t at = 0; (at = zip.find("bé/", at)) != std::string::npos;) {
        zip[at + 2] = 'e';
    }
    course.write("class.zip", zip);
    CHECK(course.mark("class.zip").exit_code == 1);
    CHECK(course.rows()["cy"]["grade"] == "10");
    CHECK(course.rows()["(a damaged name)"]["grade"] == "");
}
