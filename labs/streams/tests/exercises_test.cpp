#include "support/solutions.h"

using namespace gpulab::test;

TEST_CASE("streams demands copies that overlap, and every wait") {
    // `pipeline` is a right solution in three streams, unless it is told to leave something out.
    const Solutions solutions(
        "streams", {"recorder.cuh", "transform.cuh"}, {"pinned", "overlapped"},
        "for (size_t i = threadIdx.x; i < p.n; i += blockDim.x) p.buffer[i] = 2 * p.buffer[i] + 1;",
        R"(const auto pipeline = [&](unsigned threads) {
               const Stream up = make_stream(), work = make_stream(), down = make_stream();
               const Event event = make_event(0);
               const auto order = [&](const Stream& earlier, const Stream& later) {
                   cudaEventRecord(event.get(), earlier.get());
                   cudaStreamWaitEvent(later.get(), event.get());
               };
               for (size_t chunk = 0; chunk < p.chunks; ++chunk) {
                   const size_t first = p.n * chunk / p.chunks;
                   const Problem part{p.n * (chunk + 1) / p.chunks - first, 1, p.x + first,
                                      p.y + first, p.buffer + first};
                   cudaMemcpyAsync(part.buffer, part.x, 4 * part.n, cudaMemcpyDefault, up.get());
                   if (chosen != "early_kernel") order(up, work);
                   kernel<<<1, threads, 0, work.get()>>>(part);
                   if (chosen != "early_copy") order(work, down);
                   if (chosen == "one_copy_back" || chosen == "no_copy_back") continue;
                   cudaMemcpyAsync(part.y, part.buffer, 4 * part.n, cudaMemcpyDefault, down.get());
                   if (chosen == "waits_each_time") cudaStreamSynchronize(down.get());
               }
               if (chosen == "one_copy_back") cudaMemcpy(p.y, p.buffer, 4 * p.n, cudaMemcpyDefault);
               if (chosen != "early_return") cudaDeviceSynchronize();
               if (chosen == "frees") cudaFreeHost(p.y);
               if (chosen == "changes_x") const_cast<float*>(p.x)[p.n - 1] = -1;
           };
           if (chosen == "recorded") { // as the lab calls it on a GPU, for the timeline
               std::vector<Span> spans;
               in_overlapped::solve({p.n, p.chunks, p.x, p.y, p.buffer, &spans});
               if (spans.size() != 3 * p.chunks || spans.back().end_ms <= spans[0].end_ms) abort();
               return;
           }
           if (chosen != "pinned" && chosen != "overlapped")
               return pipeline(chosen == "one_thread" ? 1 : 256);)");
    solutions.check_exercise("overlapped", "pinned", "The copies take turns");
    const Arguments one_size{"--set", "n=8000"};
    solutions.check_passes("overlapped", "whole", one_size);
    solutions.check_passes("overlapped", "recorded", one_size);
    for (const auto& [solution, advice] :
         {std::pair{"waits_each_time",
                    "free to overlap is 0, and the exercise asks for at least 14"},
          {"one_copy_back", "free to overlap is 7,"},
          {"early_kernel", "their streams do not wait for each other"},
          {"early_copy", "their streams do not wait for each other"},
          {"early_return", "Before solve returns, call cudaStreamSynchronize"},
          {"no_copy_back", "y[0] was never written"},
          {"changes_x", "the input x was changed"},
          {"frees", "cudaFreeHost got one of the lab's buffers"}}) {
        solutions.check_refused("overlapped", solution, advice, one_size);
    }
}
