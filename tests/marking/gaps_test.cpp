// Valid CUDA that the emulator lacks goes to the instructor, and a student's own error does not.
#include "course.h"

#include "mark/judging/jobs.h"

using namespace gpulab::test;

TEST_CASE("a gap of any kind gets no grade, and a misspelt name gets 0") {
    const Course course;
    const std::string sum =
        R"(asm("add.f32 %0, %1, %2;" : "=f"(p.c[i]) : "f"(p.a[i]), "f"(p.b[i]));)";
    course.write_all("class",
                     {{"header/a.cu", "#include <cufft.h>\n" + adding()},
                      {"call/a.cu", starting_with(adding(), "cudaIpcCloseMemHandle(nullptr);")},
                      {"ptx/a.cu", adding(sum)},
                      {"rare/a.cu", adding(sum + R"(asm volatile("pmevent 1;");)")},
                      {"typo/a.cu", starting_with(adding(), "cudaMaloc();")},
                      {"words/a.cu", "#error the emulator lacks this\n" + adding()}});
    CHECK(course.mark("class").exit_code == 1);
    CHECK(course.grades() == Files{{"header", ""},
                                   {"call", ""},
                                   {"ptx", "10"},
                                   {"rare", ""},
                                   {"typo", "0"},
                                   {"words", "0"}});
}

TEST_CASE("a gap that was stored as a build error is still a gap") {
    using namespace gpulab::host;
    const std::string reason = "a.cu:3: error: the emulator cannot run inline PTX";
    Journal journal;
    journal.marks = {
        {.path_sum = "old", .verdict = Grade::build_error, .reason = reason},
        {.path_sum = "new", .verdict = Grade::build_error, .reason = reason, .gap = ""}};
    CHECK(latest_marks(journal).at("old").gap == reason);
    CHECK(latest_marks(journal).at("new").gap == "");
}
