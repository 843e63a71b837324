// From each site's download to its filled sheet.
#include "course.h"

#include "mark/text/written_time.h"

using namespace gpulab::test;

TEST_CASE("a Canvas download fills its sheet, and loses nobody") {
    const Course course;
    const std::string with_header =
        "#include \"Sum.h\"\n" + adding("p.c[i] = SUM(p.a[i], p.b[i]);");
    course.write(
        "submissions.zip",
        course.zipped(
            {{"müllerzoë_101_9001_thread_per_element.cu", adding()},
             {"latelee_LATE_102_9002_thread_per_element.cu", nearly_right()},
             {"twice_103_9003_thread_per_element.cu", nearly_right()},
             {"twice_103_9010_thread_per_element-1.cu", with_header},
             {"twice_103_9004_sum.h", "#error the old header\n"},
             {"twice_103_9011_sum-0a1b2c3d-0a1b-4c3d-8e4f-0a1b2c3d4e5f.h",
              "#define SUM(a, b) (a + b)\n"},
             {"nested_104_9005_hw.zip",
              course.zipped({{"hw/inner.zip", course.zipped({{"Mine (1).cu", adding()}})},
                             {"hw/problem.h", "void solve(const Problem&);"},
                             {"__MACOSX/hw/._mine.cu", nearly_right()}})},
             {"wide_105_9006_thread_per_element.cu", in_utf16(adding())},
             {"unsure_106_9007_a.cu", adding()},
             {"unsure_106_9008_b.cu", nearly_right()},
             {"broken_107_9009_thread_per_element.cu", "#error </script><b>=1+1\n" + adding()},
             {"excused_108_9012_thread_per_element.cu", adding()},
             {"essay_110_9013_report.pdf", "%PDF"},
             {"dropped_111_9014_thread_per_element.cu", adding()},
             {"notes.txt", "mine"}}));
    course.write(
        "grades.csv",
        "\xEF\xBB\xBFStudent,ID,SIS User ID,SIS Login ID,Section,Week 30 (5),Week 3 (77),Total\r\n"
        "    Points Possible,,,,,5.00,10.00,(read only)\r\n"
        "\"Müller, Zoë\",101,,zm,A,4,,4\r\n\"=Lee, \"\"<i>\"\"\",102,,l,A,,,\r\n"
        "Twice,103,,t,A,,3,\r\nNested,104,,n,A,,,\r\nWide,105,,w,A,,,\r\n"
        "Unsure,106,,u,A,,,\r\nBroken,107,,b,A,,,\r\nExcused,108,,e,A,,EX,\r\n"
        "Absent,109,,a,A,,,\r\nEssay,110,,s,A,,,");

    const Outcome outcome = course.mark("submissions.zip", {"--gradebook", "grades.csv"});
    INFO(outcome.out, outcome.err);
    CHECK(outcome.exit_code == 1);
    // Any other column or row would undo what was entered since the export.
    CHECK(course.filled_sheet() ==
          "\xEF\xBB\xBFStudent,ID,SIS User ID,SIS Login ID,Section,Week 3 (77)\r\n"
          "    Points Possible,,,,,10.00\r\n"
          "\"Müller, Zoë\",101,,zm,A,10\r\n\"=Lee, \"\"<i>\"\"\",102,,l,A,8\r\n"
          "Twice,103,,t,A,10\r\nNested,104,,n,A,10\r\nWide,105,,w,A,10\r\n"
          "Broken,107,,b,A,0\r\nExcused,108,,e,A,EX\r\n");
    CHECK(outcome.out.starts_with("These have no grade:"));
    CHECK(outcome.out == has("dropped (111)"));

    auto rows = course.rows();
    CHECK(rows.size() == 12);
    CHECK(rows["101"]["student"] == "Müller, Zoë");
    CHECK(rows["101"]["late"] == "no");
    CHECK(rows["102"]["late"] == "yes");
    CHECK(rows["102"]["student"] == "'=Lee, \"<i>\"");
    CHECK(rows["111"]["grade"] == "10");
    const Files causes{{"106", "b.cu"},
                       {"109", "handed in nothing"},
                       {"110", "report.pdf"},
                       {"", "which student"}};
    for (const auto& [id, cause] : causes) {
        CHECK(rows[id]["grade"] == "");
        CHECK(rows[id]["problem"] == has(cause));
    }
    const std::string csv = read_file(course / "out/marks.csv");
    CHECK(csv.find("Absent") < csv.find("Broken"));

    Files feedback = course.feedback();
    CHECK(feedback.size() == 10);
    CHECK(feedback["müllerzoë_101_9001_feedback.txt"].starts_with("Week 3: 10 of 10 points"));
    CHECK(feedback["latelee_LATE_102_9002_feedback.txt"] ==
          has("gpulab check vector_add/thread_per_element thread_per_element.cu"));
    CHECK(feedback["twice_103_9011_feedback.txt"] == has("thread_per_element-1.cu"));
    CHECK(feedback["broken_107_9009_feedback.txt"] == has("1 | #error </script>"));
}

