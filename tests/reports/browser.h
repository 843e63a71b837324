// Looks at a page as a browser shows it.
#pragma once

#include "support/gpulab.h"

#include <fmt/format.h>

#define SKIP_WITHOUT_BROWSER() SKIP_UNLESS(is_installed("chromium"), "Chromium is not installed")

namespace gpulab::test {

// Opens the page in headless Chromium, and returns the JavaScript object that `probe` gives.
// In it, texts(selector) joins the text of all that match, and count(selector) counts them.
inline Json inspect(const std::string& page, std::string_view probe) {
    constexpr std::string_view harness = R"(<script>
        const all = (selector) => [...document.querySelectorAll(selector)];
        const texts = (selector) => all(selector).map((node) => node.textContent).join('|');
        const count = (selector) => all(selector).length;
        const type = (selector, words) => {
          all(selector)[0].value = words;
          all(selector)[0].dispatchEvent(new Event('input'));
        };
        const pick = (selector, label) => {
          const list = all(selector)[0];
          list.dispatchEvent(new Event('pointerdown'));
          [...list.options].find((option) => option.text === label).selected = true;
          list.dispatchEvent(new Event('change'));
        };
        const answer = (probe) => {
          let found;
          try { found = probe(); } catch (error) { found = {thrown: error.stack}; }
          document.documentElement.textContent = `ANSWER ${JSON.stringify(found)} END`
            .replace(/[<>&\u00a0]/g, (c) => '\\u' + c.charCodeAt(0).toString(16).padStart(4, '0'));
        };)";
    const TempDir folder;
    const auto file = folder.write(
        "report.html", fmt::format("{}{}answer(() => {{ {} }});</script>", page, harness, probe));
    // Chromium's sandbox cannot start in most containers, and the page is our own.
    const Outcome browser = run_program(
        {"chromium", "--headless", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage",
         "--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND",
         "--user-data-dir=" + (folder / "profile").string(), "--dump-dom",
         "file://" + file.string()});
    const auto start = browser.out.find("ANSWER {");
    REQUIRE_MESSAGE(start != std::string::npos, browser.err);
    Json found = Json::parse(browser.out.substr(start + 7, browser.out.rfind(" END") - start - 7));
    REQUIRE(found.value("thrown", "") == "");
    return found;
}

} // namespace gpulab::test
