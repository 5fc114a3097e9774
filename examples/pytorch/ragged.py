"""A ragged softmax as a PyTorch extension. As a program, it times that beside a padded softmax and a plain kernel.

    ./dev build ragged_kernels && python3 examples/pytorch/ragged.py build/bin/libragged_kernels.so
"""

# PyTorch need not be installed where this is checked.
# mypy: disable-error-code=import-not-found

from __future__ import annotations

import argparse
import statistics
from collections.abc import Callable
from functools import partial
from pathlib import Path

import torch
from torch.utils import cpp_extension


def load(kernels: Path) -> None:
    """Compiles the binding, which PyTorch then caches, and adds `torch.ops.ragged`.

    `softmax(values, offsets)` runs on the current stream, and never waits for the GPU. Elements outside all rows are
    left unset. `check()` waits for the newest such call, and raises if its offsets were out of order or range.
    """
    kernels = kernels.resolve(strict=True)
    cpp_extension.load(name="ragged", sources=[str(Path(__file__).with_name("binding.cpp"))],
                       extra_cflags=["-std=c++20"], extra_ldflags=[str(kernels), f"-Wl,-rpath,{kernels.parent}"],
                       with_cuda=True, is_python_module=False)


def make_rows(count: int, longest: int = 12_000, seed: int = 1) -> tuple[torch.Tensor, torch.Tensor]:
    """Values and offsets on the GPU. The lengths are lognormal, with a median of 256."""
    random = torch.Generator().manual_seed(seed)
    lengths = (256 * torch.exp(1.1 * torch.randn(count, generator=random))).long().clamp(max=longest)
    offsets = torch.nn.functional.pad(lengths.cumsum(0), (1, 0))
    return 4 * torch.randn(int(offsets[-1]), generator=random).cuda(), offsets.cuda()


def pad(values: torch.Tensor, offsets: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """The rows as a matrix that is filled up with minus infinity, and a mask of where the values lie in it."""
    lengths = offsets.diff()
    mask = torch.arange(int(lengths.max()), device=values.device) < lengths[:, None]
    return torch.full(mask.shape, -torch.inf, device=values.device).masked_scatter(mask, values), mask


def replay_us(operator: Callable[[], torch.Tensor]) -> float:
    """The median time of a call, among 20 in a graph."""
    calls = 20
    operator()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        for _ in range(calls):
            operator()
    times: list[float] = []
    for _ in range(15):
        start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
        start.record()
        graph.replay()
        end.record()
        end.synchronize()
        times.append(start.elapsed_time(end) * 1000 / calls)
    return statistics.median(times)


def compare(count: int) -> str:
    """A line of the table. The rivals are told the longest row, and padding is not timed."""
    values, offsets = make_rows(count)
    padded, mask = pad(values, offsets)
    ours = partial(torch.ops.ragged.softmax, values, offsets)
    plain = [partial(torch.ops.ragged.plain_softmax, values, offsets, padded.shape[1], 32 << step) for step in range(6)]
    for operator in (ours, *plain):
        torch.testing.assert_close(operator(), padded.softmax(1)[mask])
    times = replay_us(ours), min(map(replay_us, plain)), replay_us(partial(padded.softmax, 1))
    return f"{count:>8}" + "".join(f"{each:>16.1f}" for each in times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("kernels", type=Path, help="the path of libragged_kernels.so")
    kernels = parser.parse_args().kernels
    if not kernels.is_file():
        parser.error(f"there is no file {kernels}")
    if not torch.cuda.is_available():
        parser.error("PyTorch sees no GPU")
    load(kernels)
    print(f"{torch.cuda.get_device_name()}, microseconds a call")
    print(f"{'rows':>8}{'Warploom':>16}{'plain kernel':>16}{'padded':>16}")
    for count in (100, 1000, 10_000, 100_000):
        print(compare(count))


if __name__ == "__main__":
    main()
