#include "session/schema.h"
#include "catalog/catalog.h"
#include "cli/commands.h"
#include "cli/run_options.h"
#include "common/files.h"
#include "mark/assignment/assignment_keys.h"

namespace gpulab::host {

namespace {

ExitCode write_schemas(const CommandLine& line) {
    const Catalog catalog =
        line.has("no-labs") ? Catalog()
                            : load_catalog(plugin_folders(line.values("plugin-path")), "emulator");
    const std::filesystem::path folder = line.value("out").value_or(".");
    create_folder(folder);
    for (const auto& [name, schema] : {std::pair("session", session_schema(catalog.labs)),
                                       std::pair("assignment", assignment_schema(catalog.labs))}) {
        const auto file = folder / fmt::format("{}.schema.json", name);
        write_atomically(file, to_indented(schema) + '\n');
        fmt::print("Wrote {}.\n", file.string());
    }
    return ExitCode::passed;
}

} // namespace

Command schema_command() {
    return {"schema",
            "",
            "Write JSON Schemas, with which an editor checks session and assignment files",
            {{"out", "DIR", "where they go (default: this folder)"},
             {"no-labs", "", "leave out the labs' variants, exercises and parameters"},
             plugin_path_option()},
            write_schemas};
}

} // namespace gpulab::host
