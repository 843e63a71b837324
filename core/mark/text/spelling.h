// One name as different systems spell it: in another letter case, Unicode form or code page.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace gpulab::host {

// What Windows uses in Western Europe for the names in a zip file, and for a sheet.
inline constexpr const char* zip_code_page = "CP850";
inline constexpr const char* sheet_code_page = "CP1252";

// In UTF-8. The code page counts only for bytes that are not UTF-8 already.
std::string readable(std::string_view bytes, const char* code_page = zip_code_page);

// The code page in which `bytes` spell `other`, or null.
const char* code_page_of(std::string_view bytes, std::string_view other);

// The same for all letter cases and Unicode forms of a text. Accents stay, and spaces around it go.
std::string folded(std::string_view text);

bool could_be_same(std::string_view a, std::string_view b);

// In any letter case.
bool is_one_of(std::string_view title, std::initializer_list<std::string_view> titles);

// Whether a file's or a folder's name has a word of the student's, as a group's would not.
bool is_named_after(std::string_view name, std::string_view student);

// "Week 3 (4711)" gives "Week 3". Canvas numbers its titles so, and a browser a second download.
std::string_view without_bracketed_number(std::string_view name);

// Split at ASCII's spaces and punctuation.
std::vector<std::string> words_in(std::string_view text);

// Finds numbered items by their names.
class NameIndex {
public:
    // Leaves out of a folded name what does not tell two names apart.
    using Form = std::string (*)(const std::string&);

    // A spreadsheet drops the zeros from the start of a number.
    static std::string as_id(const std::string& name);
    // For a person's name, whose order differs from site to site.
    static std::string as_words(const std::string& name);

    explicit NameIndex(Form form = as_id) : form_(form) {}

    void add(std::string_view name, std::size_t item);
    std::set<std::size_t> find_alike(std::string_view name) const;
    // Those with exactly this name, if there are any.
    std::set<std::size_t> find(std::string_view name) const;

private:
    Form form_;
    std::map<std::string, std::set<std::size_t>> exact_;
    std::map<std::string, std::set<std::size_t>> alike_;
};

} // namespace gpulab::host
