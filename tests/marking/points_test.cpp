// The assignment file, and the points that it gives.
#include "course.h"

#include "mark/grades/points.h"

using namespace gpulab::test;

TEST_CASE("with no GPU, the points for speed come from estimates") {
    const Course course("points: {answers: 6, speed: 4}, speed_case: {n: 2^20}");
    const std::string sum = "p.c[i] = p.a[i] + p.b[i];";
    course.write_all(
        "class", {{"right/a.cu", adding()},
                  {"slow/a.cu",
                   adding("{ volatile float x = 1; for (int j = 0; j < 30; ++j) x = x / 3 + 1; " +
                          sum + "}")},
                  {"lazy/a.cu", adding("if (p.n != 1 << 20) " + sum)}});
    const Outcome outcome = course.mark("class");
    INFO(outcome.out, outcome.err);
    auto rows = course.rows();
    CHECK(rows["right"]["grade"] == "10");
    CHECK(std::stod(rows["slow"]["grade"]) > 6);
    CHECK(std::stod(rows["slow"]["grade"]) < 9);
    CHECK(rows["lazy"]["grade"] == "6");
    CHECK(course.feedback()["slow/feedback.txt"] == has("h100"));
}

TEST_CASE("each part of the points is earned by itself, and hidden cases stay hidden") {
    const Course course("points: {answers: 6, clean: 2, limits: 1}, hidden: [{n: 7177}]");
    const std::string sum = "p.c[i] = p.a[i] + p.b[i];";
    course.write_all(
        "class", {{"right/a.cu", adding()},
                  {"racy/a.cu", adding("__shared__ unsigned seen[2]; seen[i % 2] = i; " + sum +
                                       "if (seen[0] == p.n + 9) p.c[i] = 0;")},
                  {"backward/a.cu", adding("i = i * 7919 % p.n; " + sum)},
                  {"caught/a.cu", adding("if (p.n == 7177) printf(\"%d\\n\", 7177); else " + sum)},
                  {"idle/a.cu", "void solve(const Problem&) {}"}});
    const Outcome outcome = course.mark("class");
    INFO(outcome.out, outcome.err);
    CHECK(outcome.exit_code == 0);
    auto rows = course.rows();
    CHECK(rows["right"]["out_of"] == "9");
    for (const auto& [student, grade] :
         Files{{"right", "9"}, {"racy", "7"}, {"backward", "8"}, {"caught", "5"}, {"idle", "0"}}) {
        CAPTURE(student);
        CHECK(rows[student]["grade"] == grade);
    }
    Files feedback = course.feedback();
    CHECK(feedback["caught/feedback.txt"] == has("hidden cases: 0 of 1"));
    CHECK(feedback["racy/feedback.txt"] == has("4 |     if (i < p.n) { __shared__"));
    for (const auto& [name, text] : feedback) {
        CHECK(text != has("n=7177"));
        CHECK(text != has("| 7177"));
        CHECK(text != has("cases passed"));
    }
    // No case that earned its points is listed as failed, and each lost part names its cause.
    CHECK(feedback["racy/feedback.txt"] != has("  failed "));
    CHECK(feedback["racy/feedback.txt"] == has("clean: 0 of 2 (n=33 "));
    CHECK(feedback["backward/feedback.txt"] != has("  failed "));
    CHECK(feedback["idle/feedback.txt"] == has("  failed "));
    CHECK(feedback["caught/feedback.txt"] == has("that of a hidden case"));

    // The student's own check has no hidden case.
    const Outcome own = course.check({"week3.yaml", "class/caught"});
    CHECK(own.exit_code == 0);
    CHECK(own.out.starts_with("Week 3: 9 of 9 points"));
    const Outcome backward = course.check({"week3.yaml", "class/backward"});
    CHECK(backward.exit_code == 1);
    CHECK(backward.out == has("gpulab check vector_add/thread_per_element class/backward/"));

    // With points for the cases alone, a race or a broken limit fails its case.
    course.write("week3.yaml", "exercises: [{exercise: vector_add/thread_per_element, points: 5}]");
    course.mark("class", {"--resume"});
    CHECK(course.rows()["racy"]["grade"] == "1");
    CHECK(course.rows()["backward"]["grade"] == "2");
}

TEST_CASE("copies of a slow file get the same points, since steps decide and the clock does not") {
    const Course course;
    course.write("week3.yaml", read_file(course / "week3.yaml") + "timeout: 200ms\n");
    // One case takes half of the steps that it may, and another twice as many.
    const std::string slow =
        adding("const int turns = i != 0 ? 0 : p.n == 256 ? 2'000'000 : p.n == 33 ? 10'000'000 : 0;"
               "unsigned x = p.n; for (int k = 0; k < turns; ++k) x = x * x + 1;"
               "p.c[i] = p.a[i] + p.b[i] + (x == 12345 ? 1 : 0);");
    course.write_all("class", {{"a/a.cu", slow}, {"b/a.cu", slow + "\n"}, {"c/a.cu", "\n" + slow}});
    CHECK(course.mark("class", {"--jobs", "3"}).exit_code == 0);
    CHECK(course.grades() == Files{{"a", "8"}, {"b", "8"}, {"c", "8"}});
}

