// Writes a set of files for someone to edit, as `starter` and `new` do.
#pragma once

#include "model/lab.h"

#include <filesystem>

namespace gpulab::host {

// By relative path: the handout, problem.h, and each starter beside them. An exercise for which
// the lab has no starter gets a blank one.
Named<std::string> handout_files(const LabDescription& lab);

// The name and text of a file that shows an editor where this gpulab's headers are.
std::pair<std::string, std::string> editor_settings();

// By relative path: the template of a lab, and the editor's settings. Throws MachineError.
Named<std::string> new_lab_files();

// False if something has that name already, which is then left alone. Throws MachineError.
bool write_unless_present(const std::filesystem::path& file, std::string_view text);

} // namespace gpulab::host
