// cuda::pipeline: a ring of stages that producers fill and consumers empty.
#pragma once

#include "barrier.h"

namespace cuda {

enum class pipeline_role { producer, consumer };

template <thread_scope scope>
struct pipeline_stage {
    barrier<scope> filled;
    barrier<scope> emptied;
};

template <thread_scope scope, uint8_t count>
struct pipeline_shared_state {
    pipeline_stage<scope> stages[count];
    atomic<unsigned, scope> members;
};

template <thread_scope scope>
class pipeline {
public:
    template <class Group, uint8_t count>
    pipeline(const Group& group, pipeline_shared_state<scope, count>* state, size_t producers,
             size_t consumers)
        : stages_(state->stages), count_(count), members_(&state->members) {
        if (group.thread_rank() == 0) {
            for (pipeline_stage<scope>& stage : state->stages) {
                init(&stage.filled, static_cast<ptrdiff_t>(producers));
                init(&stage.emptied, static_cast<ptrdiff_t>(consumers));
            }
            members_->store(group.size(), memory_order_relaxed);
        }
        group.sync();
    }
    pipeline(const pipeline&) = delete;
    ~pipeline() { quit(); }

    // In the first lap this asks for the phase before the first, which counts as ended.
    void producer_acquire() { stage(head_).emptied.wait_parity(!parity(head_)); }
    void producer_commit() { static_cast<void>(stage(head_++).filled.arrive()); }
    void consumer_wait() { stage(tail_).filled.wait_parity(parity(tail_)); }
    void consumer_release() { static_cast<void>(stage(tail_++).emptied.arrive()); }

    // Returns whether the caller was the last to leave.
    bool quit() {
        const bool was_member = is_member_;
        is_member_ = false;
        return was_member && members_->fetch_sub(1, memory_order_acq_rel) == 1;
    }

private:
    pipeline_stage<scope>& stage(size_t turn) const { return stages_[turn % count_]; }
    bool parity(size_t turn) const { return turn / count_ % 2 != 0; }

    pipeline_stage<scope>* stages_;
    size_t count_;
    atomic<unsigned, scope>* members_;
    bool is_member_ = true;
    size_t head_ = 0;
    size_t tail_ = 0;
};

// A thread's own copies are done when they start, so there is nothing to wait for.
template <>
class pipeline<thread_scope_thread> {
public:
    void producer_acquire() {}
    void producer_commit() {}
    void consumer_wait() {}
    void consumer_release() {}
    bool quit() { return true; }
};

inline pipeline<thread_scope_thread> make_pipeline() {
    return {};
}

template <uint8_t prior>
void pipeline_consumer_wait_prior(pipeline<thread_scope_thread>&) {}

template <thread_scope scope>
void pipeline_producer_commit(pipeline<thread_scope_thread>&, barrier<scope>&) {}

template <class Group, thread_scope scope, uint8_t count>
pipeline<scope> make_pipeline(const Group& group, pipeline_shared_state<scope, count>* state) {
    return {group, state, group.size(), group.size()};
}

template <class Group, thread_scope scope, uint8_t count>
pipeline<scope> make_pipeline(const Group& group, pipeline_shared_state<scope, count>* state,
                              size_t producers) {
    return {group, state, producers, group.size() - producers};
}

template <class Group, thread_scope scope, uint8_t count>
pipeline<scope> make_pipeline(const Group& group, pipeline_shared_state<scope, count>* state,
                              pipeline_role role) {
    if (group.thread_rank() == 0) {
        state->members.store(0, memory_order_relaxed);
    }
    group.sync();
    state->members.fetch_add(role == pipeline_role::producer, memory_order_relaxed);
    group.sync();
    const size_t producers = state->members.load(memory_order_relaxed);
    group.sync();
    return make_pipeline(group, state, producers);
}

} // namespace cuda