TEST_CASE("points for speed fall in proportion, once a file is a quarter slower than the variant") {
    using namespace gpulab::host;
    AssignedExercise exercise{{}, "a.cu", {.answers = 1, .speed = 4}, "tiled"};
    exercise.suite.work.session.cases.resize(1);
    Mark mark{.cases = {{.status = Status::passed, .has_right_answers = true}},
              .reference_time = Time{"wall", 2}};
    for (const auto& [ms, points] : {std::pair(1.0, 5.0), {2.5, 5}, {5, 3}, {10, 2}}) {
        mark.time = Time{"wall", ms};
        CHECK(earned_points(points_of(exercise, mark)) == points);
    }
    mark.cases[0] = {};
    CHECK(earned_points(points_of(exercise, mark)) == 0);
}

TEST_CASE("the parts of the points add up as they are shown") {
    using namespace gpulab::host;
    for (std::size_t total = 2; total < 10; ++total) {
        AssignedExercise exercise{{}, "a.cu", {.answers = 10}};
        exercise.suite.class_rules = ClassRules{.hidden = {std::to_string(total - 1)}};
        Mark mark;
        for (std::size_t i = 0; i < total; ++i) {
            exercise.suite.work.session.cases.emplace_back().id = std::to_string(i);
            mark.cases.push_back({.id = std::to_string(i)});
        }
        for (std::size_t passed = 1; passed <= total; ++passed) {
            mark.cases[total - passed].status = Status::passed;
            double shown = 0;
            for (const PointsPart& part : points_of(exercise, mark)) {
                shown += std::stod(points_text(part.earned));
                CHECK(part.is_met == (points_text(part.earned) == points_text(part.possible)));
            }
            CHECK(points_text(shown) == points_text(10.0 * double(passed) / double(total)));
        }
    }
}

TEST_CASE("an exercise with no file gets 0, and a resumed marking judges only what is left") {
    const Course course(
        "points: 10}\n  - {exercise: vector_add/grid_stride, file: Loop.cu, points: 5");
    course.write_all("class", {{"both/thread_per_element.cu", adding()},
                               {"both/src/loop.cu", right_solution("vector_add/grid_stride")},
                               {"one/thread_per_element.cu", adding()}});
    const Outcome spoilt = course.mark("class", {}, {"CXX=false"});
    CHECK(spoilt.exit_code == 3);
    CHECK(course.rows()["one"]["grade"] == "");
    CHECK(course.rows()["one"]["problem"] == has("--resume"));

    CHECK(course.mark("class", {"--resume"}).exit_code == 0);
    auto rows = course.rows();
    CHECK(rows["both"]["grade"] == "15");
    CHECK(rows["one"]["grade"] == "10");
    CHECK(rows["one"]["vector_add/grid_stride verdict"] == "missing");

    course.write("class/one/thread_per_element.cu", nearly_right());
    course.mark("class", {"--resume"}, {"CXX=false"});
    CHECK(course.rows()["both"]["grade"] == "15");
    CHECK(course.rows()["one"]["grade"] == "");
    CHECK(course.gpulab({"mark", "week3.yaml", "class", "--out", "out"}).err == has("--resume"));
}

TEST_CASE("every mistake in an assignment is named with its place") {
    const Course course;
    course.write("week3.yaml", R"(titel: Week 3
due: Friday
exercises:
  - exercise: vector_add/grid_strid
    points: -1
  - exercise: vector_add/grid_stride
    points: {answers: 1, clen: 2}
    hidden: [{m: 3}, {n: 0}]
    speed_against: fastest
  - exercise: vector_add/grid_stride
  - {exercise: mine/basic, points: 1}
)");
    const Outcome outcome = course.mark(".");
    CHECK(outcome.exit_code == 2);
    CHECK(places_in(outcome.err, "week3.yaml") ==
          "1:1 2:6 4:15 5:13 7:26 8:15 8:26 9:20 10:5 10:15 11:16");
    for (const char* meant : {"'title'", "'grid_stride'", "'clean'", "--plugin-path"}) {
        CHECK(outcome.err == has(meant));
    }
}

TEST_CASE("check calls a zip file what it is") {
    const Course course;
    course.write("mine.zip", course.zipped({{usual_file, adding()}}));
    CHECK(course.check({"vector_add/thread_per_element", "mine.zip"}).out ==
          has("is a zip archive"));
}
