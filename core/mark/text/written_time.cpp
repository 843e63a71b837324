#include "mark/text/written_time.h"

#include "mark/text/spelling.h"

#include <fmt/format.h>

#include <array>
#include <regex>

namespace gpulab::host {

namespace {

// How each month's name starts, in the sites' languages. Chinese, Japanese and Korean use
// numbers.
constexpr std::array<std::string_view, 12> month_starts{
    "jan ene gen oca ion sty يناير जन",  "feb fev fév şub chw lut فبراير फ",
    "mar mär mrz mrt maa maw مارس मार्च", "apr avr abr nis ebr kwi أبريل अप्र",
    "may mai mei maj mag مايو मई",       "jun juin giu haz meh cze يونيو जून",
    "jul juil lug tem gor lip يوليو जुल", "aug aoû aou ago ağu aws sie أغسطس अग",
    "sep set eyl med wrz سبتمبر सित",    "oct okt out ott eki hyd paź أكتوبر अक्",
    "nov kas tach lis نوفمبر नव",        "dec déc dez dic des ara rhag gru ديسمبر दिस"};

std::set<int> months_named_in(const std::string& text) {
    std::set<int> months;
    for (const std::string& word : words_in(text)) {
        for (int month = 1; month <= 12; ++month) {
            if (std::ranges::any_of(words_in(month_starts.at(month - 1)),
                                    [&](auto& start) { return word.starts_with(start); })) {
                months.insert(month);
            }
        }
    }
    return months;
}

int hour_of_day(int hour, const std::string& text) {
    static const std::regex morning(R"([^a-z]a\W*m\W*$|午前|上午|오전|öö| ص|पूर्वाह्न)");
    static const std::regex afternoon(R"([^a-z]p\W*m\W*$|午後|下午|오후|ös| م$|अपराह्न)");
    return std::regex_search(text, afternoon) ? hour % 12 + 12
           : std::regex_search(text, morning) ? hour % 12
                                              : hour;
}

std::vector<std::string> readings_of(const std::string& text) {
    static const std::regex digits(R"(\d{1,6})");
    std::vector<int> numbers;
    for (std::sregex_iterator at(text.begin(), text.end(), digits), end; at != end; ++at) {
        numbers.push_back(std::stoi(at->str()));
    }
    const std::set<int> months = months_named_in(text);
    const std::size_t in_date = months.empty() ? 3 : 2;
    if (months.size() > 1 || numbers.size() <= in_date || numbers.size() > in_date + 3) {
        return {};
    }
    // A name cannot hold a colon, so the site drops it or puts something else there.
    const int clock = numbers.size() == in_date + 1 ? numbers.back()
                                                    : 100 * numbers[in_date] + numbers[in_date + 1];
    const int seconds = numbers.size() == in_date + 3 ? numbers.back() : 0;
    const int hour = hour_of_day(clock / 100, text);
    const bool starts_with_year = numbers[0] > 31;
    const int year = starts_with_year ? numbers[0] : numbers[in_date - 1];
    const int first = numbers[starts_with_year ? 1 : 0];
    const int second = numbers[starts_with_year ? 2 : 1];

    std::vector<std::string> times;
    const auto add = [&](int month, int day) {
        if (year > 1999 && year < 3000 && month >= 1 && month <= 12 && day >= 1 && day <= 31 &&
            hour < 24 && clock % 100 < 60 && seconds < 60) {
            times.push_back(fmt::format("{}-{:02}-{:02} {:02}:{:02}:{:02}", year, month, day, hour,
                                        clock % 100, seconds));
        }
    };
    if (!months.empty()) {
        add(*months.begin(), first);
    } else if (starts_with_year) {
        add(first, second);
    } else {
        add(second, first);
        // Nobody writes the month first with dots.
        if (first != second && text.find_first_not_of("0123456789") != text.find('.')) {
            add(first, second);
        }
    }
    return times;
}

} // namespace

std::vector<std::string> read_written_time(const std::string& written) {
    constexpr std::size_t longest = 100;
    const std::string text = written.size() > longest ? "" : folded(written);
    const std::vector<std::string> times = readings_of(text);
    // A day of the week may start as a month does: "mardi 6 octobre".
    const std::size_t space = std::min(text.find(' '), text.size());
    return times.empty() && months_named_in(text).size() > 1 ? readings_of(text.substr(space))
                                                             : times;
}

} // namespace gpulab::host
