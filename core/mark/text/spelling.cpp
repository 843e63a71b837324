#include "mark/text/spelling.h"

#include "common/names.h"
#include "common/text.h"

#include <boost/algorithm/string.hpp>
#include <iconv.h>
#include <utf8proc.h>

#include <array>
#include <memory>
#include <optional>

namespace gpulab::host {

namespace {

// Neither a zip file nor a sheet says which of these Windows used, so the other name has to tell.
constexpr std::array code_pages{"CP850",  "CP437",  "CP852",  "CP857",  "CP866",  "CP737",
                                "CP775",  "CP862",  "CP874",  "CP932",  "CP936",  "CP949",
                                "CP950",  "CP1252", "CP1250", "CP1251", "CP1253", "CP1254",
                                "CP1255", "CP1256", "CP1257", "CP1258"};

std::optional<std::string> from_code_page(std::string bytes, const char* code_page) {
    auto* const converter = iconv_open("UTF-8", code_page);
    if (reinterpret_cast<std::intptr_t>(converter) == -1) {
        return std::nullopt;
    }
    std::string text(4 * bytes.size(), '\0');
    char* from = bytes.data();
    char* to = text.data();
    std::size_t left = bytes.size();
    std::size_t room = text.size();
    iconv(converter, &from, &left, &to, &room);
    iconv(converter, nullptr, nullptr, &to, &room); // a letter may be waiting for its accent
    iconv_close(converter);
    text.resize(text.size() - room);
    return left == 0 ? std::optional(text) : std::nullopt;
}

// Nothing unless the text is UTF-8.
std::optional<std::string> folded_utf8(std::string_view text) {
    utf8proc_uint8_t* mapped = nullptr;
    const utf8proc_ssize_t size = utf8proc_map(
        reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &mapped,
        static_cast<utf8proc_option_t>(UTF8PROC_COMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD |
                                       UTF8PROC_IGNORE));
    const std::unique_ptr<void, void (*)(void*)> owner(mapped, std::free);
    if (size < 0) {
        return std::nullopt;
    }
    // Turkish pairs I with ı and İ with i, and a name does not say whether it is Turkish.
    std::string result(mapped, mapped + size);
    boost::replace_all(result, "\u0131", "i");
    boost::replace_all(result, "i\u0307", "i");
    return std::string(trim(result));
}

std::set<std::string> folded_readings(std::string_view bytes) {
    if (const auto text = folded_utf8(bytes)) {
        return {*text};
    }
    std::set<std::string> readings;
    for (const char* code_page : code_pages) {
        if (const auto text = from_code_page(std::string(bytes), code_page)) {
            readings.insert(folded(*text));
        }
    }
    return readings;
}

} // namespace

std::string readable(std::string_view bytes, const char* code_page) {
    return folded_utf8(bytes)
               ? std::string(bytes)
               : from_code_page(std::string(bytes), code_page).value_or(clean_text(bytes));
}

const char* code_page_of(std::string_view bytes, std::string_view other) {
    const std::set<std::string> wanted = folded_readings(other);
    const auto* found = std::ranges::find_if(code_pages, [&](const char* code_page) {
        return wanted.contains(folded(readable(bytes, code_page)));
    });
    return found == code_pages.end() || folded_utf8(bytes) ? nullptr : *found;
}

std::string folded(std::string_view text) {
    return folded_utf8(readable(text)).value_or("");
}

bool could_be_same(std::string_view a, std::string_view b) {
    const std::set<std::string> readings = folded_readings(a);
    return std::ranges::any_of(folded_readings(b),
                               [&](const std::string& one) { return readings.contains(one); });
}

bool is_one_of(std::string_view title, std::initializer_list<std::string_view> titles) {
    return std::ranges::any_of(titles, std::bind_front(same_name, title));
}

bool is_named_after(std::string_view name, std::string_view student) {
    const std::string text = folded(name);
    return could_be_same(name, student) ||
           std::ranges::any_of(words_in(folded(student)), [&](const std::string& word) {
               return word.size() > 1 && std::isdigit(static_cast<unsigned char>(word[0])) == 0 &&
                      text.find(word) != std::string::npos;
           });
}

std::string_view without_bracketed_number(std::string_view name) {
    const std::size_t open = name.rfind(" (");
    const bool is_numbered = open != name.npos && name.ends_with(')') &&
                             name.find_first_not_of("0123456789", open + 2) == name.size() - 1;
    return is_numbered ? name.substr(0, open) : name;
}

std::vector<std::string> words_in(std::string_view text) {
    std::vector<std::string> words;
    boost::split(words, text, [](unsigned char c) { return c < 128 && std::isalnum(c) == 0; });
    std::erase(words, "");
    return words;
}

std::string NameIndex::as_id(const std::string& name) {
    // A column of numbers with a gap in it is saved as 7123.0 by pandas.
    const std::string number = name.substr(0, name.size() - (name.ends_with(".0") ? 2 : 0));
    return number.empty() || number.find_first_not_of("0123456789") != std::string::npos
               ? name
               : number.substr(std::min(number.find_first_not_of('0'), number.size() - 1));
}

std::string NameIndex::as_words(const std::string& name) {
    std::vector<std::string> words = words_in(boost::erase_all_copy(name, "'"));
    std::ranges::sort(words);
    return boost::join(words, " ");
}

void NameIndex::add(std::string_view name, std::size_t item) {
    if (name.empty()) {
        return;
    }
    exact_[std::string(name)].insert(item);
    for (const std::string& reading : folded_readings(name)) {
        alike_[form_(reading)].insert(item);
    }
}

std::set<std::size_t> NameIndex::find_alike(std::string_view name) const {
    std::set<std::size_t> items;
    for (const std::string& reading : folded_readings(name)) {
        if (const auto found = alike_.find(form_(reading)); found != alike_.end()) {
            items.insert(found->second.begin(), found->second.end());
        }
    }
    return items;
}

std::set<std::size_t> NameIndex::find(std::string_view name) const {
    const auto found = exact_.find(std::string(name));
    return found == exact_.end() ? find_alike(name) : found->second;
}

} // namespace gpulab::host
