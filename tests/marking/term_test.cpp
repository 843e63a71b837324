// The weeks around a marking: late work, points by hand, and regrades.
#include "course.h"

using namespace gpulab::test;
namespace fs = std::filesystem;

namespace {

// It gets 0 without being run, so a test can give all its points by hand.
class Term : public Course {
public:
    explicit Term(const std::string& settings) : Course("points: 0") {
        write("week3.yaml", read_file(path() / "week3.yaml") + settings);
    }

    Files cells(const std::string& title) const { return column("out/marks.csv", "id", title); }
};

constexpr const char* late_rules = "by_hand: {report: 20}\ndue: 2026-10-24 23:59\n"
                                   "time_zone: Europe/Berlin\n";

std::string blackboard_file(const std::string& user, const std::string& time) {
    return "class/Week 3_" + user + "_attempt_2026-" + time + "_a.cu";
}

} // namespace

TEST_CASE("each day or part of one costs its share, after the grace and any extension") {
    const Term term(std::string(late_rules) + "late: {per_day: 10%, grace: 1h, extensions: "
                                              "{EXCUSED: 2026-10-27 18:00 America/New_York}}");
    // The clocks go back on the 25th, which makes that day 25 hours long.
    const std::map<std::string, std::pair<std::string, std::string>> times_and_grades{
        {"sharp", {"10-24-23-59-59", "20"}},   {"grace", {"10-25-00-59-59", "20"}},
        {"past", {"10-25-01-00-00", "18"}},    {"day", {"10-25-23-59-59", "18"}},
        {"two", {"10-26-00-00-00", "16"}},     {"weeks", {"11-24-12-00-00", "0"}},
        {"excused", {"10-28-00-00-30", "20"}}, {"again", {"10-30-12-00-00", "20"}},
        {"mended", {"10-26-12-00-00", "16"}}};
    std::string sheet = "id,report\n";
    Files expected;
    for (const auto& [user, time_and_grade] : times_and_grades) {
        term.write(blackboard_file(user, time_and_grade.first), unfinished);
        sheet += user + ",20\n";
        expected[user] = time_and_grade.second;
    }
    term.write(blackboard_file("again", "10-20-12-00-00"), unfinished);
    term.write(blackboard_file("mended", "10-20-12-00-00"), adding());
    term.write("mine.csv", sheet);
    const Outcome outcome = term.mark("class", {"--by-hand", "mine.csv"}, {"TZ=Asia/Tokyo"});
    INFO(outcome.out, outcome.err);
    CHECK(outcome.exit_code == 0);
    CHECK(term.grades() == expected);
    auto rows = term.rows();
    CHECK(rows["two"]["days_late"] == "2");
    CHECK(rows["two"]["late_penalty"] == "4");
    CHECK(rows["two"]["handed_in"] == "2026-10-26 00:00");
    CHECK(rows["two"]["late"] == "yes");
    CHECK(rows["grace"]["late"] == "no");
    CHECK(term.feedback()["Week 3_two_attempt_2026-10-26-00-00-00_feedback.txt"] ==
          has("late: -4"));

    // New York's clocks have not gone back yet, so 17:00 there is 22:00 in Berlin.
    term.write("week3.yaml", edited(read_file(term / "week3.yaml"), "18:00", "17:00"));
    term.mark("class", {"--resume"});
    CHECK(term.changes() == Files{{"excused", "20 18 late"}});
}

TEST_CASE("where a download gives no time, late work has no grade until the time is supplied") {
    const Term term(std::string(late_rules) + "late: {per_day: 25%}");
    term.write_all("class", {{"ann_101_9001_a.cu", unfinished},
                             {"bo_LATE_102_9002_a.cu", unfinished},
                             {"cy_LATE_103_9003_a.cu", unfinished}});
    term.write("mine.csv", "id,report\n101,20\n102,20\n103,20\n");
    const Outcome unknown = term.mark("class", {"--by-hand", "mine.csv"});
    CHECK(unknown.exit_code == 1);
    CHECK(term.grades() == Files{{"101", "20"}, {"102", ""}, {"103", ""}});
    CHECK(unknown.out == has("handed_in of " + (term / "mine.csv").string()));

    // The first is in UTC, and the second as a spreadsheet saves it.
    term.write("mine.csv", "id,report,handed_in\n101,20,\n102,20,2026-10-25T23:30:00Z\n"
                           "103,20,10/25/2026 11:30 PM\n");
    CHECK(term.mark("class", {"--resume"}).exit_code == 0);
    CHECK(term.grades() == Files{{"101", "20"}, {"102", "10"}, {"103", "15"}});

    // Plain folders tell nothing. A file keeps the time of the first download that had it.
    term.write("mine.csv", "id,report\nann,20\n");
    term.write("plain/ann/a.cu", unfinished);
    CHECK(term.mark("plain", {"--by-hand", "mine.csv"}).exit_code == 1);
    CHECK(term.mark("plain", {"--resume", "--handed-in", "2026-10-24"}).exit_code == 0);
    term.write("plain/bo/a.cu", unfinished);
    term.write("mine.csv", "id,report\nann,20\nbo,20\n");
    term.mark("plain", {"--resume", "--handed-in", "2026-10-27 09:00"});
    CHECK(term.grades() == Files{{"ann", "20"}, {"bo", "5"}});
    CHECK(term.mark("plain", {"--resume", "--handed-in", "Friday"}).exit_code == 2);
}

