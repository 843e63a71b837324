#include "catalog/catalog.h"

#include "common/names.h"
#include "model/json.h"
#include "worker/protocol.h"

#include <algorithm>

namespace gpulab::host {

namespace {

// Requests go out this far ahead of the replies, so that neither process waits for the other.
constexpr std::size_t batch_size = 256;

std::string plan_request(const Catalog& catalog, const Case& one) {
    const auto plugin = std::ranges::find_if(catalog.plugins, [&](const Plugin& candidate) {
        return same_name(candidate.lab, one.lab);
    });
    Json request = plugin_request("plan", *plugin);
    request["request"] = case_request(one);
    return to_line(request);
}

// Plans the cases after those already in `plans`. Throws if the next one fails.
void plan_the_rest(const Catalog& catalog, std::span<const Case> cases, std::vector<Plan>& plans,
                   std::chrono::milliseconds limit, WorkerProcess& worker) {
    while (plans.size() < cases.size()) {
        const std::size_t end = std::min(cases.size(), plans.size() + batch_size);
        for (std::size_t i = plans.size(); i < end; ++i) {
            worker.send(plan_request(catalog, cases[i]));
        }
        for (InterimReport unused; plans.size() < end;) {
            plans.push_back(worker.await_reply({limit}, unused).get<Plan>());
        }
    }
}

} // namespace

std::vector<Plan> plan_cases(const Catalog& catalog, std::span<const Case> cases,
                             PlanFaults& faults) {
    const auto limit = load_timeout();
    std::vector<Plan> plans;
    const auto fail_next_case = [&](std::string_view cause) {
        faults[cases[plans.size()].id] = "cannot plan the case: " + std::string(cause);
        plans.emplace_back();
    };
    while (plans.size() < cases.size()) {
        WorkerProcess worker;
        try {
            plan_the_rest(catalog, cases, plans, limit, worker);
        } catch (const ChildLost& lost) {
            const std::string& lab = cases[plans.size()].lab;
            fail_next_case(std::string("the plugin ") + lost.what());
            // Waiting for every case of a sweep to hang in turn could take days.
            while (lost.ending.kind == Ending::Kind::timed_out && plans.size() < cases.size() &&
                   cases[plans.size()].lab == lab) {
                fail_next_case("the plugin hung on an earlier case");
            }
        } catch (const RequestFailed& error) {
            fail_next_case(error.what());
        } catch (const Json::exception& error) {
            fail_next_case(cause_of(error));
        }
    }
    return plans;
}

} // namespace gpulab::host
