#include "transcript.h"

#include <csignal>
#include <thread>

using namespace gpulab::test;

TEST_CASE("variables have their names and types from the source") {
    check_session({{"break " + line_with("calls") + " if i == 70"},
                   {"run", {"started\n", "thread 6 of block 1", line_with("calls")}},
                   {"info locals",
                    {"i = 70\n", "later = <never set>\n", "third = 0.375\n",
                     "{tag = 7, weights = {1, 2, 70}, side = right, small = -2, large = 200, "}},
                   {"info args", {"count = 100", "element 0 of the device buffer 'd_in'"}},
                   prints("cell.source[2]", "72"),
                   prints("*cell.source@3", "{70, 71, 72}"),
                   prints("cell.source - in", "70"),
                   prints("(&cell)->weights[1] / 8", "0.25"),
                   prints("blockIdx", "{x = 1, y = 0, z = 0}"),
                   prints("threadIdx.x - 7", "4294967295"),
                   prints("(int)threadIdx.x - 7", "-1"),
                   prints("-i / 4 + -i % 4 + (i >> 1 & 3)", "-16"),
                   prints("i > 5 && !(i & 1) ? 2.5f : 1", "2.5"),
                   prints("i == 0 && 1 / 0", "false"),
                   prints("bias + HEIGHT * WIDTH", "164"),
                   prints("factors", "{0.5, 2}"),
                   prints("visits", "64"),
                   {"print/x i", {"0x46\n"}},
                   {"whatis cell.weights", {"float[3]\n"}},
                   {"break " + line_with("in method") + " if weights[2] == 71"},
                   {"break " + line_with("in lambda") + " if i == 72"},
                   {"continue", {"thread 8 of block 1"}},
                   prints("i + by", "172"),
                   {"continue", {"thread 7 of block 1"}},
                   prints("tag", "7")});
}

TEST_CASE("stepping and backtraces go through inlined, templated and recursive calls") {
    check_session(
        {{"break " + line_with("calls") + " if i == 5"},
         {"run"},
         {"step", {"thread 5 of block 0", "repeat<3, int>"}},
         {"next 2", {line_with("in outer")}},
         {"next 2", {line_with("in outer")}},
         {"step", {line_with("in inner")}},
         {"backtrace",
          {"#0 add_to at " + line_with("in inner"), "#1 repeat<3, int> at " + line_with("in outer"),
           "#2 values at " + line_with("calls")}},
         {"info args", {"sum = 5\n", "more = 5\n"}},
         {"up"},
         prints("round * 10 + times", "13"),
         {"finish", {line_with("calls")}},
         {"next", {line_with("after calls")}},
         prints("later", "15"),
         {"break " + line_with("at the bottom")},
         {"next", {"Breakpoint 2", "thread 5 of"}},
         {"backtrace", {"#2 factorial", "#3 values at " + line_with("after calls")}},
         {"frame 2"},
         prints("n", "3"),
         {"frame 3"},
         {"next", {line_with("uses all")}},
         prints("later", "126"),
         {"delete"},
         {"break " + line_with("leaves")},
         {"continue", {"thread 36 of block 1"}},
         {"delete"},
         {"continue", {"totals 2016 6112\n", "exit code 0"}}});
}

TEST_CASE(
    "a block shows its values, its active lanes and its barriers, and any thread can be met") {
    check_session(
        {{"break " + line_with("adds") + " if step == 8"},
         {"run", {"thread (0, 0) of block 0"}},
         {"print/warp flat[t + step]",
          {"(0, 0) | 128 132 136 140 144 148 152 156\n", "(0, 1) |   .   ."}},
         {"info lanes", {line_with("adds") + ": (0, 0) to (7, 0)\n", ": (0, 1) to (7, 3)\n"}},
         prints("tile[1][2]", "136"),
         prints("extra[62]@2", "{0.5, 0.5}"),
         {"cuda block 1 thread (3, 0)", {"thread (3, 0) of block 1", line_with("adds")}},
         prints("step", "8"),
         {"cuda block thread", {"thread (3, 0) of block 1\n"}},
         {"cuda thread 9", {"thread (1, 1) of block 1"}},
         prints("step", "16"),
         {"cuda block 0 thread 40", {"error: ", "thread (0, 5) of block 0"}},
         {"delete"},
         {"break " + line_with("waits") + " if t == 40 && step == 4"},
         {"continue", {"thread (0, 5) of block 1"}},
         {"info barriers", {line_with("waits") + ": (0, 0) to (7, 3)\n"}},
         // The first warp has passed this line already.
         {"print/block t * step", {"(0, 0) |   0   4   8", "(0, 7) | 224 228"}}});
}

