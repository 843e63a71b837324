// Dates and times. All that are compared are on the course site's clock, so a day ends at the same
// hour after the clocks change, and this machine's own time zone plays no part.
#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace gpulab::host {

using ClockTime = std::chrono::local_seconds;

// A day or a minute, as someone typed it.
struct TypedTime {
    ClockTime first;
    ClockTime last;
    std::string zone; // empty for the site's own
};

// "UTC", "+02:00" or "Europe/Paris". Names such as EST are refused: they ignore summer time.
std::optional<std::string> parse_zone(std::string_view text);

// The file that describes a zone such as "Europe/Paris". Empty for the other forms.
std::filesystem::path zone_file(const std::string& zone);

// "2026-10-01", with " 23:59" or " 23:59:30" if need be, and then perhaps a zone.
std::optional<TypedTime> parse_time(std::string_view text);

// Throws UsageError if the time has a zone, and `site_zone` is empty. It changes the environment
// for a moment, so no other thread may be running.
TypedTime on_site_clock(TypedTime time, const std::string& site_zone);

// "2026-10-01 23:59:00".
std::string time_text(ClockTime time);

// The first and the last time that the text may mean, as in Arrival; none if it is no time. It may
// also be as a spreadsheet saves it. Throws as `on_site_clock` does.
std::vector<std::string> read_arrival_times(const std::string& text, const std::string& site_zone);

} // namespace gpulab::host
