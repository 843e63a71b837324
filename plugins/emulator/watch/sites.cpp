#include "sites.h"

#include <unordered_map>

namespace gpulab::emulator {
namespace {

struct Sites {
    std::vector<const void*> by_number{nullptr};
    std::unordered_map<const void*, Record> numbers;
    std::vector<AccessSite*> in_use;
};

Sites& sites() {
    static auto* instance = new Sites;
    return *instance;
}

} // namespace

AccessSite& find_site(const void* code) {
    AccessSite& site = recent_site(code);
    if (site.code == code) {
        return site;
    }
    if (site.code == nullptr) {
        sites().in_use.push_back(&site);
    }
    Record& number = sites().numbers[code];
    if (number == 0 && sites().by_number.size() <= record::site_mask) {
        number = sites().by_number.size();
        sites().by_number.push_back(code);
    }
    return site = {.code = code, .number = number};
}

void forget_recent_sites() {
    for (AccessSite* site : sites().in_use) {
        *site = {};
    }
    sites().in_use.clear();
}

const void* code_of(Record record) {
    return sites().by_number[record & record::site_mask];
}

} // namespace gpulab::emulator
