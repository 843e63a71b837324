// The keys of an assignment file. docs/marking.md explains them.
#pragma once

#include "common/json.h"
#include "mark/assignment/clock.h"
#include "model/lab.h"
#include "session/session_keys.h"

namespace gpulab::host {

// An exercise of one of these labs is checked against that lab too.
Json assignment_schema(std::span<const LabDescription> labs);

namespace assignment_keys {

std::optional<double> parse_amount(std::string_view text);
std::optional<double> parse_percentage(std::string_view text);
std::optional<std::chrono::milliseconds> parse_grace(std::string_view text);
std::optional<std::uint64_t> parse_memory(std::string_view text);
std::optional<std::string> parse_file_name(std::string_view text);
std::optional<std::string> parse_program_name(std::string_view text);
std::vector<std::string> counts();

inline constexpr ValueType<double> amount{
    parse_amount, "a number from 0 to 1e15",
    R"({"type": ["number", "string"], "minimum": 0, "pattern": "^\\s*\\+?[0-9.][-+*^._ 0-9eE]*$"})"};
inline constexpr ValueType<double> percentage{parse_percentage, "a share such as 10%",
                                              R"({"type": "string", "pattern": "^[0-9.]+ *%$"})"};
inline constexpr ValueType<std::chrono::milliseconds> period{
    parse_grace, "a duration such as 15m or 24h",
    R"({"type": ["integer", "string"], "minimum": 0, "maximum": 0, "pattern": "^(0|[0-9.]+ *(s|m|min|h))$"})"};
inline constexpr ValueType<std::uint64_t> size{
    parse_memory, "a size from 256MiB to 1TiB",
    R"({"type": ["integer", "string"], "minimum": 268435456, "pattern": "^[0-9.][+*^._0-9eE]* *(([KMGT]i|[kMGT])?B)?$"})"};
inline constexpr ValueType<TypedTime> date{
    parse_time, "a time such as 2026-10-01 23:59",
    R"({"type": "string", "pattern": "^\\d{4}-\\d\\d-\\d\\d([ T]\\d?\\d:\\d\\d(:\\d\\d)?)? *(Z|UTC|(UTC)?[-+][0-9:]+|\\w+/\\S+)?$"})"};
inline constexpr ValueType<std::string> zone{
    parse_zone, "a zone that this machine knows, such as Europe/Paris, UTC or +02:00",
    R"({"type": "string", "pattern": "^(Z|UTC|(UTC)?[-+][0-9:]+|\\w+/\\S+)$"})"};
inline constexpr ValueType<std::string> file_name{
    parse_file_name, "a file's name, with no folder",
    R"({"type": "string", "pattern": "^[^/\\\\]+$"})"};
inline constexpr ValueType<std::string> word{parse_program_name,
                                             "a name of letters, digits, - and _",
                                             R"({"type": "string", "pattern": "^\\w[-\\w]*$"})"};
inline constexpr Form an_amount{amount.schema};
inline constexpr Form a_date{date.schema};

inline constexpr Setting answers{"answers", amount, "shared among the cases with the right answer"};
inline constexpr Setting clean{"clean", amount, "earned if no case draws an error or a warning"};
inline constexpr Setting within_limits{"limits", amount,
                                       "earned if no case breaks a limit on counts"};
inline constexpr Setting speed{"speed", amount, "earned by the solution's time"};
inline constexpr auto part_keys = std::to_array<Key>({answers, clean, within_limits, speed});
inline constexpr Mapping parts{"points", part_keys, true};
inline constexpr Key points{
    "points", "a number, or the points of each part", {amount.schema, &parts}, true};

// An exercise of a lab.
inline constexpr Form lab_cases{
    .list_of = &session_keys::parameters, .named = &session_keys::sweep, .may_be_empty = true};
inline constexpr Key exercise{"exercise",
                              "a name such as vector_add/grid_stride",
                              {R"({"type": "string", "pattern": "^[^/]+/[^/]+$"})"},
                              true};
inline constexpr Setting file{"file", file_name, "the name of the file to hand in"};
inline constexpr Key hidden{"hidden", "the parameters of more cases, which students do not see",
                            lab_cases};
inline constexpr Setting speed_against{"speed_against", values::text,
                                       "the variant that speed is measured by"};
inline constexpr Key speed_case{"speed_case", "the parameters of the case that is timed",
                                lab_cases};
inline constexpr auto exercise_keys =
    std::to_array<Key>({exercise, file, points, hidden, speed_against, speed_case});
inline constexpr Mapping lab_exercise{"an exercise", exercise_keys, true};

// A whole program.
inline constexpr Setting at_most{"at_most", amount, "the highest count that passes"};
inline constexpr Setting at_least{"at_least", amount, "the lowest count that passes"};
inline constexpr Setting times{"times", values::text, "a count that the bound is multiplied by"};
inline constexpr Setting advice{"advice", values::text, "for a student who breaks the limit"};
inline constexpr auto limit_keys = std::to_array<Key>({at_most, at_least, times, advice});
inline constexpr Mapping limit{"a limit", limit_keys};
inline constexpr Form a_limit{.mapping = &limit};
inline constexpr Key limits{
    "limits", "bounds on the emulator's counts", {.named = &a_limit, .names = counts}};

inline constexpr Form words{
    .scalar = values::any.scalar, .list_of = &values::any, .may_be_empty = true};
inline constexpr Key arguments{"arguments", "of the program", words};
inline constexpr Key inputs{"inputs", "files that are put into the program's folder",
                            values::texts};
inline constexpr Setting standard_input{"stdin", values::text, "a file to read as standard input"};
inline constexpr Setting expected{"expected", values::text, "a file with the right output"};
inline constexpr Setting prints{"prints", values::text, "the right output itself"};
inline constexpr Setting output_file{"output_file", file_name,
                                     "is compared in place of standard output"};
inline constexpr auto case_keys =
    std::to_array<Key>({arguments, inputs, standard_input, expected, prints, output_file, limits});
inline constexpr Mapping program_case{"a case", case_keys};
inline constexpr Form a_case{.mapping = &program_case};

inline constexpr Setting absolute{"absolute", amount, "how far a number may be off"};
inline constexpr Setting relative{"relative", amount, "the same, as a share of the right number"};
inline constexpr auto tolerance_keys = std::to_array<Key>({absolute, relative});
inline constexpr Mapping tolerances{"tolerance", tolerance_keys};

inline constexpr Setting program{"program", word, "the name of a program with its own main", true};
inline constexpr Key files{
    "files", "that students hand in; by default the sources that the handout lacks", values::texts};
inline constexpr Setting handout{"handout", values::text, "the folder that students start from"};
inline constexpr Key sources{"sources", "the files on nvcc's command line", values::texts};
inline constexpr Key flags{"flags", "the rest of that line", words};
inline constexpr Key libraries{
    "libraries",
    "those that students may call",
    {R"({"enum": ["cub", "thrust", "cublas", "curand"]})", nullptr, &values::one_text}};
inline constexpr Setting reference{"reference", values::text,
                                   "your own solution: a file or a folder"};
inline constexpr Key cases{"cases",
                           "a list such as [{arguments: 100, expected: 100.txt}]",
                           {.mapping = &program_case, .list_of = &a_case},
                           true};
inline constexpr Key hidden_runs{
    "hidden",
    "more cases, which students do not see",
    {.mapping = &program_case, .list_of = &a_case, .may_be_empty = true}};
inline constexpr Key timed_run{"speed_case", "the case whose kernels are timed", a_case};
inline constexpr Key tolerance{
    "tolerance", "for the numbers in the output", {amount.schema, &tolerances}};
inline constexpr Key ignore{"ignore", "patterns of lines that are not compared, such as 'Time: *'",
                            values::texts};
inline constexpr auto program_keys =
    std::to_array<Key>({program, points, files, handout, sources, flags, libraries, reference,
                        cases, hidden_runs, timed_run, tolerance, ignore, limits});
inline constexpr Mapping whole_program{"a program", program_keys, true};

// The assignment.
inline constexpr Setting per_day{"per_day", percentage,
                                 "of the full points, for each day or part of one"};
inline constexpr Setting grace{"grace", period,
                               "work that is late by no more than this is on time"};
inline constexpr Key extensions{"extensions",
                                "a later due time for each of these students",
                                {.named = &a_date, .may_be_empty = true}};
inline constexpr auto late_keys = std::to_array<Key>({per_day, grace, extensions});
inline constexpr Mapping late_rules{"late", late_keys};

inline constexpr Form a_program{.mapping = &whole_program};
inline constexpr Form an_exercise{.mapping = &lab_exercise, .other = &a_program};
inline constexpr Setting title{"title", values::text, "as the course site calls the assignment"};
inline constexpr Key exercises{"exercises",
                               "a list such as [{exercise: vector_add/grid_stride, points: 10}]",
                               {.list_of = &an_exercise, .other = &an_exercise},
                               true};
inline constexpr Setting timeout{"timeout", values::duration,
                                 "the limit for one run of a solution"};
inline constexpr Setting time_per_student{"time_per_student", values::duration,
                                          "the limit for all of a student's cases"};
inline constexpr Setting memory{"memory", size, "the limit for compiling or running a file"};
inline constexpr Setting due{"due", date, "work that comes after this is late"};
inline constexpr Setting time_zone{"time_zone", zone, "in which the course site shows its times"};
inline constexpr Key late{"late", "what late work costs", {.mapping = &late_rules}};
inline constexpr Key by_hand{
    "by_hand", "the points that you give yourself, by name", {.named = &an_amount}};
inline constexpr auto top_keys =
    std::to_array<Key>({title, exercises, session_keys::seed, timeout, time_per_student, memory,
                        due, time_zone, late, by_hand});
inline constexpr Mapping assignment{"an assignment", top_keys, true};

} // namespace assignment_keys

} // namespace gpulab::host
