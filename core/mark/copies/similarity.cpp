#include "mark/copies/similarity.h"

#include <boost/container_hash/hash.hpp>

#include <algorithm>
#include <map>
#include <unordered_map>
#include <unordered_set>

namespace gpulab::host {

namespace {

constexpr std::size_t run_length = 12;
constexpr double least_similarity = 0.75;
// Of shared tokens outside routine statements. Fewer can be the same by chance, as in vector_add.
constexpr std::size_t least_evidence = 60;

using Runs = std::vector<std::size_t>; // a hash for each token that starts one

Runs runs_of(const CodeTokens& tokens) {
    Runs runs;
    for (std::size_t start = 0; start + run_length <= tokens.size(); ++start) {
        std::size_t hash = 0;
        for (std::size_t i = start; i < start + run_length; ++i) {
            std::size_t distance = 0;
            for (std::size_t earlier = start; earlier < i; ++earlier) {
                distance = tokens[earlier].hash == tokens[i].hash ? i - earlier : distance;
            }
            boost::hash_combine(hash, tokens[i].is_own_name ? distance : tokens[i].hash);
        }
        runs.push_back(hash);
    }
    return runs;
}

// Solutions with the same runs count once, so that many copies do not make their code look common.
struct Distinct {
    Runs runs;
    std::vector<std::size_t> solutions{};
};

class RunIndex {
public:
    RunIndex(std::span<const CodeTokens> solutions, const CodeTokens& given)
        : solutions_(solutions),
          most_holders_(std::clamp<std::size_t>(solutions.size() / 10, 10, 30)) {
        std::map<Runs, std::size_t> known;
        for (std::size_t i = 0; i < solutions.size(); ++i) {
            const auto [entry, is_new] = known.emplace(runs_of(solutions[i]), distinct_.size());
            if (is_new) {
                distinct_.push_back({entry->first});
                for (const std::size_t run :
                     std::unordered_set(entry->first.begin(), entry->first.end())) {
                    holders_[run].push_back(entry->second);
                }
            }
            distinct_[entry->second].solutions.push_back(i);
        }
        const Runs runs = runs_of(given);
        given_.insert(runs.begin(), runs.end());
    }

    std::vector<SimilarPair> pairs() const {
        std::map<std::pair<std::size_t, std::size_t>, double> found;
        for (std::size_t one = 0; one < distinct_.size(); ++one) {
            for (const auto& [other, similarity] : copies_of(one)) {
                for (const std::size_t a : listed(one)) {
                    for (const std::size_t b :
                         one == other ? std::span(distinct_[one].solutions) : listed(other)) {
                        double& highest = found[std::minmax(a, b)];
                        highest = std::max(highest, similarity);
                    }
                }
            }
        }
        std::vector<SimilarPair> all;
        for (const auto& [pair, similarity] : found) {
            if (pair.first != pair.second) {
                all.push_back({pair.first, pair.second, similarity});
            }
        }
        return all;
    }

private:
    // The first stands for a crowd, whose pairs would fill the list.
    std::span<const std::size_t> listed(std::size_t one) const {
        const std::span<const std::size_t> all = distinct_[one].solutions;
        return all.size() > 10 ? all.first(1) : all;
    }

    bool is_common(std::size_t run) const {
        return given_.contains(run) || holders_.at(run).size() > most_holders_;
    }

    // Those that have most of this one's own code, itself among them, with their similarity.
    std::map<std::size_t, double> copies_of(std::size_t one) const {
        const Runs& runs = distinct_[one].runs;
        const CodeTokens& tokens = solutions_[distinct_[one].solutions.front()];
        std::vector<bool> is_own(tokens.size(), true);
        for (std::size_t start = 0; start < runs.size(); ++start) {
            std::fill_n(is_own.begin() + static_cast<long>(start),
                        is_common(runs[start]) ? run_length : 0, false);
        }
        struct Shared {
            std::size_t end = 0; // of the tokens that have been counted
            std::size_t own = 0;
            std::size_t evidence = 0;
        };
        std::unordered_map<std::size_t, Shared> by_other;
        for (std::size_t start = 0; start < runs.size(); ++start) {
            for (const std::size_t other : is_common(runs[start]) ? std::span<const std::size_t>()
                                                                  : holders_.at(runs[start])) {
                Shared& shared = by_other[other];
                for (shared.end = std::max(shared.end, start); shared.end < start + run_length;
                     ++shared.end) {
                    shared.own += is_own[shared.end] ? 1 : 0;
                    shared.evidence += is_own[shared.end] && !tokens[shared.end].is_routine ? 1 : 0;
                }
            }
        }
        const auto own = static_cast<double>(std::ranges::count(is_own, true));
        std::map<std::size_t, double> copies;
        for (const auto& [other, shared] : by_other) {
            if (shared.evidence >= least_evidence &&
                static_cast<double>(shared.own) >= least_similarity * own) {
                copies[other] = static_cast<double>(shared.own) / own;
            }
        }
        return copies;
    }

    std::span<const CodeTokens> solutions_;
    std::size_t most_holders_;
    std::vector<Distinct> distinct_;
    std::unordered_map<std::size_t, std::vector<std::size_t>> holders_; // of each run
    std::unordered_set<std::size_t> given_;
};

} // namespace

std::vector<SimilarPair> similar_pairs(std::span<const CodeTokens> solutions,
                                       const CodeTokens& given) {
    return RunIndex(solutions, given).pairs();
}

} // namespace gpulab::host
