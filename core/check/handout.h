// Writes a set of files for someone to edit, as `starter` and `new` do.
#pragma once

#include "model/lab.h"

#include <filesystem>

namespace gpulab::host {

// By relative path: the handout, problem.h, and each starter beside them.
Named<std::string> handout_files(const LabDescription& lab);

// By relative path: the template of a lab, with its name filled in. Throws MachineError.
Named<std::string> new_lab_files(const std::string& name);

// False if something has that name already, which is then left alone. Throws MachineError.
bool write_unless_present(const std::filesystem::path& file, std::string_view text);

} // namespace gpulab::host
