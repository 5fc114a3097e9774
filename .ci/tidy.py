"""Runs clang-tidy on C++ and CUDA sources, and prints each finding once.

    tidy.py BUILD_DIR FILE...

clang cannot read nvcc's command lines, so each file gets only the build's include paths and macros. Headers are
checked through the files that include them.
"""

from __future__ import annotations

import json
import os
import re
import shlex
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

# The host pass parses device functions too, and misses only what stands under __CUDA_ARCH__. This file instantiates
# the whole worker, so one device pass over it covers that.
DEVICE_PASS = ROOT / "tests/support/spawning_runtime.cu"

# For files that this build does not compile, such as the stand-ins for a missing dependency.
INCLUDES = ["runtime/include", "host/include", "device/include", "device/cpu", "apps", "tests"]


def preprocessor_flags(command: str) -> Iterator[str]:
    words = iter(shlex.split(command))
    for word in words:
        if word == "-isystem":
            yield word + next(words)
        elif word.startswith("-isystem="):
            yield word.replace("=", "", 1)
        elif word.startswith(("-I", "-D")):
            yield word


def cuda_flags(build: Path) -> list[str]:
    (nvcc,) = re.findall(r"^CMAKE_CUDA_COMPILER:\w+=(.*)$", (build / "CMakeCache.txt").read_text(), re.MULTILINE)
    toolkit = Path(nvcc).resolve().parent.parent
    return ["-x", "cuda", f"--cuda-path={toolkit}", "--cuda-gpu-arch=sm_80", "-nocudalib", "-Wno-unknown-cuda-version",
            f"-isystem{toolkit}/include/cccl", "-fgpu-rdc", "-Xclang", "-target-sdk-version=12.8"]


def passes(build: Path, files: list[Path]) -> Iterator[tuple[Path, list[str]]]:
    commands = {Path(entry["file"]).resolve(): entry["command"]
                for entry in json.loads((build / "compile_commands.json").read_text())}
    cuda = cuda_flags(build)
    for file in files:
        known = commands.get(file)
        # clang puts a literal 0 of its own into each launch from device code.
        checks = ["--checks=-modernize-use-nullptr"] if "-rdc=true" in (known or "") else []
        flags = [*checks, "--", "-std=c++20"]
        flags += preprocessor_flags(known) if known else (f"-I{ROOT / path}" for path in INCLUDES)
        if file.suffix == ".cpp":
            yield file, flags
        elif file.suffix == ".cu":
            yield file, [*flags, *cuda, "--cuda-host-only"]
        if file == DEVICE_PASS:
            yield file, [*flags, *cuda, "--cuda-device-only"]


def tidy(job: tuple[Path, list[str]]) -> tuple[Path, subprocess.CompletedProcess[str], float]:
    file, flags = job
    start = time.monotonic()
    result = subprocess.run(["clang-tidy", "--quiet", file, *flags], capture_output=True, text=True, check=False)
    return file, result, time.monotonic() - start


def main() -> int:
    build, *files = (Path(argument).resolve() for argument in sys.argv[1:])
    seen: set[str] = set()
    failed = 0
    with ThreadPoolExecutor(int(os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL", os.cpu_count() or 1))) as pool:
        for file, result, seconds in pool.map(tidy, passes(build, files)):
            failed += result.returncode != 0
            print(f"clang-tidy {file.relative_to(ROOT)}: {'FAILED' if result.returncode else 'clean'}, {seconds:.0f} s")
            if result.returncode != 0 and not result.stdout:
                print(result.stderr)
            for finding in re.split(r"^(?=\S+:\d+:\d+: error: )", result.stdout, flags=re.MULTILINE):
                headline = finding.partition("\n")[0]
                if headline not in seen:
                    seen.add(headline)
                    print(finding, end="")
            sys.stdout.flush()
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
