// What fences have published, as a graph. A node stands for the accesses that came before one
// fence, and for all that its one or two parents stand for.
#pragma once

#include "record.h"

#include <map>
#include <queue>

namespace gpulab::emulator {

class Releases {
public:
    using Node = std::uint32_t; // 0 stands for nothing

    // A fence covers its lanes' accesses so far, those of its warp before `meeting`, and those of
    // its block before `barrier`.
    struct Reach {
        std::uint64_t block;
        unsigned warp;
        Lanes lanes;
        Record meeting;
        Record barrier;
    };
    Node add(const Reach& reach, Node parent);
    Node join(Node a, Node b);
    // Also true once the graph has cost too much: a doubt never counts against a program.
    bool covers(Node root, std::uint64_t block, Record access);

    bool is_empty() const { return nodes_.size() == 1; }

private:
    struct Release {
        Reach reach;
        Record time;
        Node parents[2];
    };

    // Goes back from a root, the latest nodes first, and only as far as it is asked to.
    struct Search {
        Node root = 0;
        std::priority_queue<Node> frontier;
        std::map<std::pair<std::uint64_t, unsigned>, Record>
            covered; // by block, and by a part of it
    };

    Node push(const Release& release);

    std::vector<Release> nodes_{1};
    Search searches_[2];
    std::size_t next_search_ = 0;
    std::uint64_t cost_ = 0;
};

} // namespace gpulab::emulator
