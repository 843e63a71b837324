#include "mark/gradebook/roster.h"

#include "common/names.h"
#include "mark/text/spelling.h"

#include <fmt/format.h>

namespace gpulab::host {

namespace {

using Places = std::set<std::size_t>; // in the roster

std::string listed_title(const ListedStudent& student) {
    return in_quotes(
        readable(student.name.empty() ? student.id : student.name + " (" + student.id + ")",
                 sheet_code_page));
}

class RosterIndex {
public:
    RosterIndex(const Roster& roster, const Site& site) : roster_(roster), site_(site) {
        for (std::size_t i = 0; i < roster.size(); ++i) {
            const ListedStudent& student = roster[i];
            ids_.add(student.id, i);
            names_.add(student.name, i);
            for (const std::string& id : student.other_ids) {
                other_ids_.add(id, i);
                names_.add(student.name + ' ' + id, i);
            }
        }
    }

    Places fitting(const Submission& submission) const {
        Places places = ids_.find(submission.listed_id);
        if (places.empty()) {
            places = site_.lacks_ids ? by_name(submission) : ids_.find(submission.id);
        }
        return places.empty() && &site_ == &plain_folders ? other_ids_.find(submission.id) : places;
    }

    // A student in two sections has two rows, but two ids that lost their zeros look the same too.
    bool are_one_student(const Places& places, const Submission& submission) const {
        return !places.empty() && std::ranges::all_of(places, [&](std::size_t i) {
            const ListedStudent& first = roster_[*places.begin()];
            return &roster_[i] == &first ||
                   (roster_[i].id == first.id && roster_[i].name == first.name &&
                    (!first.name.empty() || first.id == submission.id));
        });
    }

private:
    Places by_name(const Submission& submission) const {
        const std::size_t dash = submission.student.rfind(" - ");
        Places named = names_.find_alike(submission.student);
        if (named.empty() && dash != std::string::npos) {
            named = names_.find_alike(submission.student.substr(dash));
        }
        Places numbered = other_ids_.find(submission.id);
        std::erase_if(numbered, [&](std::size_t i) {
            return !roster_[i].name.empty() && !named.contains(i);
        });
        return numbered.empty() ? named : numbered;
    }

    const Roster& roster_;
    const Site& site_;
    NameIndex ids_;
    NameIndex other_ids_;
    NameIndex names_{NameIndex::as_words};
};

std::string group_in_download(const Site& site, const std::string& name) {
    return site.group_in_download != nullptr ? site.group_in_download(name) : name;
}

class GroupSharer {
public:
    GroupSharer(const Roster& roster, const Site& site)
        : roster_(roster), site_(site), students_(roster, site) {
        std::map<std::string, Places> groups;
        for (std::size_t i = 0; i < roster.size(); ++i) {
            for (const std::string& group : roster[i].groups) {
                groups[group].insert(i);
            }
        }
        for (const auto& [name, members] : groups) {
            names_.add(group_in_download(site, name), groups_.size());
            groups_.emplace_back(name, members);
        }
    }

    std::vector<Submission> share(std::vector<Submission> submissions) {
        std::vector<Submission> own;
        for (Submission& submission : submissions) {
            const Places groups = groups_of(submission);
            for (const std::size_t group : groups) {
                add_members(submission, group, groups);
            }
            if (groups.empty()) {
                own.push_back(std::move(submission));
            }
        }
        std::vector<Submission> all;
        for (Submission& submission : own) {
            // A Moodle group's number may be a student's too.
            if (site_.group_files == GroupFiles::by_name_and_own_id && !groups_.empty() &&
                !students_.fitting(submission).empty() && !has_students_name(submission)) {
                submission.id = submission.student + '_' + submission.id;
                submission.problem = "the gradebook has no group or student of this name";
            }
            all.push_back(std::move(submission));
        }
        for (auto& [id, member] : members_) {
            all.push_back(std::move(member));
        }
        return all;
    }

private:
    bool has_students_name(const Submission& submission) const {
        return std::ranges::any_of(students_.fitting(submission), [&](std::size_t i) {
            const std::vector<std::string> own = words_in(folded(submission.student));
            const std::vector<std::string> listed =
                words_in(folded(readable(roster_[i].name, sheet_code_page)));
            return listed.empty() || could_be_same(submission.student, roster_[i].name) ||
                   std::ranges::find_first_of(own, listed) != own.end();
        });
    }

    // Those that the submission could be from.
    Places groups_of(const Submission& submission) const {
        const Places fitting = students_.fitting(submission);
        const std::size_t dash = site_.group_files == GroupFiles::by_name_and_members_name
                                     ? submission.student.rfind(" - ")
                                     : std::string::npos;
        Places groups = names_.find(group_in_download(site_, submission.student.substr(0, dash)));
        std::erase_if(groups, [&](std::size_t group) {
            const bool has_sender = std::ranges::any_of(
                fitting, [&](std::size_t i) { return groups_[group].second.contains(i); });
            if (site_.group_files == GroupFiles::by_name_and_own_id) {
                return std::ranges::any_of(fitting, [&](std::size_t i) {
                    return could_be_same(group_in_download(site_, roster_[i].name),
                                         submission.student);
                });
            }
            return site_.group_files == GroupFiles::by_name_and_members_id ||
                           dash != std::string::npos
                       ? !has_sender
                       : !fitting.empty();
        });
        return submission.id.empty() ? Places() : groups;
    }