TEST_CASE("a watchpoint stops the thread that writes, and who-wrote goes back to one") {
    check_session(
        {{"who-wrote out[37]", {"value 269", "thread 37 of block 0", line_with("stores")}},
         prints("later", "269"),
         {"watch d_out[70]", {"<never set>"}},
         {"continue", {"thread 6 of block 1", line_with("stores"), "is now 413"}},
         {"break sums"},
         {"continue", {line_with("fills").substr(0, 12)}},
         {"delete"},
         {"watch tile[0][1]"},
         {"continue", {"thread (1, 0) of block 0", line_with("fills")}},
         {"continue", {"was 1, and is now 34", line_with("adds")}},
         {"who-wrote tile[4][1]", {"value 33", "thread (1, 4) of block 0", line_with("fills")}},
         {"who-wrote in[3]", {"cudaMemcpy at " + line_with("copies")}},
         {"who-wrote t", {"error: "}},
         {"who-wrote d_out[128]", {"error: ", "element 128"}},
         {"continue", {"exit code 0"}},
         {"who-wrote d_totals[1]", {"value 6112", "thread (0, 0) of block 1", line_with("totals")}},
         {"who-wrote d_out[110]", {"11 before", "thread 35 of block 1"}}});
}

TEST_CASE("the debugger stops at a finding, in the thread that caused it") {
    check_session({{"run", {"[out_of_bounds]", "In thread 37 of block 0", line_with("faults")}},
                   prints("index", "4000"),
                   {"print/block index", {"36 4000   38"}}},
                  "-- bounds");
    // This race is reported only when its block ends.
    check_session({{"run", {"[race]", "In thread 0 of block 0", line_with("faults")}},
                   prints("other", "1"),
                   {"continue", {"exit code 0"}}},
                  "-- race");
    check_session({{"run", {"totals 2016 6112"}}}, "--checks none -- race");
}

TEST_CASE("a mistaken command names its cause, and the debugger goes on") {
    check_session({{"brek values", {"error: ", "'break'"}},
                   {"break vales", {"error: ", "'values'"}},
                   {"break " + line_with("copies"),
                    {"error: ", "line " + std::to_string(line_number("copies"))}},
                   {"break other.cu:3", {"error: ", "other.cu"}},
                   {"break values if j == 1", {"error: ", "'j'"}},
                   {"break values if", {"error: "}},
                   {"break", {"error: "}},
                   {"print i", {"error: "}},
                   {"next", {"error: "}},
                   {"delete 7", {"error: ", "7"}},
                   {"run < absent", {"error: ", "absent"}},
                   {"break values"},
                   {"run"},
                   {"print i", {"error: ", "line " + std::to_string(line_number("first"))}},
                   {"print sizes.cuont", {"error: ", "'count'"}},
                   {"print in[500]", {"error: ", "element 500"}},
                   {"print *(int*)8", {"error: ", "0x8"}},
                   {"print sizes[0]", {"error: ", "Sizes"}},
                   {"print 1 / (sizes.count - 100)", {"error: "}},
                   {"print (1 +", {"error: "}},
                   {"print 1x", {"error: ", "1x"}},
                   {"print \xff", {"error: "}},
                   {"print " + std::string(1500, '('), {"error: "}},
                   {"print/q in", {"error: "}},
                   {"info local variables", {"error: "}},
                   {"cuda thread 64", {"error: ", "63"}},
                   {"cuda block (0, 1)", {"error: "}},
                   {"cuda warp 1", {"error: "}},
                   {"up", {"error: "}},
                   {"finish", {"error: "}},
                   prints("sizes.count", "100")});
}

TEST_CASE("Ctrl-C stops a kernel that never ends") {
    const Workspace folder;
    folder.write("input", "break faulty\nrun\ndelete\ncontinue\nprint fault\n");
    Process debugger({"sh", "-c", R"(exec "$0" debug "$1" -- loop < input > output)",
                      gpulab_program(), debugged_file()},
                     folder.surroundings());
    const auto has_printed = [&](const std::string& text) {
        return exists(folder / "output") && read_file(folder / "output") == has(text);
    };
    for (int tries = 0; tries < 600 && !has_printed("print fault"); ++tries) {
        std::this_thread::sleep_for(std::chrono::milliseconds(500));
        if (has_printed("(gpulab) continue") && !has_printed("print fault")) {
            kill(debugger.id(), SIGINT);
        }
    }
    CHECK(debugger.wait().exit_code == 0);
    CHECK(has_printed("fault = 108"));
}

TEST_CASE("a program that was built with -G can be debugged, and still runs by itself") {
    const Workspace folder;
    const std::string compiler = tree_root() / "lib/gpulab/gpulab-emulator-cc";
    folder.write(
        "more.cu",
        "__global__ void other(int n) {\n n *= 2;\n}\nvoid call() { other<<<1, 1>>>(1); }\n");
    REQUIRE(run_program({compiler, "-G", "more.cu", debugged_file(), "-o", "built"},
                        folder.surroundings())
                .exit_code == 0);
    CHECK(run_program({folder / "built"}).out == "started\ntotals 2016 6112\n");
    check_session(
        folder, "gpulab debug built",
        {{"break other", {"more.cu:2"}}, {"break values"}, {"run", {line_with("first")}}});
    CHECK(type_with_input(folder, "gpulab debug /bin/true", "run\n").err == has("-G"));
}
