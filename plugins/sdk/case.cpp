// A case's memory, and what it records. verify.cpp runs its variant.
#include "case_state.h"

#include <sys/mman.h>

#include <fstream>

namespace gpulab {

namespace {

std::uint64_t available_host_bytes() {
    std::ifstream meminfo("/proc/meminfo");
    for (std::string word; meminfo >> word;) {
        if (std::uint64_t kib = 0; word == "MemAvailable:" && meminfo >> kib) {
            return kib * 1024;
        }
    }
    return std::numeric_limits<std::uint64_t>::max();
}

void require_room(const std::string& what, std::uint64_t needed, std::uint64_t free) {
    if (needed > free) {
        throw Skip(detail::describe_shortage(what, needed, free));
    }
}

void* keep_input(detail::CaseState& state, detail::Allocation memory) {
    const std::uint64_t digest = memory.digest();
    state.inputs.push_back({std::move(memory), digest});
    return state.inputs.back().memory.data();
}

// A check may run twice, and must not show its picture twice.
template <class Picture>
void replace_by_title(std::vector<Picture>& pictures, Picture picture) {
    std::erase_if(pictures, [&](const Picture& old) { return old.title == picture.title; });
    pictures.push_back(std::move(picture));
}

} // namespace

std::uint64_t Case::seed() const {
    return state_.request.seed;
}

const std::string& Case::variant() const {
    return state_.variant.name;
}

bool Case::is_profiled() const {
    return state_.request.profile;
}

const Device& Case::device() const {
    return state_.request.device;
}

bool Case::is_exercise() const {
    return state_.request.is_solution;
}

const std::string& Case::reuse_key() const {
    return state_.reuse_key;
}

void Case::reserve(std::uint64_t device_bytes, std::uint64_t host_bytes) const {
    require_room("device memory", device_bytes,
                 std::min(device().memory, state_.host.device->free_bytes()));
    // The emulator's memory is the host's, and a solution's check has its own copy of the buffers.
    const std::uint64_t copies = (device().kind == "emulator" ? 1 : 0) + (is_exercise() ? 1 : 0);
    require_room("host memory", std::max(host_bytes, host_bytes + copies * device_bytes),
                 available_host_bytes());
}

UniformItems Case::uniform(double low, double high) {
    return {seed() ^ mix_bits(state_.random_streams++), low, high};
}

// A file in memory is gone with this process, however that ends, and no student's code can open it.
std::filesystem::path Case::data_file(const std::string& name) {
    const std::string path = std::filesystem::path("data/" + name).lexically_normal();
    for (const detail::LabFile* file = state_.files; file->path != nullptr; ++file) {
        if (file->path != path) {
            continue;
        }
        detail::OpenFile copy(fdopen(memfd_create("gpulab-data", MFD_CLOEXEC), "w"), std::fclose);
        const auto bytes = static_cast<std::size_t>(file->end - file->begin);
        if (!copy || std::fwrite(file->begin, 1, bytes, copy.get()) != bytes ||
            std::fflush(copy.get()) != 0) {
            throw detail::MachineFault(
                text("cannot unpack ", path, ": ", std::generic_category().message(errno)));
        }
        std::filesystem::path alias = text("/proc/self/fd/", fileno(copy.get()));
        state_.data_files.push_back({path, alias, std::move(copy)});
        return alias;
    }
    throw std::logic_error(text("the lab was built with no file ", path));
}

void* Case::add_input(const std::string& name, const void* items, std::uint64_t bytes) {
    detail::Allocation memory(state_.host, name, bytes);
    copy(static_cast<char*>(memory.data()), static_cast<const char*>(items), bytes);
    return keep_input(state_, std::move(memory));
}

void* Case::add_input(const std::string& name, std::uint64_t count, std::uint64_t item_bytes,
                      Location location,
                      const std::function<void(void*, std::uint64_t, std::uint64_t)>& fill) {
    detail::Allocation memory(state_.host, name, count * item_bytes, location);
    const std::uint64_t most =
        std::min(count, std::max<std::uint64_t>(piece_bytes / item_bytes, 1));
    struct alignas(256) Aligned {
        char bytes[256];
    };
    std::vector<Aligned> storage(most * item_bytes / sizeof(Aligned) + 1);
    auto* piece = reinterpret_cast<char*>(storage.data());
    for (std::uint64_t first = 0; first < count; first += most) {
        const std::uint64_t items = std::min(most, count - first);
        parallel_for(items, default_grain, [&](std::uint64_t begin, std::uint64_t end) {
            fill(piece + begin * item_bytes, first + begin, first + end);
        });
        copy(static_cast<char*>(memory.data()) + first * item_bytes, piece, items * item_bytes);
    }
    return keep_input(state_, std::move(memory));
}

void* Case::add_output(const std::string& name, std::uint64_t count, std::uint64_t item_bytes,
                       Location location) {
    state_.outputs.push_back({{state_.host, name, count * item_bytes, location}, item_bytes});
    return state_.outputs.back().memory.data();
}

void Case::value(const std::string& name, const Scalar& answer) {
    if (std::ranges::none_of(state_.lab.values, [&](auto& known) { return known.first == name; })) {
        throw std::logic_error(text("the value '", name, "' is not declared with Lab::value"));
    }
    if (const auto* real = std::get_if<double>(&answer.held);
        real != nullptr && !std::isfinite(*real)) {
        throw detail::WrongAnswer(
            {Finding{"wrong_answer", text("the value '", name, "' is ", *real)}});
    }
    state_.reply.values.emplace_back(name, answer);
}

void Case::value(const std::string& name, double answer, double tolerance) {
    value(name, answer);
    state_.reply.tolerances.emplace_back(name, tolerance);
}

void Case::metric(const std::string& name, double measured) {
    detail::services->metric(name.c_str(), measured);
}

void Case::traffic(std::uint64_t read, std::uint64_t written) {
    state_.reply.traffic = {read, written};
}

void Case::traffic() {
    const auto total = [](const auto& buffers) {
        std::uint64_t bytes = 0;
        for (const auto& buffer : buffers) {
            bytes += buffer.memory.bytes();
        }
        return bytes;
    };
    traffic(total(state_.inputs), total(state_.outputs));
}

void Case::note(std::string remark) {
    std::erase(state_.reply.notes, remark);
    state_.reply.notes.push_back(std::move(remark));
}

void Case::show(Table table) {
    replace_by_title(state_.reply.tables, std::move(table));
}

void Case::show(Plot plot) {
    replace_by_title(state_.reply.plots, std::move(plot));
}

void Case::artifact(const std::string& name, const std::string& file_name,
                    const std::function<void(std::ostream&)>& write) {
    const std::filesystem::path path = state_.request.artifact_dir / file_name;
    std::error_code ignored; // the file then fails to open
    std::filesystem::create_directories(path.parent_path(), ignored);
    std::ofstream file(path, std::ios::binary);
    write(file);
    file.close();
    if (!file) {
        const std::string cause = std::generic_category().message(errno);
        std::filesystem::remove(path, ignored); // on a full disk, the results need the room
        throw detail::MachineFault(text("cannot write ", path.string(), ": ", cause));
    }
    state_.reply.artifacts.emplace_back(name, file_name);
}

} // namespace gpulab
