// Measures when each step runs, for the report's timeline. If the lab asks for no timeline, as
// while it times a variant, this adds no CUDA call.
#pragma once

#include "handles.cuh"
#include "problem.h"

class Recorder {
public:
    explicit Recorder(const Problem& problem) : spans_(problem.spans) {}

    // Calls `submit`, which puts this step into this stream.
    template <class Submit>
    void add(Step step, cudaStream_t stream, Submit submit) {
        if (spans_ == nullptr) {
            submit();
            return;
        }
        const Marks& marks = marks_.emplace_back(
            Marks{step, make_event(cudaEventDefault), make_event(cudaEventDefault)});
        gpulab::check(cudaEventRecord(marks.start.get(), stream), "cudaEventRecord");
        submit();
        gpulab::check(cudaEventRecord(marks.end.get(), stream), "cudaEventRecord");
    }

    // Call it after the last step.
    void report() const {
        for (const Marks& marks : marks_) {
            spans_->push_back({marks.step, since_start(marks.start), since_start(marks.end)});
        }
    }

private:
    struct Marks {
        Step step;
        Event start;
        Event end;
    };

    float since_start(const Event& event) const {
        float ms = 0;
        gpulab::check(cudaEventSynchronize(event.get()), "cudaEventSynchronize");
        gpulab::check(cudaEventElapsedTime(&ms, marks_.front().start.get(), event.get()),
                      "cudaEventElapsedTime");
        return ms;
    }

    std::vector<Span>* spans_;
    std::vector<Marks> marks_;
};
