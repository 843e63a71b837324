// What gpulab_add_lab() found in a lab's folder. Only the files that it writes include this, which
// includes nothing, so that they compile at once.
#pragma once

struct Problem;

namespace gpulab {

struct Definition;
Definition define_lab();

namespace detail {

struct BuiltVariant {
    const char* name;
    void (*solve)(const Problem&);
};

struct LabFile {
    const char* path; // from the lab's folder
    const char* begin;
    const char* end;
};

// Each list ends with an entry of nulls.
struct Contents {
    const char* name;
    const char* backend;
    Definition (*define)();
    const BuiltVariant* variants;
    const LabFile* files;
};

extern const Contents plugin_contents;

} // namespace detail
} // namespace gpulab
