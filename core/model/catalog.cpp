#include "model/catalog.h"

#include "common/errors.h"
#include "common/names.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpulab::host {

const Plugin* Catalog::find_plugin(std::string_view lab, std::string_view backend) const {
    const auto found = std::ranges::find_if(plugins, [&](const Plugin& plugin) {
        return same_name(plugin.lab, lab) && plugin.backend == backend;
    });
    return found == plugins.end() ? nullptr : &*found;
}

const LabDescription& Catalog::lab(std::string_view name) const {
    const LabDescription* found = find_by_name(labs, name);
    if (found == nullptr) {
        throw UsageError(no_such_lab(name, labs));
    }
    return *found;
}

std::string no_such_lab(std::string_view name, std::span<const LabDescription> labs) {
    return fmt::format("there is no lab {}{} (for a lab of your own, give --plugin-path)",
                       in_quotes(name),
                       labs.empty() ? "; no plugin was found" : suggestion(name, names_of(labs)));
}

} // namespace gpulab::host
