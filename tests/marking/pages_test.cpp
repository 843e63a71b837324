// class.html and the students' pages, as a browser draws them.
#include "course.h"

#include <regex>

using namespace gpulab::test;

namespace {

// Without the scripts, which hold the same texts as data.
std::string drawn_page(const Course& course, const std::string& path) {
    const std::string page =
        run_program({"chromium", "--headless", "--no-sandbox", "--disable-gpu",
                     "--user-data-dir=" + (course / "browser").string(), "--dump-dom",
                     "file://" + (course / "out" / path).string()})
            .out;
    REQUIRE(page == has("<main"));
    return page.substr(page.rfind("<main"));
}

std::string between(const std::string& text, const std::string& start, const std::string& end) {
    REQUIRE(text == has(start));
    const std::size_t at = text.find(start);
    return text.substr(at, text.find(end, at) - at);
}

} // namespace

TEST_CASE("the class's page links to each student's code, findings and points, all as text") {
    SKIP_UNLESS(is_installed("chromium"), "Chromium is not installed");
    const Course course("points: 12, hidden: {n: 7177}");
    const std::string markup = "<img src=x onerror=alert(1)>";
    const std::string as_text = "&lt;img src=x onerror=alert(1)&gt;";
    const std::string stray =
        "// </script>" + markup + "\r\n" +
        adding("p.c[i + (p.n == 33 || p.n > 7e3 && p.n < 8e3)] = p.a[i] + p.b[i];");
    course.write_all("class", {{markup + "/" + markup + ".cu", stray},
                               {"bo/a.cu", stray},
                               {"cy/a.cu", adding()},
                               {"di/a.cu", unfinished}});
    course.write("mine.csv", "id,correction,comment\n" + markup + ",-1," + markup + "\ncy,3,\n");
    course.mark("class", {"--by-hand", "mine.csv"});

    const std::string all = drawn_page(course, "class.html");
    CHECK(all != has("<img"));
    CHECK(between(all, "id=\"exercise-0\"", "</tr></tbody>") ==
          has(">out of bounds</td><td class=\"number\">2<"));
    CHECK(between(all, "id=\"spread\"", "</h2>") == has("7.5")); // the mean, and the median
    std::smatch link;
    const std::string students = between(all, "id=\"students\"", "</section>");
    REQUIRE(std::regex_search(students, link, std::regex("href=\"([^\"]*)\">&lt;img")));

    const std::string own = drawn_page(course, link[1]);
    CHECK(own != has("<img"));
    CHECK(between(own, "<h1", "</h1>") == has(as_text));
    CHECK(between(own, "headline", "</p>") == has("7 of 12"));
    CHECK(between(own, "data-line=\"1\"", "</tr>") == has("// &lt;/script&gt;" + as_text));
    CHECK(between(own, "data-line=\"5\"", "</tr>") == has(">out of bounds<"));
    CHECK(between(own, "data-line=\"4\"", "</tr>") != has("finding"));
    // It can be given to its student.
    CHECK(read_file(course / "out" / link.str(1)) != has("7177"));
}
