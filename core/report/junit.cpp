// junit.xml, as Jenkins, GitLab and GitHub's test reporters read it.
#include "report/reports.h"

#include "common/text.h"
#include "report/comparison_view.h"
#include "report/findings.h"

#include <fmt/format.h>
#include <pugixml.hpp>

#include <algorithm>
#include <map>
#include <sstream>

namespace gpulab::host {
namespace {

// pugixml escapes markup, but writes control characters that XML 1.0 forbids.
void set_attribute(pugi::xml_node node, const char* name, std::string_view value) {
    node.append_attribute(name).set_value(clean_text(value).c_str());
}

void set_text(pugi::xml_node node, std::string_view text) {
    node.text().set(clean_text(text).c_str());
}

void set_time(pugi::xml_node node, double seconds) {
    node.remove_attribute("time");
    set_attribute(node, "time", fmt::format("{:.6f}", seconds));
}

class JunitWriter {
public:
    explicit JunitWriter(const Results& results)
        : root_(document_.append_child("testsuites")), results_(results) {
        set_attribute(root_, "name", results.name);
        start_counts(root_);
    }

    void add(const CaseResult& result) {
        const std::string device = results_.devices.size() > 1 ? device_title(result.device) : "";
        pugi::xml_node test = add_test(result.lab, result.id, device);
        const double seconds = result.time ? result.time->median_ms / 1000 : 0;
        for (const pugi::xml_node node : {test, test.parent(), root_}) {
            set_time(node, node.attribute("time").as_double() + seconds);
        }
        if (result.status == Status::skipped) {
            set_attribute(mark(test, "skipped", "skipped"), "message", result.reason);
        } else if (result.status != Status::passed) {
            add_problem(test, result.status == Status::failed, to_text(result.status),
                        result.reason, errors_text(result), result.rerun);
        }
        if (!result.output.empty()) {
            set_text(test.append_child("system-out"), result.output);
        }
    }

    // A passed case can regress, and a CI page should show why the job is red.
    void add(const CaseChange& change) {
        add_problem(add_test("baseline", change.id + " against the baseline", change.device), true,
                    to_text(change.change), describe(change), describe(change) + '\n',
                    change.rerun);
    }

    void add_absent(const std::string& what) {
        add_problem(add_test("absent", what, ""), false, "absent", what, what, "");
    }

    std::string text() const {
        std::ostringstream stream;
        stream << "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n";
        document_.save(stream, "  ", pugi::format_indent | pugi::format_no_declaration);
        return stream.str();
    }

private:
    static void start_counts(pugi::xml_node node) {
        for (const char* count : {"tests", "failures", "errors", "skipped"}) {
            node.append_attribute(count).set_value(0);
        }
        set_time(node, 0);
    }

    void count(pugi::xml_node test, const char* name) {
        for (const pugi::xml_node node : {test.parent(), root_}) {
            node.attribute(name).set_value(node.attribute(name).as_ullong() + 1);
        }
    }

    pugi::xml_node add_test(std::string group, const std::string& id, const std::string& device) {
        pugi::xml_node& suite = suites_[group];
        if (!suite) {
            suite = root_.append_child("testsuite");
            set_attribute(suite, "name", group);
            start_counts(suite);
            if (!results_.started.empty()) {
                set_attribute(suite, "timestamp", results_.started);
            }
        }
        // GitLab drops a test whose name it has seen.
        std::string name = clean_text(device.empty() ? id : id + " on " + device);
        if (const int uses = ++uses_[name]; uses > 1) {
            name += fmt::format(" ({})", uses);
        }
        // Jenkins takes all before the last dot as the package.
        std::ranges::replace(group, '.', '_');
        const pugi::xml_node test = suite.append_child("testcase");
        set_attribute(test, "name", name);
        set_attribute(test, "classname", "gpulab." + group);
        set_time(test, 0);
        count(test, "tests");
        return test;
    }

    pugi::xml_node mark(pugi::xml_node test, const char* element, const char* counter) {
        count(test, counter);
        return test.append_child(element);
    }

    void add_problem(pugi::xml_node test, bool is_wrong, std::string_view type,
                     const std::string& message, const std::string& details,
                     const std::string& rerun) {
        const pugi::xml_node problem =
            is_wrong ? mark(test, "failure", "failures") : mark(test, "error", "errors");
        set_attribute(problem, "type", type);
        set_attribute(problem, "message", message);
        set_text(problem, rerun.empty() ? details : details + "rerun: " + rerun);
    }

    pugi::xml_document document_;
    pugi::xml_node root_;
    const Results& results_;
    std::map<std::string, pugi::xml_node> suites_;
    std::map<std::string, int> uses_;
};

} // namespace

std::string junit_report(const Results& results, const std::optional<Comparison>& comparison) {
    JunitWriter writer(results);
    for (const CaseResult& result : results.cases) {
        writer.add(result);
    }
    for (const std::string& what : results.absent) {
        writer.add_absent(what);
    }
    if (comparison) {
        for (const CaseChange& change : comparison->cases) {
            if (is_regression(change.change)) {
                writer.add(change);
            }
        }
    }
    return writer.text();
}

} // namespace gpulab::host