TEST_CASE("the other sites' downloads fill their sheets") {
    const Course course;
    const auto check_sheet = [&](const std::string& download, const std::string& given,
                                 const std::string& filled, Arguments options = {}) {
        course.write("sheet.csv", given);
        options.insert(options.end(), {"--gradebook", "sheet.csv"});
        const Outcome outcome = course.mark(download, options);
        INFO(download, "\n", outcome.out, outcome.err);
        CHECK(outcome.exit_code == 0);
        CHECK(read_file(course / "out/gradebook.csv") == filled);
    };

    course.write(
        "moodle.zip",
        course.zipped(
            {{"José O_Neil_12_assignsubmission_file/thread_per_element.cu", adding()},
             {"José O_Neil_12_assignsubmission_onlinetext/onlinetext.html", "hi"},
             {"Åsa Öst_13_assignsubmission_file_/thread_per_element.cu", nearly_right()}}));
    const std::string titles = "\xEF\xBB\xBFIdentifier,\"Full name\",Status,Grade,\"Maximum "
                               "Grade\",\"Last modified (grade)\",\"Feedback comments\"\n";
    check_sheet("moodle.zip",
                titles + "\"Participant 12\",\"José O_Neil\",Submitted,,10.00,-,\n"
                         "\"Participant 13\",\"Åsa Öst\",\"Submitted for grading - 2 hours "
                         "late\",,10.00,-,\"See\nme\"\n"
                         "\"Participant 112\",Absent,\"No submission\",,10.00,-,\n",
                titles + "\"Participant 12\",\"José "
                         "O_Neil\",Submitted,10,10.00,-,vector_add/thread_per_element: 10 of 10. "
                         "See feedback.txt.\n"
                         "\"Participant 13\",\"Åsa Öst\",\"Submitted for grading - 2 hours "
                         "late\",8,10.00,-,\"See\nme\"\n"
                         "\"Participant 112\",Absent,\"No submission\",,10.00,-,\n");
    CHECK(course.rows()["13"]["late"] == "yes");
    CHECK(course.rows()["12"]["late"] == "no");
    CHECK(course.feedback().contains("José O_Neil_12_assignsubmission_file/feedback.txt"));
    CHECK(course.feedback().contains("Åsa Öst_13_assignsubmission_file_/feedback.txt"));

    course.write("flat/Kurs/Åsa Öst_13_assignsubmission_file_thread_per_element.cu",
                 nearly_right());
    check_sheet("flat", "ID;Bewertung;Maximum Grade\r\nTeilnehmer/in13;;\"2,00\"\r\n",
                "ID;Bewertung;Maximum Grade\r\nTeilnehmer/in13;1,6;\"2,00\"\r\n",
                {"--grade-column", "Bewertung", "--scale"});
    check_sheet("flat", "ID;Bewertung;Bestwertung\r\nTeilnehmer/in13;;\"2,00\"\r\n",
                "ID;Bewertung;Bestwertung\r\nTeilnehmer/in13;1,6;\"2,00\"\r\n",
                {"--grade-column", "Bewertung"});
    CHECK(course.feedback().contains("Åsa Öst_13_assignsubmission_file_feedback.txt"));
    CHECK(course.mark("flat", {"--gradebook", "sheet.csv"}).err == has("--grade-column"));

    // A group's number is not that of a participant.
    course.write_all("groups", {{"Team A_12_assignsubmission_file/a.cu", adding()},
                                {". Sukarno_14_assignsubmission_file/a.cu", nearly_right()}});
    check_sheet("groups",
                "Identifier,Full name,Group,Grade\nP 11,Ann,Team_A,\nP 12,Bo,B,\nP 13,Cy,Team_A,\n"
                "P 14,. Sukarno,,\n",
                "Identifier,Full name,Group,Grade\nP 11,Ann,Team_A,10\nP 12,Bo,B,\n"
                "P 13,Cy,Team_A,10\nP 14,. Sukarno,,8\n");

    course.write("week3.yaml", read_file(course / "week3.yaml") + "due: 2026-10-01 12:00\n");
    course.write(
        "bb.zip",
        course.zipped(
            {{"Week_3_r_lé_attempt_2026-10-01-09-00-00_thread_per_element.cu", nearly_right()},
             {"Week_3_r_lé_attempt_2026-10-01-12-01-00_thread_per_element.cu", adding()},
             {"Week_3_r_lé_attempt_2026-10-01-12-01-00.txt", "Name: R Lé (r_lé)\r\n"},
             {"Week_3_sam_attempt_2026-10-01-12-00-30_thread_per_element.cu", nearly_right()}}));
    check_sheet("bb.zip", "Username\tWeek 3\nr_lé\nsam\t\n",
                "Username\tWeek 3\nr_lé\t10\nsam\t8\n");
    const std::string heading = "Username\tWeek 3 [Total Pts: 20 Score] |4711\n";
    check_sheet("bb.zip",
                "Username\tWeek 2 [Total Pts: 5 Score] |4710" + heading.substr(8) +
                    "r_lé\nsam\t4\tNeeds Grading\nkim\t3\t\n",
                heading + "r_lé\t20\nsam\t16\n");
    CHECK(course.rows()["r_lé"]["late"] == "yes");
    CHECK(course.rows()["r_lé"]["student"] == "R Lé");
    CHECK(course.rows()["sam"]["late"] == "no");

    course.write_all("week-3-submissions", {{"week-3-ann-b/thread_per_element.cu", adding()},
                                            {"week-3-ann-b/.git/thread_per_element.cu", "old"},
                                            {"week-3-kim/THREAD_PER_ELEMENT.CU", nearly_right()}});
    check_sheet("week-3-submissions", "identifier,github_username,Week 3\nA,ann-b,\nK,Kim,\n",
                "identifier,github_username,Week 3\nA,ann-b,10\nK,Kim,8\n");

    course.write_all("plain", {{"Zoë/thread_per_element.cu", adding()},
                               {"kim_2026_01_b/thread_per_element.cu", nearly_right()}});
    std::filesystem::create_directory(course / "plain/empty");
    check_sheet("plain", "sep=;\nName;Grade\nZoë;\nkim_2026_01_b;\nempty;\n",
                "sep=;\nName;Grade\nZoë;10\nkim_2026_01_b;8\nempty;\n", {"--id-column", "name"});
    CHECK(course.rows()["empty"]["grade"] == "");
    const std::string spaced = "ID,Student,Week 3\n,Points\u00A0Possible,\"1,000.00\"\nZoë,Z,";
    check_sheet("plain", spaced, spaced + "1000");
    check_sheet("plain", "ID,Student,Week 3\n,Points Possible,5\nZoë,Z,\n",
                "ID,Student,Week 3\n,Points Possible,5\nZoë,Z,10\n", {"--no-scale"});
}

