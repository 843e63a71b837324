// One variant of a lab, with one set of parameters.
#pragma once

#include "model/lab.h"
#include "model/profile.h"

#include <chrono>

namespace gpulab::host {

struct Case {
    std::string id; // "sieve/wheel[hi=1000]"; with nothing given, "sieve/wheel"
    std::string lab;
    std::string variant;
    Role role = Role::ours;
    Named<Scalar> params; // defaults too; paths are absolute
    Named<Scalar> given;  // what the id is made of; paths as written
    Named<Scalar> expect;
    std::vector<Need> needs; // the session's, the variant's and the plan's
    bool may_skip = false;
    std::uint64_t seed = 1;
    std::chrono::milliseconds timeout{60'000};
    std::vector<Limit> limits{}; // if the variant is an exercise
};

struct ParamMistake {
    std::string param;
    std::string message;
};

// What a plugin says about a case before it runs.
struct Plan {
    std::vector<ParamMistake> mistakes;
    std::vector<Need> needs;
    std::vector<Limit> limits{};
};

} // namespace gpulab::host
