// Whose file is whose, and which of them is the solution.
#include "course.h"

#include "mark/download/download.h"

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
             gpulab::host::read_download(course / "class", Names{asked}, course / "out")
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
                               {"ptx/" + asked, adding("asm volatile(\"pmevent 1;\");")},
                               {"Twin/" + asked, adding()},
                               {"twin/" + asked, adding()}});
    course.write("sheet.csv", "ID,Week 3\nstarter,\ntwin,\n");
    CHECK(course.mark("class", {"--gradebook", "sheet.csv"}).exit_code == 1);
    CHECK(read_file(course / "out/gradebook.csv") == "ID,Week 3\nstarter,10\ntwin,\n");
    auto rows = course.rows();
    const Files causes{{"copy", "thread_per_element (1).cu"},
                       {"headers", "b/sum.h"},
                       {"table", "table.txt"},
                       {"word", "grid_stride.docx"},
                       {"fft", "cufft.h"},
                       {"ptx", "pmevent"},
                       {"Twin", "'twin'"}};
    for (const auto& [student, cause] : causes) {
        CAPTURE(student);
        CHECK(rows[student]["grade"] == "");
        CHECK(rows[student]["problem"] == has(cause));
    }
}

TEST_CASE("a solution is read from text or a notebook, and no other form of it gets 0") {
    const Course course("points: 10}\n  - {exercise: vector_add/grid_stride, points: 5");
    const std::string second = right_solution("vector_add/grid_stride");
    const auto notebook = [](const std::vector<Json>& sources) {
        Json cells = Json::array();
        for (const Json& source : sources) {
            cells.push_back({{"cell_type", "code"}, {"source", source}});
        }
        return Json{{"cells", cells}, {"nbformat", 4}}.dump();
    };
    const std::map<std::string, std::pair<Files, std::string>> second_files{
        {"text", {{{"part2.txt", in_utf16(second)}}, "5"}},
        {"checked",
         {{{"hw.ipynb", notebook({"%load_ext gpulab",
                                  "%%check vector_add/vectorized\n" + adding(),
                                  {"%%check vector_add/grid_stride -p\n", second}})}},
          "5"}},
        {"written",
         {{{"hw.ipynb", notebook({"%%writefile grid_stride.cu\nold", "%%writefile b.h\n" + second,
                                  "%%writefile grid_stride.cu\n#include \"b.h\""})}},
          "5"}},
        {"skipped", {{{"notes.txt", "I ran out of time."}, {"Makefile", "all:"}}, "0"}},
        {"prose", {{{"report.txt", "Here it is:\n" + second}}, ""}},
        {"pdf", {{{"part2.pdf", "%PDF"}}, ""}},
        {"rtf", {{{"part2.rtf", "{\\rtf1 " + second}}, ""}},
        {"disguised", {{{"grid_stride.cu", "{\\rtf1 " + second}}, ""}},
        {"picture", {{{"IMG_1.JPG", ""}}, ""}},
        {"mistyped", {{{"hw.ipynb", notebook({"%%check vector_add/gridstride\n" + second})}}, ""}},
        {"torn", {{{"hw.ipynb", "{\"cells\": ["}}, ""}},
        {"program", {{{"two.cu", "__global__ void add() {}\nint main() {}"}}, ""}},
        {"backup", {{{"thread_per_element_old.cu", second}}, ""}}};
    Files expected{{"single", ""}};
    course.write("class/single/mine.cu", second);
    for (const auto& [student, files_and_grade] : second_files) {
        course.write("class/" + student + "/" + usual_file, unfinished);
        course.write_all("class/" + student, files_and_grade.first);
        expected[student] = files_and_grade.second;
    }
    CHECK(course.mark("class").exit_code == 1);
    CHECK(course.grades() == expected);
    CHECK(course.rows()["pdf"]["problem"] == has("part2.pdf"));
}

TEST_CASE("each exercise is taken from the last attempt that has it") {
    const Course course("points: 10}\n  - {exercise: vector_add/grid_stride, points: 5");
    const auto attempt = [](const std::string& user, int day) {
        return "Week 3_" + user + "_attempt_2026-10-0" + std::to_string(day) + "-09-00-00_";
    };
    course.write_all("class", {{attempt("s_ann", 1) + usual_file, adding()},
                               {attempt("s_ann", 1) + "grid_stride.cu", unfinished},
                               {attempt("s_ann", 2) + "grid_stride.cu",
                                right_solution("vector_add/grid_stride")},
                               {attempt("s_bo", 1) + "hw.zip", "damaged"},
                               {attempt("s_bo", 2) + usual_file, unfinished},
                               {attempt("s_bo", 2) + "grid_stride.cu", unfinished},
                               {attempt("s_cy", 1) + "hw.zip", "damaged"},
                               {attempt("s_cy", 2) + usual_file, unfinished}});
    course.mark("class");
    CHECK(course.grades() == Files{{"s_ann", "15"}, {"s_bo", "0"}, {"s_cy", ""}});
}

TEST_CASE("check reads source in UTF-16") {
    const Course course;
    std::string big_endian = in_utf16("#define SUM(a, b) (a + b)\r\n");
    for (std::size_t i = 0; i < big_endian.size(); i += 2) {
        std::swap(big_endian[i], big_endian[i + 1]);
    }
    course.write("sum.h", big_endian);
    course.write(
        "a.cu",
        in_utf16("#include \"sum.h\"\n" + adding("p.c[i] = SUM(p.a[i], p.b[i]);")).substr(2));
    CHECK(course.check({"vector_add/thread_per_element", "a.cu"}).exit_code == 0);
}

TEST_CASE("one file is not taken for the exercises of two labs") {
    const Course course(
        "points: 1, file: a.cu}\n  - {exercise: transpose/tiled, points: 1, file: a.cu");
    course.write_all("class", {{"loose/a.cu", adding()}, {"sorted/vector_add/a.cu", adding()}});
    course.mark("class");
    CHECK(course.rows()["loose"]["grade"] == "");
    CHECK(course.rows()["loose"]["problem"] == has("a.cu"));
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