TEST_CASE("a Brightspace download fills its sheet, from each student's last attempt") {
    const Course course;
    course.write("week3.yaml", read_file(course / "week3.yaml") + "due: 2026-10-04 13:00\n");
    course.write_all("class", {{"index.html", "<html>"},
                               {"1001-77 - Ann One - Oct 4, 2026 1105 AM/a.cu", unfinished},
                               {"1001-77 - Ann One - Oct 4, 2026 105 PM/b.cu", adding()},
                               {"1002-77 - Two Bö - 30 sept. 2026 2359 - a.cu", adding()},
                               {"1002-77 - Two Bö - 1 oct. 2026 0910 - a.cu", unfinished},
                               {"1003-77 - Cy Same - Oct 1, 2026 900 AM/a.cu", unfinished},
                               {"1004-77 - Di Four - 2-10-2026 1200/a.cu", unfinished},
                               {"1004-77 - Di Four - 10-9-2026 1200/a.cu", adding()},
                               {"55-77 - Team 1 - Ed Five - Oct 1, 2026 900 AM/a.cu", unfinished}});
    const std::string points = "Week 3 Points Grade <Numeric MaxPoints:100 Weight:5>";
    course.write("sheet.csv",
                 "OrgDefinedId,Username,Last Name,First Name,Projects,Week 2 Points Grade <Numeric "
                 "MaxPoints:5>," +
                     points +
                     ",End-of-Line Indicator\n"
                     "#01,#ann,One,Ann,,5,,#\n#1001,#bo,Bö,Two,,4,,#\n#03,#cy1,Same,Cy,,,,#\n"
                     "#04,#cy2,Same,Cy,,,,#\n#05,#di,Four,Di,,,,#\n#06,#ed,Five,Ed,Team 1,,,#\n"
                     "#07,#flo,Six,Flo,Team 1,,,#\n");
    CHECK(course.mark("class", {"--gradebook", "sheet.csv"}).exit_code == 1);
    CHECK(course.filled_sheet() == "OrgDefinedId,Username," + points +
                                       ",End-of-Line Indicator\n#01,#ann,100,#\n#1001,#bo,0,#\n"
                                       "#06,#ed,0,#\n#07,#flo,0,#\n");
    auto rows = course.rows();
    CHECK(rows["1001"]["late"] == "yes");
    CHECK(rows["1002"]["late"] == "no");
    CHECK(rows["1003"]["problem"] == has("cy2"));
    CHECK(rows["1004"]["problem"] == has("10-9-2026"));
    Files feedback = course.feedback();
    CHECK(feedback["1001-77 - Ann One - Oct 4, 2026 105 PM/feedback.txt"] == has("100 of 100"));
    CHECK(feedback.contains("1002-77 - Two Bö - 1 oct. 2026 0910 - feedback.txt"));
}

