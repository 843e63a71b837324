#!/usr/bin/env python3
"""Times PyTorch on the softmax and attention cases of a run that this GPU has just made."""

import argparse
import json
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

Peers = dict[str, Callable[[], object]]


def uniform(size: float, *shape: int) -> torch.Tensor:
    return torch.empty(shape, device="cuda").uniform_(-size, size)


def softmax_peers(params: dict[str, Any]) -> Peers:
    x = uniform(4, params["rows"], params["columns"])
    return {"PyTorch": lambda: torch.softmax(x, dim=1)}


def attention_peers(params: dict[str, Any]) -> Peers:
    # The lab's ranges, since the items change the power that a GPU draws, and so its clock.
    sizes = (100 if params["scores"] == "large" else 4, 1, 1)
    shape = (1, params["heads"], params["length"], params["dimension"])
    q, k, v = (uniform(size, *shape).bfloat16() for size in sizes)

    def attend(backend: SDPBackend) -> torch.Tensor:
        with sdpa_kernel(backend):
            return torch.nn.functional.scaled_dot_product_attention(
                q, k, v, is_causal=params["causal"]
            )

    return {
        "FlashAttention": lambda: attend(SDPBackend.FLASH_ATTENTION),
        "cuDNN": lambda: attend(SDPBackend.CUDNN_ATTENTION),
    }


def median_ms(work: Callable[[], object], samples: int) -> float:
    """As gpulab times a case: from rest, after 20 ms of warming up, and with a cold L2 cache."""
    flushed = torch.ones(torch.cuda.get_device_properties(0).L2_cache_size // 2, device="cuda")

    def sample() -> float:
        start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        flushed.sum()
        torch.cuda._sleep(200_000)  # holds the stream while Python queues the work
        start.record()
        work()
        end.record()
        end.synchronize()
        return float(start.elapsed_time(end))

    sample()
    time.sleep(1)
    warmed = 0.0
    while warmed < 20:
        warmed += sample()
    return statistics.median(sample() for _ in range(samples))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path, help="the folder of the run's results")
    cases = json.loads((parser.parse_args().run / "results.json").read_text())["cases"]
    labs = {"softmax": softmax_peers, "attention": attention_peers}
    timed = [case for case in cases if case["lab"] in labs and case.get("time")]
    if not timed:
        parser.error("the run has no timed case of softmax or attention")
    print(f"PyTorch {torch.__version__} on {torch.cuda.get_device_name()}")
    for case in timed:
        ours = case["time"]["median_ms"]
        print(f"{case['id']}: {ours:.3f} ms")
        for name, work in labs[case["lab"]](case["params"]).items():
            # As many samples as gpulab took, since the clock falls in a long run.
            theirs = median_ms(work, len(case["time"]["samples_ms"]))
            print(f"  {name}: {theirs:.3f} ms, ratio {theirs / ours:.2f}")


if __name__ == "__main__":
    main()
