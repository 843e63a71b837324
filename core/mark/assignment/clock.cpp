#include "mark/assignment/clock.h"

#include "common/errors.h"
#include "common/names.h"
#include "mark/text/written_time.h"
#include "process/tool.h"

#include <fmt/chrono.h>

#include <regex>

namespace gpulab::host {

namespace {

// The C library knows the zones' rules, but only of the one that TZ names.
class InZone {
public:
    explicit InZone(const std::string& zone) {
        // POSIX counts hours to the west.
        const std::string rule = zone == "UTC"    ? "UTC0"
                                 : zone[0] == '+' ? "UTC-" + zone.substr(1)
                                 : zone[0] == '-' ? "UTC+" + zone.substr(1)
                                                  : ':' + zone_file(zone).string();
        setenv("TZ", rule.c_str(), 1);
        tzset();
    }
    InZone(const InZone&) = delete;
    InZone& operator=(const InZone&) = delete;
    ~InZone() {
        before_.empty() ? unsetenv("TZ") : setenv("TZ", before_.c_str(), 1);
        tzset();
    }

private:
    std::string before_ = environment_variable("TZ");
};

std::tm fields_of(ClockTime time) {
    return fmt::gmtime(static_cast<std::time_t>(time.time_since_epoch().count()));
}

ClockTime moved_to_zone(ClockTime time, const std::string& from, const std::string& to) {
    std::tm fields = fields_of(time);
    fields.tm_isdst = -1;
    std::time_t moment = 0;
    {
        const InZone zone(from);
        moment = std::mktime(&fields);
    }
    const InZone zone(to);
    localtime_r(&moment, &fields);
    return ClockTime(std::chrono::seconds(moment + fields.tm_gmtoff));
}

} // namespace

std::filesystem::path zone_file(const std::string& zone) {
    const std::string folder = environment_variable("TZDIR");
    return zone.find('/') == std::string::npos
               ? ""
               : std::filesystem::path(folder.empty() ? "/usr/share/zoneinfo" : folder) / zone;
}

std::optional<std::string> parse_zone(std::string_view text) {
    static const std::regex offset(R"((?:UTC)?([-+](?:0\d|1[0-4])):?([0-5]\d)?)");
    static const std::regex place(R"([A-Z][A-Za-z]+(/[-+\w]+){1,2})");
    const std::string zone(trim(text).substr(0, 100));
    if (zone == "UTC" || zone == "Z") {
        return "UTC";
    }
    if (std::smatch part; std::regex_match(zone, part, offset)) {
        return part.format(part[2].matched ? "$1:$2" : "$1:00");
    }
    std::error_code absent;
    return std::regex_match(zone, place) && is_regular_file(zone_file(zone), absent)
               ? std::optional(zone)
               : std::nullopt;
}

std::optional<TypedTime> parse_time(std::string_view text) {
    using namespace std::chrono;
    static const std::regex form(
        R"((\d{4})-(\d\d)-(\d\d)(?:[ T]([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d)(?:\.\d+)?)?)? *(.*))");
    const std::string typed(trim(text).substr(0, 200));
    std::smatch part;
    if (!std::regex_match(typed, part, form)) {
        return std::nullopt;
    }
    const auto number = [&](int i) { return part[i].matched ? std::stoi(part[i]) : 0; };
    const year_month_day date = year(number(1)) / number(2) / number(3);
    const auto zone = part[7].length() > 0 ? parse_zone(part.str(7)) : std::string();
    if (!date.ok() || !zone) {
        return std::nullopt;
    }
    const ClockTime first =
        local_days(date) + hours(number(4)) + minutes(number(5)) + seconds(number(6));
    const seconds length = part[6].matched ? 1s : part[4].matched ? seconds(1min) : seconds(24h);
    return TypedTime{first, first + length - 1s, *zone};
}

TypedTime on_site_clock(TypedTime time, const std::string& site_zone) {
    if (time.zone.empty()) {
        return time;
    }
    if (site_zone.empty()) {
        throw UsageError(
            fmt::format("a time in the zone {} needs the assignment's time_zone, which "
                        "is the one that the course site shows its times in",
                        time.zone));
    }
    return {moved_to_zone(time.first, time.zone, site_zone),
            moved_to_zone(time.last, time.zone, site_zone), ""};
}

std::string time_text(ClockTime time) {
    return fmt::format("{:%Y-%m-%d %H:%M:%S}", fields_of(time));
}

std::vector<std::string> read_arrival_times(const std::string& text, const std::string& site_zone) {
    if (const auto typed = parse_time(text)) {
        const TypedTime time = on_site_clock(*typed, site_zone);
        return {time_text(time.first), time_text(time.last)};
    }
    // Anything after the time could be a zone, which must not be passed over.
    static const std::regex ending(R"(\d:\d\d\W*([ap]\W*m\W*)?$)", std::regex::icase);
    static const std::regex offset(R"(:\d\d *[-+]\d)");
    const std::vector<std::string> times = read_written_time(text);
    return !times.empty() && std::regex_search(text, ending) && !std::regex_search(text, offset)
               ? times
               : std::vector<std::string>();
}

} // namespace gpulab::host