TEST_CASE("Brightspace's times are read in its languages") {
    using gpulab::host::read_written_time;
    using Times = std::vector<std::string>;
    for (const char* text :
         {"Dec 4, 2026 105 PM", "December 4, 2026 1_05\u202FPM", "4 December, 2026 1305",
          "4 déc. 2026 13 h 05", "4 de\u0301cembre 2026 1305", "4 de diciembre de 2026 105 p. m.",
          "4. Dez. 2026 1305", "04.12.2026 13.05", "2026-12-04 1305", "4 Ara 2026 1305",
          "2026年12月4日 午後105", "2026년 12월 4일 오후 105", "4 ديسمبر، 2026 105 م"}) {
        CAPTURE(text);
        CHECK(read_written_time(text) == Times{"2026-12-04 13:05:00"});
    }
    CHECK(read_written_time("Oct 4, 2026 1205 AM") == Times{"2026-10-04 00:05:00"});
    CHECK(read_written_time("Oct 4, 2026 1205 PM") == Times{"2026-10-04 12:05:00"});
    CHECK(read_written_time("4-10-2026 900") ==
          Times{"2026-10-04 09:00:00", "2026-04-10 09:00:00"});
    CHECK(read_written_time("4 lokakuuta 2026 1305").empty());
}

TEST_CASE("a Moodle draft gets no grade, in any language") {
    const Course course;
    for (const char* id : {"1", "2", "3", "4"}) {
        course.write(std::string("class/Ann_") + id + "_assignsubmission_file/a.cu", unfinished);
    }
    course.write("sheet.csv", "Identifier,Full name,Status,Grade\n"
                              "P 1,Ann,Draft (not submitted) - Assignment is overdue by: 2 days,\n"
                              "P 2,Ann,Entwurf (nicht abgegeben),\nP 3,Ann,草稿（未提交）,\n"
                              "P 4,Ann,Submitted for grading - Graded,\n");
    CHECK(course.mark("class", {"--gradebook", "sheet.csv"}).exit_code == 1);
    CHECK(course.grades() == Files{{"1", ""}, {"2", ""}, {"3", ""}, {"4", "0"}});
}

