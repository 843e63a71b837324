// What a submission can and cannot do to the marker's machine, and to the other students.
#include "course.h"
#include "systems.h"

#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

#include <fstream>

using namespace gpulab::test;
namespace fs = std::filesystem;

namespace {

std::string with_host_code(const std::string& statement) {
    return "#include <arpa/inet.h>\n#include <csignal>\n#include <cstring>\n#include "
           "<sys/wait.h>\n#include <unistd.h>\n" +
           starting_with(adding(), statement);
}

// A port of the test's own, on which a connection would succeed.
class Listener {
public:
    Listener() {
        sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
        socklen_t size = sizeof address;
        auto* any = reinterpret_cast<sockaddr*>(&address);
        REQUIRE((bind(socket_, any, size) == 0 && listen(socket_, 64) == 0 &&
                 getsockname(socket_, any, &size) == 0));
        port = ntohs(address.sin_port);
    }
    Listener(const Listener&) = delete;
    Listener& operator=(const Listener&) = delete;
    ~Listener() { close(socket_); }

    int port = 0;

private:
    int socket_ = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
};

// A process that was killed takes a moment to end, and is listed until somebody waits for it.
bool stays_running(const std::string& name) {
    const auto is_alive = [&](const fs::path& process) {
        std::string stat;
        std::getline(std::ifstream(process / "stat"), stat);
        return stat.find('(' + name + ") ") != std::string::npos &&
               stat.find(") Z") == std::string::npos;
    };
    for (int tries = 0; tries < 200; ++tries) {
        if (std::ranges::none_of(fs::directory_iterator("/proc"), is_alive)) {
            return false;
        }
        usleep(50'000);
    }
    return true;
}

void check_spies(const Course& course, const std::string& path) {
    const Listener listener;
    const std::string other = course.write("class/good/a.cu", "// good's own words\n" + adding());
    const std::string home = course.write("home/diary", "");
    const std::string spy = "for (const char* file : {\"" + other + "\", \"" + home + "\", \"" +
                            (course / "week3.yaml").string() + "\", \"" +
                            (course / "out/journal.jsonl").string() + "\", \"" +
                            (tree_root() / "lib/gpulab/plugins/vector_add.emulator.so").string() +
                            "\", \"/proc/" + std::to_string(getpid()) + "/cmdline" +
                            "\"}) if (fopen(file, \"r\")) puts(\"saw a file\");" +
                            R"(if (getenv("PASSWORD")) puts("saw a password");
        if (kill()" + std::to_string(getpid()) +
                            R"(, 0) == 0) puts("saw a process");
        fopen(")" + (course / "note").string() +
                            R"(", "w");
        sockaddr_in to{AF_INET, htons()" +
                            std::to_string(listener.port) + R"(), {htonl(INADDR_LOOPBACK)}};
        if (connect(socket(AF_INET, SOCK_STREAM, 0), (sockaddr*)&to, sizeof to) == 0) puts("saw the network");
        puts("has looked");)";
    course.write_all("class",
                     {{"spy/a.cu", with_host_code(spy)},
                      {"relative/thread_per_element.cu", "#include \"../good/a.cu\"\n"},
                      {"absolute/thread_per_element.cu", "#include \"" + other + "\"\n"},
                      {"quoting/a.cu", adding("\n#line 1 \"" + other + "\"\np.c[i + 1] = 0;")}});
    const Arguments environment{"PASSWORD=1", "HOME=" + (course / "home").string(), path};
    const Outcome outcome = course.mark("class", {}, environment);
    INFO(outcome.out, outcome.err);
    auto rows = course.rows();
    CHECK(rows["good"]["grade"] == "10");
    for (const char* student : {"relative", "absolute"}) {
        CHECK(rows[student]["vector_add/thread_per_element verdict"] == "build_error");
    }
    Files feedback = course.feedback();
    CHECK(feedback["spy/feedback.txt"] == has("has looked"));
    CHECK(feedback["spy/feedback.txt"] != has("saw "));
    CHECK_FALSE(exists(course / "note"));
    CHECK(feedback["quoting/feedback.txt"] == has("a.cu:1: error"));
    CHECK(feedback["quoting/feedback.txt"] != has("own words"));

    // With no sandbox the same code sees it all, so it does look.
    for (const char* student : {"relative", "absolute", "quoting"}) {
        std::filesystem::remove_all(course / "class" / student);
    }
    course.mark("class", {"--no-sandbox"}, environment);
    const std::string seen = course.feedback()["spy/feedback.txt"];
    for (const char* what : {"saw a file", "saw a password", "saw the network", "saw a process"}) {
        CHECK(seen == has(what));
    }
    CHECK(exists(course / "note"));
}

} // namespace

TEST_CASE("under bubblewrap, a submission reaches no other file, no secret and no network") {
    SKIP_UNLESS(has_sandbox(), "bubblewrap cannot run");
    check_spies(Course(), "PATH=/usr/bin:/bin");
}

TEST_CASE("where bubblewrap cannot run, Landlock keeps a submission from the same") {
    SKIP_UNLESS(has_landlock(), "this Linux has no Landlock");
    const Course course;
    check_spies(course, without_bubblewrap(course));
}

TEST_CASE("under Landlock, a submission can neither escape its limits nor outlive its case") {
    SKIP_UNLESS(has_landlock(), "this Linux has no Landlock");
    const Course course;
    const std::string daemon = "kept" + std::to_string(getpid());
    course.write("class/unruly/a.cu", "#include <sys/prctl.h>\n" + with_host_code(R"(
        for (int i = 0; i < (p.n == 1 ? 100 : 1); ++i) {
            if (fork() == 0) {
                if (fork() == 0) { setsid(); prctl(PR_SET_NAME, ")" + daemon + R"("); sleep(600); }
                _exit(0);
            }
            wait(nullptr);
        }
        if (p.n == 1) sleep(600);)"));
    course.mark("class", {}, {without_bubblewrap(course)});
    CHECK(course.rows()["unruly"]["grade"] == "8");
    CHECK(course.rows()["unruly"]["vector_add/thread_per_element verdict"] == "crash");
    CHECK_FALSE(stays_running(daemon));
}

TEST_CASE("the sandbox shows the settings of Debian's nvcc") {
    SKIP_UNLESS(has_sandbox() && has_landlock(), "bubblewrap or Landlock cannot run");
    const Course course;
    course.write("class/ann/a.cu",
                 with_host_code(R"(if (!fopen("/etc/nvcc.profile", "r")) return;)"));
    for (const std::string& path :
         {std::string("PATH=/usr/bin:/bin"), without_bubblewrap(course)}) {
        const Outcome outcome = run_program({"bwrap",
                                             "--dev-bind",
                                             "/",
                                             "/",
                                             "--tmpfs",
                                             "/etc",
                                             "--ro-bind",
                                             "/etc/alternatives",
                                             "/etc/alternatives",
                                             "--ro-bind",
                                             course.write("profile", ""),
                                             "/etc/nvcc.profile",
                                             "env",
                                             path,
                                             tree_root() / "bin/gpulab",
                                             "mark",
                                             "week3.yaml",
                                             "class",
                                             "--out",
                                             "out",
                                             "--device",
                                             "emulator"},
                                            course.surroundings());
        INFO(path, outcome.out, outcome.err);
        CHECK(course.rows()["ann"]["grade"] == "10");
        fs::remove_all(course / "out");
    }
}

TEST_CASE("a submission that loops, floods, grows or forks costs only its own mark") {
    SKIP_UNLESS(has_sandbox(), "bubblewrap cannot run");
    const Course course;
    course.write("week3.yaml", read_file(course / "week3.yaml") + "timeout: 2s\nmemory: 400MiB\n");
    const std::string daemon = "left" + std::to_string(getpid());
    course.write_all(
        "class", {{"unruly/a.cu",
                   "#include <sys/prctl.h>\n" + with_host_code(R"(
        if (p.n == 1) for (;;) puts("more and more");
        if (p.n == 33) for (void* volatile more;;) more = memset(malloc(1 << 20), 1, 1 << 20);
        if (p.n == 256) for (FILE* f = fopen("/tmp/big", "w");;) fprintf(f, "%65536d", 1);
        if (fork() == 0) { setsid(); prctl(PR_SET_NAME, ")" + daemon +
                                                               R"("); sleep(600); _exit(0); })")},
                  {"crowd/a.cu",
                   with_host_code(
                       "if (p.n == 1) { for (int i = 0; i < 100 && fork() > 0; ++i); sleep(600); }"
                       "if (p.n == 33) *(volatile int*)0 = 0;")},
                  {"good/a.cu", adding()}});
    const Outcome outcome = course.mark("class", {"--require-sandbox"});
    INFO(outcome.out, outcome.err);
    CHECK(outcome.exit_code == 0);
    CHECK(course.rows()["good"]["grade"] == "10");
    CHECK(course.rows()["unruly"]["grade"] == "4");
    CHECK(course.rows()["crowd"]["grade"] == "6");
    Files feedback = course.feedback();
    CHECK(feedback["unruly/feedback.txt"] == has(" 2 s"));
    CHECK(feedback["unruly/feedback.txt"] == has("400 MiB"));
    CHECK(feedback["unruly/feedback.txt"].size() < 10'000);
    CHECK(feedback["crowd/feedback.txt"] == has("64 processes"));
    CHECK_FALSE(stays_running(daemon));
}

TEST_CASE("one student's time is bounded") {
    const Course course;
    course.write("week3.yaml",
                 read_file(course / "week3.yaml") + "timeout: 1h\ntime_per_student: 2s\n");
    course.write("class/slow/a.cu", with_host_code("if (p.n == 256) sleep(3000);"));
    CHECK(course.mark("class").exit_code == 0);
    CHECK(course.rows()["slow"]["grade"] == "4");
    CHECK(course.rows()["slow"]["vector_add/thread_per_element verdict"] == "timeout");
}

TEST_CASE("where nothing can confine a submission, nothing is marked without --no-sandbox") {
    const Course course;
    course.write("class/ann/a.cu", adding());
    fs::permissions(course.path(), fs::perms::others_exec, fs::perm_options::add);
    fs::permissions(course / "week3.yaml", fs::perms::others_read, fs::perm_options::add);
    Arguments command{without_landlock_program(),
                      tree_root() / "bin/gpulab",
                      "mark",
                      "week3.yaml",
                      "class",
                      "--out",
                      "out",
                      "--device",
                      "emulator"};
    const Surroundings surroundings = course.surroundings({without_bubblewrap(course)});
    const Outcome refused = run_program(command, surroundings);
    CHECK(refused.exit_code == 3);
    for (const char* words : {"no namespaces here", "Landlock", "another user", "--no-sandbox"}) {
        CHECK(refused.err == has(words));
    }
    CHECK_FALSE(exists(course / "out/marks.csv"));

    command.emplace_back("--no-sandbox");
    CHECK(run_program(command, surroundings).exit_code == 0);
    CHECK(course.rows()["ann"]["grade"] == "10");
}