    // The site takes one file of feedback for the group, so only the first member has its path.
    void add_members(Submission& submission, std::size_t group, const Places& groups) {
        std::vector<std::string> names;
        for (const std::size_t any : groups) {
            names.push_back(in_quotes(groups_[any].first));
        }
        for (const std::size_t i : groups_[group].second) {
            const std::string& id = roster_[i].id;
            const auto [entry, is_new] = members_.try_emplace(id, submission);
            Submission& member = entry->second;
            member.id = member.listed_id = id;
            member.is_of_group = true;
            member.group = groups_[group].first;
            if (groups.size() > 1) {
                member.problem = fmt::format("the files of {} could be those of the group {}",
                                             in_quotes(submission.student), join_words(names));
            } else if (!is_new) {
                member.problem = "several submissions could be from the group " + names[0];
            }
            submission.feedback_path.clear();
        }
    }

    const Roster& roster_;
    const Site& site_;
    RosterIndex students_;
    Named<Places> groups_;
    NameIndex names_;
    std::map<std::string, Submission> members_; // by id
};

// Such as "Draft (not submitted) - Graded". In every language, only a draft's status has brackets.
bool is_draft(const std::string& status) {
    const std::string first = folded(status.substr(0, status.find(" - ")));
    return first == "draft" || (first.ends_with(')') && !first.starts_with("submitted"));
}

void take_from_row(const ListedStudent& listed, const Site& site, Submission& submission) {
    const char* code_page = code_page_of(submission.id, listed.id);
    code_page = code_page != nullptr ? code_page : code_page_of(submission.student, listed.name);
    if (code_page != nullptr) {
        for (std::string* text : {&submission.id, &submission.student, &submission.feedback_path}) {
            *text = readable(*text, code_page);
        }
    }
    if (!listed.name.empty()) {
        code_page = code_page_of(listed.name, submission.student);
        submission.student = readable(listed.name, code_page ? code_page : sheet_code_page);
    }
    submission.is_late |=
        matches_pattern("* late", listed.status) || matches_pattern("* late *", listed.status);
    submission.other_ids = listed.other_ids;
    submission.listed_arrival.times = listed.times;
    // Only in English can the status be seen to say that the work was not late.
    if (site.sheet.is_worksheet && (submission.is_late || listed.status.starts_with("Submitted"))) {
        submission.listed_arrival.is_late = submission.is_late;
    }
    if (site.sheet.is_worksheet && is_draft(listed.status) &&
        (!submission.files.empty() || submission.is_only_earlier)) {
        submission.problem = "it is a draft that was never submitted";
    }
}

} // namespace

void share_among_groups(const Roster& roster, Download& download) {
    download.submissions =
        GroupSharer(roster, *download.site).share(std::move(download.submissions));
}

void find_in_roster(const Roster& roster, const Site& site, std::span<Submission> submissions) {
    const RosterIndex index(roster, site);
    for (Submission& submission : submissions) {
        const Places places = index.fitting(submission);
        submission.listed_id =
            index.are_one_student(places, submission) ? roster[*places.begin()].id : "";
    }
}

bool complete_class(const Roster& roster, Download& download) {
    std::vector<Submission>& submissions = download.submissions;
    const Site& site = *download.site;
    const RosterIndex index(roster, site);
    std::map<std::string, std::vector<std::string>> claims; // on each row, by its id
    std::map<std::string, std::string> doubts;              // the same
    long of_unlisted_groups = 0;
    for (Submission& submission : submissions) {
        const Places places = index.fitting(submission);
        std::vector<std::string> titles;
        for (const std::size_t i : places) {
            titles.push_back(listed_title(roster[i]));
        }
        const std::string own = in_quotes(
            readable(site.lacks_ids ? submission.id + " - " + submission.student : submission.id));
        for (const std::size_t i : places) {
            claims[roster[i].id].push_back(own);
            if (submission.listed_id.empty()) {
                submission.problem = doubts[roster[i].id] =
                    fmt::format("{} could be {} in the gradebook", own, join_words(titles));
            } else {
                break;
            }
        }
        if (!submission.listed_id.empty()) {
            const ListedStudent& listed = roster[*places.begin()];
            const bool is_unlisted_group =
                !submission.is_of_group && !listed.name.empty() &&
                (site.group_files == GroupFiles::by_name_and_members_id
                     ? !is_named_after(submission.student, listed.name)
                     : site.group_files == GroupFiles::by_name_and_members_name &&
                           submission.student.find(" - ") != std::string::npos);
            submission.is_of_group |= is_unlisted_group;
            of_unlisted_groups += submission.is_of_group ? 1 : 0;
            take_from_row(listed, site, submission);
        }
    }
    const bool hides_members =
        2 * of_unlisted_groups > std::ssize(submissions) &&
        std::ranges::all_of(roster, [](auto& listed) { return listed.groups.empty(); });
    std::set<std::string> shown;
    for (Submission& submission : submissions) {
        shown.insert({submission.listed_id, site.lacks_ids ? "" : submission.id});
        if (const auto all = claims.find(submission.listed_id);
            all != claims.end() && all->second.size() > 1) {
            submission.problem = fmt::format("several submissions could be this student's: {}",
                                             join_words(all->second, "and"));
        }
    }
    for (const ListedStudent& listed : roster) {
        if (shown.insert(listed.id).second) {
            const std::string id = readable(listed.id, sheet_code_page);
            Submission& absent = submissions.emplace_back(Submission{id, id});
            take_from_row(listed, site, absent);
            absent.listed_id = listed.id;
            absent.problem = doubts[listed.id];
            absent.may_be_in_group = hides_members;
            absent.is_only_listed = true;
        }
    }
    return !claims.empty();
}

} // namespace gpulab::host
