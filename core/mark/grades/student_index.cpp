#include "mark/grades/student_index.h"

namespace gpulab::host {

StudentIndex::StudentIndex(std::span<const StudentResult> students) {
    for (std::size_t i = 0; i < students.size(); ++i) {
        const Submission& submission = students[i].submission;
        ids_.add(submission.id, i);
        listed_ids_.add(submission.listed_id, i);
        for (const std::string& id : submission.other_ids) {
            listed_ids_.add(id, i);
        }
        names_.add(submission.id.empty() ? "" : submission.student, i);
    }
}

std::set<std::size_t> StudentIndex::find(std::string_view id, std::string_view name) const {
    std::set<std::size_t> found = ids_.find(id);
    // Some sites number their students in one way in the download, and in another in the sheet.
    std::set<std::size_t> named = names_.find_alike(name);
    const std::set<std::size_t> listed = listed_ids_.find(id);
    std::erase_if(named, [&](std::size_t i) { return !found.contains(i) && !listed.contains(i); });
    if (named.size() == 1 &&
        (found.size() != 1 || !names_.find_alike(name).contains(*found.begin()))) {
        return named;
    }
    return !found.empty() ? found : !listed.empty() ? listed : names_.find_alike(id);
}

} // namespace gpulab::host
