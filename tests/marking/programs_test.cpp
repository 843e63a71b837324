// Exercises that are whole programs.
#include "course.h"
#include "systems.h"

using namespace gpulab::test;
namespace fs = std::filesystem;

namespace {

std::string scaling(const std::string& kernel = "x[i] *= factor;", const std::string& before = "") {
    return "#include \"scale.h\"\n#include <cstdio>\n#include <unistd.h>\n"
           "__global__ void each(float* x, int n, float factor) {\n"
           "    int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
           "    if (i < n) { " +
           kernel +
           " }\n}\n"
           "void scale(float* x, int n, float factor) { " +
           before + " each<<<n / 256 + 1, 256>>>(x, n, factor); }\n";
}

class ProgramCourse : public Course {
public:
    explicit ProgramCourse(const std::string& more) {
        copy_fixture("scale");
        write("week3.yaml", R"(title: Week 3
timeout: 2s
exercises:
  - program: scale
    handout: handout
    files: scale.cu
    tolerance: 1e-5
    ignore: "Time: *"
    cases: [{arguments: 1000, inputs: data/factor.txt, expected: data/1000.txt}]
)" + more);
    }
};

} // namespace

TEST_CASE("a whole program earns the same parts of the points") {
    const ProgramCourse course(R"(    reference: answer.cu
    points: {answers: 4, clean: 2, limits: 2, speed: 2}
    limits: {global_load_sectors: {at_most: 1.5, times: ideal_global_load_sectors}}
    hidden: [{arguments: 7170, inputs: data/factor.txt, prints: sum=3226.5}]
    speed_case: {arguments: 300000, inputs: data/factor.txt, prints: sum=135000}
)");
    const std::string right = "x[i] *= factor;";
    course.write_all(
        "class",
        {{"right/Scale.cu", "#include \"mine.cuh\"\n" + scaling("x[i] = TIMES(x[i], factor);")},
         {"right/mine.cuh", "#define TIMES(a, b) float(double(a) * b)\n"},
         {"right/main.cu", "#error the handout's is used"},
         {"racy/scale.cu", scaling("__shared__ int s; s = i; x[i] *= s == -1 ? 0 : factor;")},
         {"scattered/final.cu", scaling("i = i * 7919L % n; " + right)},
         {"slow/scale.cu",
          scaling("volatile float y = 1; for (int j = 0; j < 40; ++j) y = y / 3 + 1; " + right)},
         {"caught/scale.cu", scaling("x[i] *= n == 7170 ? 1.001f * factor : factor;")},
         {"endless/scale.cu", scaling(right, "while (n == 7170) sleep(1);")},
         {"printer/scale.cu",
          scaling("", "puts(n == 1000 ? \"sum=450\" : \"sum=3226.5\"); exit(0);")},
         {"starter/scale.cu", read_file(course / "handout/scale.cu")},
         {"broken/scale.cu", scaling("mistake")},
         {"essay/scale.pdf", "%PDF"}});
    const Outcome outcome = course.mark("class");
    INFO(outcome.out, outcome.err);
    Files grades = course.grades();
    for (const auto& [student, least, most] :
         {std::tuple("slow", 8.1, 9.5), {"scattered", 6.1, 8}, {"racy", 7.5, 8}}) {
        CAPTURE(student);
        CHECK(std::stod(grades[student]) >= least);
        CHECK(std::stod(grades[student]) <= most);
        grades.erase(student);
    }
    CHECK(grades == Files{{"right", "10"},
                          {"caught", "2"},
                          {"endless", "2"},
                          {"printer", "0"},
                          {"starter", "0"},
                          {"broken", "0"},
                          {"essay", ""}});
    CHECK(course.rows()["endless"]["scale verdict"] == "timeout");
    CHECK(course.first_finding("racy") == "race scale.cu:6");
    CHECK(course.first_finding("scattered") == "limit final.cu:6");
    CHECK(course.first_finding("printer") == "no_kernel");
    CHECK(course.first_finding("broken") == "build_error scale.cu:6");
    for (const auto& [name, text] : course.feedback()) {
        CHECK(text != has("7170"));
    }

    // A student has neither the reference nor the hidden cases.
    fs::remove(course / "answer.cu");
    CHECK(course.check({"week3.yaml", "class/caught"}).exit_code == 0);
}

TEST_CASE("a whole program reads its input and writes its file, and reaches nothing else") {
    SKIP_UNLESS(has_sandbox() && has_landlock(), "bubblewrap or Landlock cannot run");
    const Course course;
    course.write("week3.yaml", R"(memory: 300MiB
exercises:
  - {program: twice, sources: twice.cu, points: 1, flags: -DBY=2,
     cases: {stdin: in.txt, output_file: out.txt, expected: right.txt}})");
    course.write("in.txt", "21");
    const std::string right = course.write("right.txt", "42");
    const auto program = [](const std::string& ending) {
        return R"(#include <cstdio>
            #include <unistd.h>
            __managed__ int x;
            __global__ void twice() { x *= BY; }
            int main() { if (scanf("%d", &x) == 1) twice<<<1, 1>>>(); cudaDeviceSynchronize(); )" +
               ending + "}";
    };
    course.write_all(
        "class", {{"right/twice.cu", program(R"(fprintf(fopen("out.txt", "w"), "%d\n", x);)")},
                  {"reads/twice.cu", program("if (FILE* f = fopen(\"" + right +
                                             R"(", "r")) fputs("42", fopen("out.txt", "w"));)")},
                  {"links/twice.cu", program("return symlink(\"" + right + R"(", "out.txt");)")},
                  {"floods/twice.cu",
                   program(R"(if (ftruncate(fileno(fopen("big", "w")), 400 << 20) == 0) sleep(5);
                                       fputs("42", fopen("out.txt", "w"));)")}});
    for (const std::string& path :
         {std::string("PATH=/usr/bin:/bin"), without_bubblewrap(course)}) {
        fs::remove_all(course / "cache");
        course.mark("class", {}, {path});
        CHECK(course.grades() ==
              Files{{"right", "1"}, {"reads", "0"}, {"links", "0"}, {"floods", "0"}});
    }
}

TEST_CASE("a program that cannot be marked fairly is refused") {
    const ProgramCourse course("    points: {answers: 1, speed: 1}\n"
                               "    hidden: [{inputs: absent.txt, prints: 1}, {arguments: 2}]\n"
                               "    limits: {launchs: {at_most: 1}}\n"
                               "    sources: [main.cu, other.cu]\n");
    CHECK(places_in(course.mark(".").err, "week3.yaml") == "4:5 11:23 11:47 12:14 13:14");

    const ProgramCourse wrong("    points: 1\n    reference: answer.cu\n");
    wrong.write("data/1000.txt", "sum=451");
    CHECK(places_in(wrong.mark(".").err, "week3.yaml") == "11:16");
    wrong.write("data/1000.txt", "");
    CHECK(places_in(wrong.mark(".").err, "week3.yaml") == "9:66");
    const ProgramCourse exposed("    points: 1\n    reference: handout/scale.cu\n");
    CHECK(places_in(exposed.mark(".").err, "week3.yaml") == "11:16");
}