TEST_CASE("a sheet or a download that cannot be used is refused before any marking") {
    const Course course;
    course.write("class/ann_1_2_thread_per_element.cu", adding());
    const Files causes{{in_utf16("ID,Week 3\n1,\n"), "save it as 'CSV UTF-8'"},
                       {"ID,Week 3\n\"1,\n", "sheet.csv:2: "},
                       {"ID,Week 3\n7,\n", "none of the download's students"},
                       {"ID,Week 3 (1),Week 3 (2)\n1,,\n", "several columns"},
                       {"ID,Week 3,Maximum Grade\n1,,ten\n", "'ten'"},
                       {"ID,Weak 3\n1,\n", "'Weak 3'"},
                       {"", "no column 'ID'"}};
    for (const auto& [sheet, cause] : causes) {
        course.write("sheet.csv", sheet);
        const Outcome outcome = course.mark("class", {"--gradebook", "sheet.csv"});
        CHECK(outcome.exit_code == 2);
        CHECK(outcome.err == has(cause));
        CHECK_FALSE(exists(course / "out"));
    }
    course.write("cut.zip", course.zipped({{"ann/a.cu", adding()}}).substr(0, 20));
    CHECK(course.mark("cut.zip").err == has("cut.zip"));
    CHECK(course.mark("nowhere").err == has("nowhere"));
}

TEST_CASE("an unsafe or huge archive is refused for its student alone") {
    const Course course;
    course.write("class/good/thread_per_element.cu", adding());
    course.python(R"(
def zipped(*entries):
    data = io.BytesIO()
    with zipfile.ZipFile(data, 'w', zipfile.ZIP_DEFLATED, compresslevel=1) as out:
        for name, text in entries: out.writestr(name, text)
    return data.getvalue()
def tarred(**fields):
    data, entry = io.BytesIO(), tarfile.TarInfo('a.cu')
    for key, value in fields.items(): setattr(entry, key, value)
    with tarfile.open(fileobj=data, mode='w:gz') as out: out.addfile(entry)
    return data.getvalue()
link = zipfile.ZipInfo('a.cu'); link.external_attr = 0o120777 << 16
deep = zipped(('a.cu', ''))
for _ in range(3): deep = zipped(('more.zip', deep))
with zipfile.ZipFile('class.zip', 'w') as out:
    out.write('class/good/thread_per_element.cu', 'good/thread_per_element.cu')
    out.writestr('outer/../../escaped.cu', '')
    out.writestr('up/a.zip', zipped(('../../escaped.cu', '')))
    out.writestr('windows/a.zip', zipped(('..\\..\\escaped.cu', '')))
    out.writestr('absolute/a.zip', zipped((os.getcwd() + '/escaped.cu', '')))
    out.writestr('link/a.zip', zipped((link, '../good/thread_per_element.cu')))
    out.writestr('hard/a.tgz', tarred(type=tarfile.LNKTYPE, linkname='b.cu'))
    out.writestr('bomb/a.zip', zipped(('zeros', bytes(101 << 20))))
    out.writestr('source/a.zip', zipped(('a.cu', bytes(9 << 20))))
    out.writestr('many/a.zip', zipped(*[(str(i), '') for i in range(10001)]))
    out.writestr('deep/a.zip', deep)
    out.writestr('folders/' + 'a/' * 32 + 'a.cu', '')
    out.writestr('damaged/a.zip', 'not a zip')
)");
    CHECK(course.mark("class.zip").exit_code == 1);
    auto rows = course.rows();
    CHECK(rows["good"]["grade"] == "10");
    const Files causes{
        {"outer", "../escaped.cu"},  {"up", "../escaped.cu"},   {"windows", "../escaped.cu"},
        {"absolute", "/escaped.cu"}, {"link", "a.zip/a.cu"},    {"hard", "a.tgz/a.cu"},
        {"bomb", "100 MiB"},         {"source", "8 MiB"},       {"many", "10,000 files"},
        {"deep", "3 archives"},      {"folders", "32 folders"}, {"damaged", "a.zip"}};
    for (const auto& [student, cause] : causes) {
        CAPTURE(student);
        CHECK(rows[student]["grade"] == "");
        CHECK(rows[student]["problem"] == has(cause));
    }
    for (const auto& entry : std::filesystem::recursive_directory_iterator(course.path())) {
        CHECK(entry.path().filename() != "escaped.cu");
    }
}
