// Every command. Each is defined in the file of its name.
#pragma once

#include "cli/command_line.h"

namespace gpulab::host {

Command autograder_command();
Command calibrate_command();
Command check_command();
Command compare_command();
Command confine_command();
Command debug_command();
Command describe_command();
Command devices_command();
Command emulate_command();
Command history_command();
Command list_command();
Command mark_command();
Command merge_command();
Command new_command();
Command profile_command();
Command report_command();
Command run_command();
Command schema_command();
Command starter_command();
Command submit_command();
Command worker_command();

// In the order of `gpulab --help`.
inline std::vector<Command> all_commands() {
    return {run_command(),        list_command(),    describe_command(), devices_command(),
            compare_command(),    history_command(), merge_command(),    submit_command(),
            report_command(),     emulate_command(), debug_command(),    profile_command(),
            calibrate_command(),  starter_command(), check_command(),    mark_command(),
            autograder_command(), new_command(),     schema_command(),   worker_command(),
            confine_command()};
}

} // namespace gpulab::host
