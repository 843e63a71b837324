#include "mark/copies/copies.h"

#include "mark/copies/similarity.h"

namespace gpulab::host {

namespace {

std::string joined_code(const Named<std::string>& files) {
    constexpr std::size_t longest = 256 << 10; // the rest is a table or a library
    std::string text;
    for (const auto& [name, code] : files) {
        text += code.substr(0, longest - std::min(longest, text.size())) + '\n';
    }
    return text;
}

} // namespace

std::vector<LikelyCopy> find_copies(const Assignment& assignment,
                                    std::span<const StudentResult> students) {
    std::vector<const StudentResult*> by_id;
    std::ranges::transform(students, std::back_inserter(by_id),
                           [](auto& student) { return &student; });
    std::ranges::stable_sort(by_id, {}, [](auto* student) { return student->submission.id; });

    std::map<std::pair<std::string, std::string>, LikelyCopy> by_pair;
    for (std::size_t i = 0; i < assignment.exercises.size(); ++i) {
        std::vector<const StudentResult*> authors;
        std::vector<std::string> texts;
        std::set<std::string> groups;
        for (const StudentResult* student : by_id) {
            const auto& sources = student->exercises[i].chosen.sources;
            const std::string& group = student->submission.group;
            if (sources && (group.empty() || groups.insert(group).second)) {
                authors.push_back(student);
                texts.push_back(joined_code(sources->origins));
            }
        }
        if (authors.size() < 2) {
            continue;
        }
        // The examples in a lab's README are given code too.
        for (const auto& [name, text] : assignment.exercises[i].handout()) {
            texts.push_back(text);
        }
        std::vector<CodeTokens> tokens = tokens_of(texts);
        CodeTokens given;
        for (const CodeTokens& file : std::span(tokens).subspan(authors.size())) {
            given.insert(given.end(), file.begin(), file.end());
        }
        tokens.resize(authors.size());
        for (const SimilarPair& pair : similar_pairs(tokens, given)) {
            const StudentResult* first = authors[pair.first];
            const StudentResult* second = authors[pair.second];
            LikelyCopy& copy = by_pair
                                   .try_emplace({first->submission.id, second->submission.id},
                                                LikelyCopy{first, second, 0, {}})
                                   .first->second;
            copy.similarity = std::max(copy.similarity, pair.similarity);
            copy.exercises.push_back(assignment.exercises[i].suite.name);
        }
    }
    std::vector<LikelyCopy> copies;
    std::ranges::transform(by_pair, std::back_inserter(copies),
                           [](auto& entry) { return entry.second; });
    std::ranges::stable_sort(copies, std::greater(), &LikelyCopy::similarity);
    return copies;
}

} // namespace gpulab::host
