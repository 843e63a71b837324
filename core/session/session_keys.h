// The keys of a session file. docs/sessions.md explains them.
#pragma once

#include "gate/gate.h"
#include "session/keys.h"

namespace gpulab::host::session_keys {

inline constexpr Form number{
    R"({"type": ["number", "string"], "pattern": "^\\s*[-+]?[0-9.][-+*^._ 0-9a-fA-FxX]*$"})"};
inline constexpr Key from{"from", "the first value", number, true};
inline constexpr Key to{"to", "the last value, if a step lands on it", number, true};
inline constexpr Key step{"step", "what is added each time", number};
inline constexpr Key factor{"factor", "what each value is multiplied by", number};
inline constexpr std::array range_keys{from, to, step, factor};
inline constexpr Mapping range{"a range", range_keys};

inline constexpr Form value_or_range{.scalar = values::any.scalar, .mapping = &range};
inline constexpr Form sweep{.list_of = &value_or_range, .other = &value_or_range};
inline constexpr Form parameters{.named = &sweep, .may_be_empty = true};

inline std::vector<std::string> capabilities() {
    return keys_of(list_capabilities({}));
}

inline constexpr Setting timeout{"timeout", values::duration, "how long a variant may take"};
inline constexpr Setting may_skip{"may_skip", values::boolean, "allows a skip even under --strict"};
inline constexpr Key needs{"requires",
                           "a device that lacks one of these skips the case",
                           {.named = &values::any, .names = capabilities}};
inline constexpr Key variants{"variants", "one name or a list; by default all of the lab's",
                              values::texts};
inline constexpr Key params{"params", "a value or a sweep for each parameter", parameters};
inline constexpr Key expect{"expect", "answers by name", {.named = &values::any}};

inline constexpr auto case_keys =
    std::to_array<Key>({params, expect, variants, needs, may_skip, timeout});
inline constexpr Mapping one_case{"a case", case_keys};
inline constexpr Form case_form{.mapping = &one_case};

inline constexpr Key lab{"lab", "the name of a lab", values::one_text, true};
inline constexpr Key cases{"cases",
                           "entries for parameters that belong together",
                           {.mapping = &one_case, .list_of = &case_form}};
inline constexpr auto run_keys =
    std::to_array<Key>({lab, variants, params, cases, expect, needs, may_skip, timeout});
inline constexpr Mapping run{"a run", run_keys};
inline constexpr Form run_form{.mapping = &run};

inline constexpr Key name{"name", "the title of the reports", values::one_text};
inline constexpr Setting seed{"seed", values::seed, "the seed of generated inputs"};
inline constexpr Key runs{
    "runs", "a list of labs to run", {.mapping = &run, .list_of = &run_form}, true};
inline constexpr auto top_keys = std::to_array<Key>({name, seed, timeout, needs, may_skip, runs});
inline constexpr Mapping session{"a session", top_keys, true};

} // namespace gpulab::host::session_keys
