#include "transcript.h"

#include <thread>

using namespace gpulab::test;

namespace {

// An editor's side of the protocol.
class Editor {
public:
    Editor()
        : adapter_(popen(("cd '" + folder_.path().string() + "' && XDG_CACHE_HOME=$PWD '" +
                          gpulab_program().string() + "' debug --dap > replies")
                             .c_str(),
                         "w"),
                   pclose) {}

    Json ask(const std::string& command, const Json& arguments = Json::object()) {
        const std::string body = Json{
            {"seq", ++sent_},
            {"type", "request"},
            {"command", command},
            {"arguments", arguments}}.dump();
        std::fprintf(adapter_.get(), "Content-Length: %zu\r\n\r\n%s", body.size(), body.c_str());
        std::fflush(adapter_.get());
        return await("request_seq", sent_);
    }

    Json await(const char* key, const Json& value) {
        for (int tries = 0; tries < 2400; ++tries) {
            const std::string text =
                exists(folder_ / "replies") ? read_file(folder_ / "replies") : "";
            for (std::size_t body = 0;
                 (body = text.find("\r\n\r\n", read_)) != std::string::npos;) {
                const std::size_t length = std::stoul(text.substr(text.find(' ', read_), 12));
                if (text.size() < body + 4 + length) {
                    break;
                }
                read_ = body + 4 + length;
                if (Json message = Json::parse(text.substr(body + 4, length));
                    message.value(key, Json()) == value) {
                    return message;
                }
            }
            std::this_thread::sleep_for(std::chrono::milliseconds(50));
        }
        FAIL("no message has ", key, " ", value.dump());
        return {};
    }

private:
    TempDir folder_;
    std::unique_ptr<std::FILE, int (*)(std::FILE*)> adapter_;
    int sent_ = 0;
    std::size_t read_ = 0;
};

Json named(const Json& variables, const std::string& name) {
    const Json& list = variables.at("body").at("variables");
    const auto found =
        std::ranges::find_if(list, [&](const Json& one) { return one.at("name") == name; });
    REQUIRE(found != list.end());
    return *found;
}

} // namespace

TEST_CASE("an editor sets breakpoints, opens variables, steps, and uses the console") {
    Editor editor;
    CHECK(editor.ask("initialize")["body"]["supportsConditionalBreakpoints"] == true);
    CHECK(editor.ask("launch", {{"program", "absent.cu"}})["message"].get<std::string>() ==
          has("absent.cu"));
    REQUIRE(editor.ask("launch", {{"program", debugged_file()}})["success"] == true);
    editor.await("event", "initialized");
    const Json points = editor.ask("setBreakpoints",
                                   {{"source", {{"path", debugged_file()}}},
                                    {"breakpoints",
                                     {{{"line", line_number("calls")}, {"condition", "i == 70"}},
                                      {{"line", line_number("copies")}}}}})["body"]["breakpoints"];
    CHECK(points[0]["verified"] == true);
    CHECK(points[1]["verified"] == false);
    editor.ask("configurationDone");
    const Json thread{{"threadId", editor.await("event", "stopped")["body"]["threadId"]}};
    CHECK(editor.ask("threads")["body"]["threads"][6] ==
          Json{{"id", thread["threadId"]}, {"name", "thread 6 of block 1"}});

    Json frame = editor.ask("stackTrace", thread)["body"]["stackFrames"][0];
    CHECK(frame["line"] == line_number("calls"));
    const Json variables = editor.ask(
        "variables", editor.ask("scopes", {{"frameId", frame["id"]}})["body"]["scopes"][0]);
    CHECK(named(variables, "i")["value"] == "70");
    const Json weights = named(editor.ask("variables", named(variables, "cell")), "weights");
    CHECK(named(editor.ask("variables", weights), "[2]")["value"] == "70");
    CHECK(editor.ask("evaluate",
                     {{"expression", "nothing"}, {"frameId", frame["id"]}})["success"] == false);
    CHECK(editor.ask("variables", {{"variablesReference", 999}})["success"] == false);

    editor.ask("stepIn", thread);
    editor.await("event", "stopped");
    CHECK(editor.ask("stackTrace", thread)["body"]["stackFrames"].size() == 2);
    editor.ask("evaluate", {{"expression", "who-wrote d_out[3]"}, {"context", "repl"}});
    CHECK(editor.await("event", "stopped")["body"]["threadId"] == 4);
    editor.ask("setBreakpoints", {{"source", {{"path", debugged_file()}}}});
    editor.ask("continue", {{"threadId", 4}});
    editor.await("event", "terminated");
    CHECK(editor.ask("disconnect")["success"] == true);
}
