// The plugin's one exported symbol. Every exception stops here.
#include "case_state.h"

#include <cstdio>

namespace gpulab::detail {

namespace {

const Definition& lab() {
    static const Definition defined = plugin_contents.define();
    return defined;
}

template <class Entries>
const auto& find_by_name(const Entries& entries, const std::string& name) {
    const auto found = std::ranges::find(entries, name, &Entries::value_type::name);
    if (found == entries.end()) {
        throw std::invalid_argument(text("the lab does not know '", name, "'"));
    }
    return *found;
}

Definition::ReadParams params_reader(const Request& request) {
    return [&request](void* params) {
        for (const auto& [name, value] : request.params) {
            find_by_name(lab().params, name).assign(params, value);
        }
    };
}

std::string reuse_key(const Request& request) {
    std::string key = to_text(request.seed);
    for (const auto& [name, value] : request.params) {
        key += text("\n", name, "=", value);
    }
    return key;
}

std::vector<CaseLimit> limits_of(const Request& request) {
    std::vector<CaseLimit> limits;
    const auto exercise = std::ranges::find(lab().exercises, request.variant, &Exercise::name);
    if (exercise != lab().exercises.end()) {
        for (const Limit& limit : exercise->limits) {
            if (const double bound = limit.bound(params_reader(request)); std::isfinite(bound)) {
                limits.push_back({limit, bound});
            }
        }
    }
    return limits;
}

std::vector<Need> needs_of(const Request& request) {
    std::vector<Need> needs;
    needs.reserve(lab().needs.size());
    for (const auto& need : lab().needs) {
        needs.push_back(need(params_reader(request), request.variant));
    }
    return needs;
}

void run_case(const Request& request, const gpulab_host& host, Reply& reply,
              std::vector<DataCopy>& data_files) {
    const Variant& variant = find_by_name(lab().variants, request.variant);
    Solver solver(plugin_contents, variant, request, host, reply);
    CaseState state{
        lab(),     variant, request, host, reply, solver, reuse_key(request), plugin_contents.files,
        data_files};
    Case running(state);
    for (const Need& need : needs_of(request)) {
        if (need.capability == Capability::memory) {
            running.reserve(std::get<std::uint64_t>(need.value.held));
        }
    }
    lab().run(params_reader(request), running);
    if (reply.checks == 0) {
        throw std::logic_error("the lab made no check");
    }
}

// Called in a catch block.
std::string exception_text() {
    try {
        throw;
    } catch (const std::bad_alloc&) {
        return "the host ran out of memory";
    } catch (const std::exception& error) {
        return error.what();
    } catch (...) {
        return "the lab threw something that is no std::exception";
    }
}

void send(const gpulab_reply* reply, const std::string& json) {
    reply->send(reply->context, json.c_str());
}

// With no reply, the host reports the plugin as broken.
void describe(const gpulab_reply* reply) {
    try {
        send(reply, write_description(plugin_contents, lab()));
    } catch (...) {
        std::fprintf(stderr, "define_lab: %s\n", exception_text().c_str());
    }
}

void plan(const char* json, const gpulab_reply* reply) {
    Plan planned;
    std::vector<CaseLimit> limits;
    try {
        const Request request = read_request(json);
        planned.variant = request.variant;
        planned.given_params = request.given;
        if (lab().plan) {
            lab().plan(params_reader(request), planned);
        }
        if (planned.mistakes.empty()) {
            limits = limits_of(request);
            for (Need& need : needs_of(request)) {
                planned.requirements.push_back(std::move(need));
            }
        }
    } catch (...) {
        planned.mistake("", exception_text());
    }
    send(reply, write_plan(planned, limits));
}

void run(const char* json, const gpulab_host* host, const gpulab_reply* reply) {
    Reply result{.status = "passed"};
    std::vector<DataCopy> data_files;
    const auto end_as = [&](const char* status) {
        result.status = status;
        result.reason = exception_text();
        // Later aliases have higher numbers, and so may start with an earlier one.
        for (; !data_files.empty(); data_files.pop_back()) {
            const DataCopy& file = data_files.back();
            if (const auto at = result.reason.find(file.alias); at != std::string::npos) {
                result.reason.replace(at, file.alias.size(), file.path);
            }
        }
    };
    try {
        run_case(read_request(json), *host, result, data_files);
    } catch (const Skip&) {
        end_as("skipped");
    } catch (const WrongAnswer& wrong) {
        end_as("failed");
        result.findings.insert(result.findings.end(), wrong.findings.begin(), wrong.findings.end());
    } catch (const MachineFault&) {
        end_as("error");
        result.is_machine_fault = true;
    } catch (const std::bad_alloc&) {
        end_as("error");
        result.is_machine_fault = true;
    } catch (...) {
        end_as("error");
    }
    send(reply, write_reply(result));
}

} // namespace
} // namespace gpulab::detail

const gpulab_plugin gpulab_plugin_entry{GPULAB_ABI_VERSION, sizeof(gpulab_plugin),
                                        gpulab::detail::describe, gpulab::detail::plan,
                                        gpulab::detail::run};
