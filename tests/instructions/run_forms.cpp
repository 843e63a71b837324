// run_forms FORMS: runs each form, and prints the digest of its results. The same source is built
// for the emulator and for a GPU, and what the GPU printed is h200.txt.
#include "digest.h"

#include <cuda_runtime.h>

#include <cstdio>

int main(int count, char** words) {
    const std::vector<Form> forms = read_forms(count > 1 ? words[1] : "forms.txt");
    cudaLibrary_t library = nullptr;
    void* in = nullptr;
    void* out = nullptr;
    cudaLibraryLoadData(&library, ptx_of(forms).c_str(), nullptr, nullptr, 0, nullptr, nullptr, 0);
    std::vector<std::array<std::uint64_t, 2>> slots(case_count);
    cudaMalloc(&in, case_count * sizeof(Operands));
    cudaMalloc(&out, case_count * sizeof slots[0]);
    for (std::size_t i = 0; i < forms.size() && cudaPeekAtLastError() == cudaSuccess; ++i) {
        const std::vector<Operands> cases = operands_for(forms[i].kind);
        cudaKernel_t kernel = nullptr;
        void* arguments[] = {static_cast<void*>(&in), static_cast<void*>(&out)};
        cudaLibraryGetKernel(&kernel, library, ("form" + std::to_string(i)).c_str());
        cudaMemcpy(in, cases.data(), case_count * sizeof(Operands), cudaMemcpyHostToDevice);
        cudaLaunchKernel(static_cast<const void*>(kernel), case_count / block_threads,
                         block_threads, arguments);
        cudaMemcpy(slots.data(), out, case_count * sizeof slots[0], cudaMemcpyDeviceToHost);
        std::vector<std::uint64_t> results(case_count);
        std::ranges::transform(slots, results.begin(), [](const auto& slot) { return slot[0]; });
        std::printf("%08x %s\n", digest_of(forms[i], cases, results), forms[i].text.c_str());
    }
    cudaFree(in);
    cudaFree(out);
    return cudaGetLastError() == cudaSuccess ? 0 : 1;
}
