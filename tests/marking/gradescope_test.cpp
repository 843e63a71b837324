// The autograder, in Gradescope's folders, where the gpulab that wrote it cannot be seen.
#include "course.h"
#include "systems.h"

using namespace gpulab::test;

TEST_CASE("the autograder marks a right, a wrong and a missing submission") {
    SKIP_UNLESS(has_sandbox(), "bubblewrap cannot run");
    const Course course("points: 12, hidden: [{n: 7177}]}\n  - {exercise: outlinks/row_per_thread, "
                        "points: 0, hidden: {file: data/g.csv}");
    course.write("data/g.csv", "from,to\n1,3\n2,3\n");
    course.write("week3.yaml", read_file(course / "week3.yaml") + R"(
by_hand: {report: 8}
due: 2026-10-01 23:59
time_zone: America/Chicago
late: {per_day: 10%, extensions: {bo@x.org: 2026-10-09}}
)");
    const auto hand_in = [&](const char* email, const char* time) {
        course.write(
            "image/submission_metadata.json",
            Json{{"created_at", time}, {"users", {{{"email", email}, {"sid", nullptr}}}}}.dump());
    };
    const Outcome written = course.gpulab({"autograder", "week3.yaml", "--out", "autograder.zip"});
    INFO(written.err);
    REQUIRE(written.exit_code == 0);
    CHECK(written.out == has(" 12."));
    // Python's unzip forgets which files are programs, as Gradescope's may.
    course.python("zipfile.ZipFile('autograder.zip').extractall('image/source')");
    const auto run_script = [&](const std::string& name) {
        Arguments command{"bwrap",  "--unshare-all",  "--proc",     "/proc",
                          "--dev",  "/dev",           "--tmpfs",    "/tmp",
                          "--bind", course / "image", "/autograder"};
        for (const char* folder : {"/usr", "/bin", "/lib", "/lib64", "/etc"}) {
            command.insert(command.end(), {"--ro-bind-try", folder, folder});
        }
        command.insert(command.end(), {"--tmpfs", "/usr/share/zoneinfo", "env", "-i",
                                       "PATH=/usr/bin:/bin", "bash", "/autograder/source/" + name});
        const Outcome outcome = run_program(command);
        INFO(outcome.out, outcome.err);
        REQUIRE(outcome.exit_code == 0);
    };
    const auto results_of = [&](const Files& files) {
        std::filesystem::remove_all(course / "image/submission");
        std::filesystem::create_directory(course / "image/submission");
        course.write_all("image/submission", files);
        run_script("run_autograder");
        return Json::parse(read_file(course / "image/results/results.json"));
    };
    run_script("setup.sh");

    hand_in("ann@x.org", "2026-10-01T22:00:01.365935-07:00");
    CHECK(results_of({{usual_file, adding()}}).at("score") == 10);

    hand_in("bo@x.org", "2026-10-09T12:00:00.000000-07:00");
    const Json right = results_of({{usual_file, adding()}});
    CHECK(right.at("score") == 12);
    CHECK(right["tests"][0].at("max_score") == 10);
    CHECK(right["tests"][0].at("visibility") == "visible");
    CHECK(right["tests"][1].at("score") == 2);
    CHECK(right["tests"][1].at("visibility") == "after_published");
    CHECK(right["leaderboard"][0].at("order") == "asc");
    CHECK(right.dump() != has("n=7177"));

    const Json wrong = results_of({{usual_file, nearly_right()}});
    CHECK(wrong.at("score") == 10);
    CHECK(wrong["tests"][0].at("status") == "failed");
    CHECK(wrong["tests"][1].at("status") == "passed");
    CHECK(wrong["tests"][0].at("output").get<std::string>() == has("n=33"));

    const Json missing = results_of({});
    CHECK(missing.at("score") == 0);
    CHECK(missing.at("output").get<std::string>() == has(usual_file));
}

TEST_CASE("in a container with no other sandbox, the autograder runs a file as another user") {
    SKIP_FOR_LACK(hardware_or_data, run_program({"unshare", "--mount", "true"}).exit_code == 0,
                  "only root can make a container and become another user in it");
    const Course course("points: 10, hidden: [{n: 7177}]}\n  - {program: whole, sources: whole.cu, "
                        "points: 1, cases: {expected: right.txt}, "
                        "hidden: {arguments: again, expected: right.txt}");
    course.write("right.txt", "7");
    REQUIRE(course.gpulab({"autograder", "week3.yaml", "--out", "autograder.zip"}).exit_code == 0);
    course.python("zipfile.ZipFile('autograder.zip').extractall('image/source')");
    course.write("image/submission/a.cu", "#include <unistd.h>\n" + starting_with(adding(), R"(
        for (const char* file : {"/autograder/source/assignment/assignment.yaml",
                                 "/autograder/source/gpulab/lib/gpulab/plugins/vector_add.emulator.so"}) {
            if (fopen(file, "r")) puts("saw a file");
        }
        if (fopen("/tmp/note", "w")) puts("saw a place to write");
        if (getuid() != 0) puts("is another user");)"));
    course.write("image/submission/whole.cu", R"(#include <cstdio>
        __managed__ int x;
        __global__ void set() { x = 7; }
        int main() {
            if (fopen("/tmp/left", "wx")) set<<<1, 1>>>(); // every run must find the name free
            cudaDeviceSynchronize();
            printf("%d", fopen("/autograder/source/assignment/right.txt", "r") ? 0 : x);
        })");
    // Unlike bubblewrap, these leave root able to become any user.
    const std::string container = R"(set -e
        mkdir -p root/{autograder,tmp} && chmod 1777 root/tmp && chmod 755 root
        for f in usr bin lib lib64 etc dev proc; do mkdir root/$f && mount --rbind /$f root/$f || :; done
        mount --bind image root/autograder
        mount --bind /bin/false root/usr/bin/bwrap
        exec "$0" chroot root env -i PATH=/usr/bin:/bin bash -c \
            'bash /autograder/source/setup.sh && bash /autograder/source/run_autograder')";
    const Outcome outcome =
        run_program({"unshare", "--mount", "bash", "-c", container, without_landlock_program()},
                    course.surroundings());
    INFO(outcome.out, outcome.err);
    REQUIRE(outcome.exit_code == 0);
    const Json results = Json::parse(read_file(course / "image/results/results.json"));
    CHECK(results.at("score") == 11);
    CHECK(results.dump() == has("is another user"));
    CHECK(results.dump() != has("saw "));
    CHECK_FALSE(exists(course / "root/tmp/left"));
}