TEST_CASE("Moodle's worksheet gives the times, but not of files that came after its export") {
    const Term term(std::string(late_rules) +
                    "late: {per_day: 10%, extensions: {cy@x.org: 2026-10-27}}");
    const auto sheet = [](const std::string& anns_time) {
        return "Identifier,Full name,Email address,Status,Grade,Last modified (submission)\n"
               "P 1,Ann,ann@x.org,Submitted,,\"" +
               anns_time +
               "\"\n"
               "P 2,Bo,bo@x.org,Submitted,,\"mardi 27 octobre 2026, 08:15\"\n"
               "P 3,Cy,cy@x.org,Submitted - 2 days late,,\"Tuesday, October 27, 2026, 8:15 AM\"\n";
    };
    for (const char* name : {"Ann_1", "Bo_2", "Cy_3"}) {
        term.write(std::string("class/") + name + "_assignsubmission_file/a.cu", unfinished);
    }
    term.write("sheet.csv", sheet("Saturday, 24 October 2026, 11:59 PM"));
    term.write("mine.csv", "id,report\n1,20\n2,20\n3,20\n");
    CHECK(term.mark("class", {"--gradebook", "sheet.csv", "--by-hand", "mine.csv"}).exit_code == 0);
    CHECK(term.grades() == Files{{"1", "20"}, {"2", "14"}, {"3", "20"}});

    term.write("class/Ann_1_assignsubmission_file/a.cu", std::string(unfinished) + "int more;");
    for (int run = 0; run < 2; ++run) {
        CHECK(term.mark("class", {"--resume"}).exit_code == 1);
        CHECK(term.grades()["1"] == "");
    }
    term.write("sheet.csv", sheet("Sunday, 25 October 2026, 9:00 AM"));
    CHECK(term.mark("class", {"--resume", "--gradebook", "sheet.csv"}).exit_code == 0);
    CHECK(term.column("out/gradebook.csv", "Full name", "Grade") ==
          Files{{"Ann", "18"}, {"Bo", "14"}, {"Cy", "20"}});

    term.write("week3.yaml", edited(read_file(term / "week3.yaml"), "cy@", "cyy@"));
    CHECK(term.mark("class", {"--resume"}).exit_code == 2);
}

TEST_CASE("of a Brightspace date that has two meanings, the one near the deadline counts") {
    const Term term("by_hand: {report: 20}\ndue: 2026-10-04 12:00\nlate: {per_day: 10%}");
    term.write_all("class", {{"1-77 - Ann One - 5-10-2026 900/a.cu", unfinished},
                             {"2-77 - Bo Two - 10-5-2026 1300/a.cu", unfinished},
                             {"3-77 - Cy Three - 3-12-2026 900/a.cu", unfinished}});
    term.mark("class");
    CHECK(term.cells("days_late") == Files{{"1", "1"}, {"2", "2"}, {"3", ""}});
}

