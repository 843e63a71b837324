// A marking that goes on from an earlier one.
#include "course.h"

#include "run/journal.h"

using namespace gpulab::test;

TEST_CASE("a released marking opens whole, and resumes with the same grades") {
    const Course course;
    course.copy_fixture("format-1-class");
    const auto marks = gpulab::host::read_journal(course / "out").marks;
    REQUIRE(marks.size() == 5);
    for (const auto& mark : marks) {
        CHECK(mark.cases.size() ==
              (mark.verdict == gpulab::host::Grade::build_error ? 0 : mark.total));
        CHECK_FALSE(mark.feedback.empty());
    }
    auto stored = course.rows();
    Files grades = course.grades();
    const Files feedback = course.feedback();

    // Only a late student is in this download, and the sheet is the one in out/.
    course.write("late/student5_LATE_105_9007_thread_per_element.cu", unfinished);
    CHECK(course.mark("late", {"--resume"}).exit_code == 1);
    grades["105"] = "0";
    stored["105"] = course.rows()["105"];
    CHECK(course.rows() == stored);
    CHECK(course.grades() == grades);
    const Files cells{{"", "20.00"}, {"101", "20"}, {"102", "5"}, {"103", "10"}, {"105", "0"}};
    CHECK(course.column("out/gradebook.csv", "ID", "Week 3 (77)") == cells);
    Files resumed = course.feedback();
    for (const auto& [path, text] : feedback) {
        CHECK(resumed[path].starts_with(text.substr(0, text.find('\n'))));
    }

    CHECK(course.mark("download", {"--resume", "--gradebook", "grades.csv"}).exit_code == 1);
    CHECK(course.grades() == grades);
    CHECK(course.column("out/gradebook.csv", "ID", "Week 3 (77)") == cells);
}

TEST_CASE("late work is added to the class, and what the instructor typed stays") {
    const Course course;
    const auto hand_in = [&](const std::string& folder, int id, const std::string& code) {
        course.write(folder + "/Kim_" + std::to_string(id) + "_assignsubmission_file/a.cu", code);
    };
    const std::string top = "Identifier,Full name,Grade,Maximum Grade,Feedback comments\n";
    const auto cells = [&](const char* title) {
        return course.column("out/gradebook.csv", "Identifier", title);
    };
    std::string sheet = top;
    for (int id = 1; id <= 6; ++id) {
        sheet += "P" + std::to_string(id) + ",Kim,,100,\n";
        if (id < 6) {
            hand_in("class", id, unfinished);
        }
    }
    course.write("sheet.csv", sheet);
    REQUIRE(course.mark("class", {"--gradebook", "sheet.csv"}).exit_code == 0);
    const std::string comment = cells("Feedback comments")["P1"];

    // The instructor imports the sheet, and changes a grade on the site and in each file.
    sheet = edited(course.filled_sheet(), "P2,Kim,0,", "P2,Kim,55.00,");
    sheet = edited(sheet, "P3,Kim,0,100," + comment, "P3,Kim,0.00,100,See me");
    course.write("sheet.csv", sheet);
    course.write("out/gradebook.csv", edited(course.filled_sheet(), "P4,Kim,0,", "P4,Kim,44,"));
    course.write("out/marks.csv", edited(read_file(course / "out/marks.csv"), ",5,0,", ",5,3,"));
    hand_in("late", 2, adding());
    hand_in("late", 3, adding());
    CHECK(course.mark("late", {"--resume", "--gradebook", "sheet.csv"}).exit_code == 0);
    Files expected{{"P1", "0"},  {"P2", "55.00"}, {"P3", "100"},
                   {"P4", "44"}, {"P5", "30"},    {"P6", ""}};
    CHECK(cells("Grade") == expected);
    CHECK(cells("Feedback comments")["P1"] == comment);
    CHECK(cells("Feedback comments")["P2"] != has(" of "));
    CHECK(cells("Feedback comments")["P3"] == "See me");
    CHECK(course.feedback().size() == 5);
    CHECK(course.feedback()["Kim_2_assignsubmission_file/feedback.txt"] == has("55.00"));

    // With no --gradebook, the last one is filled again.
    hand_in("later", 1, adding());
    hand_in("later", 6, unfinished);
    CHECK(course.mark("later", {"--resume"}).exit_code == 0);
    expected["P1"] = "100";
    expected["P6"] = "0";
    CHECK(cells("Grade") == expected);
    CHECK(cells("Feedback comments")["P1"] == has("10 of 10. Scaled: 100 of 100."));
    CHECK(course.grades() ==
          Files{{"1", "10"}, {"2", "10"}, {"3", "10"}, {"4", "0"}, {"5", "3"}, {"6", "0"}});

    course.write("out/marks.csv", edited(read_file(course / "out/marks.csv"), ",5,3,", ",5,B+,"));
    CHECK(course.mark("later", {"--resume"}).exit_code == 2);
    CHECK(course.grades()["5"] == "B+");
}

TEST_CASE("late work for one exercise keeps the other, and an old download does not replace it") {
    const Course course("points: 10}\n  - {exercise: vector_add/grid_stride, points: 5");
    course.write_all("class", {{"ann_101_9001_thread_per_element.cu", adding()},
                               {"ann_101_9002_grid_stride.cu", unfinished},
                               {"bo_102_9003_thread_per_element.cu", unfinished},
                               {"bo_102_9004_two.pdf", "%PDF"}});
    course.write_all(
        "late", {{"ann_LATE_101_9005_grid_stride-1.cu", right_solution("vector_add/grid_stride")},
                 {"bo_LATE_102_9006_thread_per_element-1.cu", unfinished}});
    course.mark("class");
    for (const char* download : {"late", "class"}) {
        course.mark(download, {"--resume"});
        CHECK(course.grades() == Files{{"101", "15"}, {"102", ""}});
    }
    std::filesystem::remove(course / "class/bo_102_9004_two.pdf");
    CHECK(course.mark("class", {"--resume"}).exit_code == 0);
    CHECK(course.grades()["102"] == "0");
}

TEST_CASE("a folder that was renamed to match its student is not listed twice") {
    const Course course;
    course.write_all("class", {{"ann/a.cu", adding("")}, {"jhon/a.cu", unfinished}});
    course.write("sheet.csv", "ID,Week 3\nann,\njohn,\n");
    course.mark("class", {"--gradebook", "sheet.csv"});
    std::filesystem::rename(course / "class/jhon", course / "class/john");
    course.mark("class", {"--resume"});
    CHECK(course.grades() == Files{{"ann", "0"}, {"john", "0"}});
}
