// What a submission can and cannot do to the marker's machine, and to the other students.
#include "course.h"

#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

#include <fstream>

using namespace gpulab::test;

namespace {

std::string with_host_code(const std::string& statement) {
    return "#include <arpa/inet.h>\n#include <cstring>\n#include <unistd.h>\n" +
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

bool is_running(const std::string& name) {
    return std::ranges::any_of(std::filesystem::directory_iterator("/proc"),
                               [&](const auto& process) {
                                   std::string own;
                                   std::getline(std::ifstream(process.path() / "comm"), own);
                                   return own == name;
                               });
}

} // namespace

TEST_CASE("in the sandbox, a submission reaches no other file, no secret and no network") {
    SKIP_UNLESS(has_sandbox(), "bubblewrap cannot run");
    const Course course;
    const Listener listener;
    const std::string other = course.write("class/good/a.cu", "// good's own words\n" + adding());
    const std::string home = course.write("home/diary", "");
    const std::string spy = "for (const char* file : {\"" + other + "\", \"" + home + "\", \"" +
                            (course / "week3.yaml").string() + "\", \"" +
                            (course / "out/journal.jsonl").string() +
                            "\"}) if (fopen(file, \"r\")) puts(\"saw a file\");" +
                            R"(if (getenv("PASSWORD")) puts("saw a password");
        sockaddr_in to{AF_INET, htons()" +
                            std::to_string(listener.port) + R"(), {htonl(INADDR_LOOPBACK)}};
        if (connect(socket(AF_INET, SOCK_STREAM, 0), (sockaddr*)&to, sizeof to) == 0) puts("saw the network");
        puts("has looked");)";
    course.write_all("class",
                     {{"spy/a.cu", with_host_code(spy)},
                      {"relative/thread_per_element.cu", "#include \"../good/a.cu\"\n"},
                      {"absolute/thread_per_element.cu", "#include \"" + other + "\"\n"},
                      {"quoting/a.cu", adding("\n#line 1 \"" + other + "\"\np.c[i + 1] = 0;")}});
    const Arguments environment{"PASSWORD=1", "HOME=" + (course / "home").string()};
    const Outcome outcome = course.mark("class", {"--require-sandbox"}, environment);
    INFO(outcome.out, outcome.err);
    auto rows = course.rows();
    CHECK(rows["good"]["grade"] == "10");
    for (const char* student : {"relative", "absolute"}) {
        CHECK(rows[student]["vector_add/thread_per_element verdict"] == "build_error");
    }
    Files feedback = course.feedback();
    CHECK(feedback["spy/feedback.txt"] == has("has looked"));
    CHECK(feedback["spy/feedback.txt"] != has("saw "));
    CHECK(feedback["quoting/feedback.txt"] == has("a.cu:1: error"));
    CHECK(feedback["quoting/feedback.txt"] != has("own words"));

    // With no sandbox the same code sees all three, so it does look.
    for (const char* student : {"relative", "absolute", "quoting"}) {
        std::filesystem::remove_all(course / "class" / student);
    }
    course.mark("class", {"--no-sandbox"}, environment);
    const std::string seen = course.feedback()["spy/feedback.txt"];
    for (const char* what : {"saw a file", "saw a password", "saw the network"}) {
        CHECK(seen == has(what));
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
    CHECK(feedback["unruly/feedback.txt"] == has("did not finish within 2 s"));
    CHECK(feedback["unruly/feedback.txt"] == has("used more than 400 MiB of memory"));
    CHECK(feedback["unruly/feedback.txt"].size() < 10'000);
    CHECK(feedback["crowd/feedback.txt"] == has("started more than 64 processes"));
    CHECK_FALSE(is_running(daemon));
}

TEST_CASE("one student's time is bounded, and a missing sandbox is said once") {
    const Course course;
    course.write("week3.yaml",
                 read_file(course / "week3.yaml") + "timeout: 1h\ntime_per_student: 2s\n");
    course.write("class/slow/a.cu", with_host_code("if (p.n == 256) sleep(3000);"));
    std::filesystem::permissions(
        course.write("bin/bwrap", "#!/bin/sh\necho no namespaces here\nexit 1\n"),
        std::filesystem::perms::owner_all);
    const Arguments environment{"PATH=" + (course / "bin").string() + ":/usr/bin:/bin"};
    const Outcome outcome = course.mark("class", {}, environment);
    CHECK(outcome.exit_code == 0);
    CHECK(outcome.err == has("no namespaces here"));
    CHECK(outcome.err.find("no sandbox") == outcome.err.rfind("no sandbox"));
    CHECK(course.rows()["slow"]["grade"] == "4");
    CHECK(course.feedback()["slow/feedback.txt"] == has("The 2 s for this exercise ran out"));

    const Outcome refused = course.mark("class", {"--require-sandbox"}, environment);
    CHECK(refused.exit_code == 3);
    CHECK_FALSE(exists(course / "out/marks.csv"));
}