TEST_CASE("points by hand are awaited, survive every run, and are never overwritten") {
    const Course course("points: 10}\nby_hand: {report: 4, style: 1");
    course.write_all("class", {{"ann/a.cu", adding()}, {"=bo/a.cu", unfinished}, {"cy/a.pdf", ""}});
    course.write("sheet.csv", "ID,Week 3\nann,\n=bo,\ncy,\ndi,\n");
    CHECK(course.mark("class", {"--gradebook", "sheet.csv"}).exit_code == 1);
    CHECK(course.filled_sheet() == read_file(course / "sheet.csv"));
    CHECK(course.rows()["ann"]["grade"] == "");
    CHECK(course.rows()["ann"]["vector_add/thread_per_element points"] == "10");
    CHECK(read_file(course / "out/by_hand.csv") ==
          "id,student,report,style,correction,grade,handed_in,comment\n'=bo,'=bo,,,,,,\n"
          "ann,ann,,,,,,\ncy,cy,,,,,,\ndi,di,,,,,,\n");

    // As Excel saves it in Germany.
    std::string own =
        "ID;Style;report;correction;grade;comment;Marker\r\n"
        "ann;1;3,5;-2;;\"Sch\xF6n; but\r\nshort\";7\r\n'=bo;0;;;;;\r\ncy;;;;6;;\r\ndi;;;;2\r\n";
    course.write("out/by_hand.csv", own);
    CHECK(course.mark("class", {"--resume"}).exit_code == 1);
    CHECK(course.grades() == Files{{"ann", "12.5"}, {"'=bo", ""}, {"cy", "6"}, {"di", "2"}});
    CHECK(course.rows()["ann"]["correction"] == "-2");
    CHECK(course.feedback()["ann/feedback.txt"] == has("Schön; but\nshort"));

    own = edited(edited(own, "0;;;;;", "0;4;;;;"), "di;;;;2", "di;;;;3");
    course.write("out/by_hand.csv", own);
    course.write("late/ann/a.cu", nearly_right());
    CHECK(course.mark("late", {"--resume"}).exit_code == 0);
    CHECK(course.filled_sheet() == "ID,Week 3\nann,10.5\n=bo,4\ncy,6\ndi,3\n");
    CHECK(read_file(course / "out/by_hand.csv") == own);

    // A student's own check knows nothing of them.
    CHECK(course.check({"week3.yaml", "class/ann"}).exit_code == 0);
}

TEST_CASE("every mistake in the instructor's sheet is named by its row and column") {
    const Term term("by_hand: {report: 4}");
    term.write_all("class", {{"ann/a.cu", unfinished}, {"bo/a.cu", unfinished}});
    term.write("mine.csv", "id,report,corection,handed_in\nann,5,,\nbob,1,,\nbo,B+,1,\n"
                           "bo,1,,soon\nnobody,,,\nann,,,2026-10-01 12:00 +02:00,extra\n");
    const Outcome outcome = term.mark("class", {"--by-hand", "mine.csv"});
    CHECK(outcome.exit_code == 2);
    CHECK(places_in(outcome.err, "mine.csv") == "1:3 2:2 3:1 4:2 5:4 7:4 7:5");
    CHECK_FALSE(fs::exists(term / "out"));
    term.write("mine.csv", "id,report\nann,1\nANN,2\n");
    CHECK(places_in(term.mark("class", {"--by-hand", "mine.csv"}).err, "mine.csv") == "3:1");
    CHECK(term.mark("class", {"--by-hand", "absent.csv"}).exit_code == 2);
}

TEST_CASE("a group's feedback holds no comment that was for one member") {
    const Term term("");
    term.write("class/Team_9_assignsubmission_file/a.cu", unfinished);
    term.write("sheet.csv", "Identifier,Full name,Group,Grade\nP 1,Ann,Team,\nP 2,Bo,Team,\n");
    for (const std::string second : {"", "see me"}) {
        term.write("mine.csv", "id,comment\n1,see me\n2," + second);
        term.mark("class", {"--gradebook", "sheet.csv", "--by-hand", "mine.csv"});
        CHECK((term.feedback().begin()->second == has("see me")) == !second.empty());
    }
}

TEST_CASE("a regrade lists whose grade changed, from what to what, and why") {
    const Course course;
    const std::string sum = "p.c[i] = p.a[i] + p.b[i];";
    course.write_all("class",
                     {{"ann/a.cu", adding()},
                      {"bo/a.cu", adding("if (p.n != 77) " + sum)},
                      {"cy/a.cu", "#include <unistd.h>\n" +
                                      starting_with(adding(), "if (p.n == 1) usleep(600'000);")}});
    const auto regrade = [&](const std::string& download, const std::string& old,
                             const std::string& now, const Arguments& environment = {}) {
        course.write("week3.yaml", edited(read_file(course / "week3.yaml"), old, now));
        course.mark(download, {"--resume"}, environment);
        return course.changes();
    };
    course.mark("class");
    CHECK(course.changes().empty());

    // This download has neither student. Their files were kept.
    course.write("late/di/a.cu", unfinished);
    CHECK(regrade("late", "points: 10", "points: 10, hidden: {n: 77}", {"CXX=false"}).empty());
    CHECK(regrade("late", "title", "title") == Files{{"bo", "10 8.33 cases"}, {"di", " 0 file"}});
    CHECK(course.csv_rows("out/changes.csv", "id")["bo"]["why"] == has("n=77"));

    CHECK(regrade("late", "title", "timeout: 400ms\ntitle")["cy"] == "10 8.33 limits");
    course.write("late/bo/a.cu", adding());
    CHECK(regrade("late", "title", "title")["bo"] == "8.33 10 file");
    CHECK(regrade("late", "points: 10", "points: 6")["ann"] == "10 6 points");
}
