"""Runs clang-tidy on C++ and CUDA sources, and prints each finding once.

    tidy.py BUILD_DIR FILE...

clang cannot read nvcc's command lines, so each file gets only the build's include paths and macros.
Headers are checked through the files that include them.

Parsing headers takes most of the time, so the sources of a target are checked as one file. If that
is not clean, each is checked alone, and only what is found then counts.
"""

from __future__ import annotations

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent

# The host pass parses device functions too, and misses only what stands under __CUDA_ARCH__. These
# files instantiate all of the workers, so a device pass over each covers that.
DEVICE_PASSES = {ROOT / "tests/support/spawning_runtime.cu", ROOT / "tests/support/graph_runtime.cu"}

# For files that this build does not compile, such as the stand-ins for a missing dependency.
INCLUDES = ["runtime/include", "host/include", "host/src", "device/include", "device/cpu",
            "apps", "tests"]

# It passes types whose own copy constructors only copy bytes, and a unit that is a pointer.
BYTEWISE_TYPES = ROOT / "tests/device/types_test.cu"
BYTEWISE_CHECKS = ("--checks=-performance-unnecessary-value-param,-bugprone-undefined-memory-manipulation,"
                   "-bugprone-multi-level-implicit-pointer-conversion")

# PyTorch compiles this file. Its headers here are those of a build without CUDA.
TORCH_BINDING = ROOT / "examples/pytorch/binding.cpp"
TORCH_INCLUDES = ROOT / "build/tools/libtorch/include"


class job(NamedTuple):
    name: str
    flags: tuple[str, ...]


def preprocessor_flags(command: str) -> Iterator[str]:
    words = iter(shlex.split(command))
    for word in words:
        if word == "-isystem":
            yield word + next(words)
        elif word.startswith("-isystem="):
            yield word.replace("=", "", 1)
        elif word.startswith(("-I", "-D")):
            yield word


def toolkit_of(build: Path) -> Path:
    cache = (build / "CMakeCache.txt").read_text()
    (nvcc,) = re.findall(r"^CMAKE_CUDA_COMPILER:\w+=(.*)$", cache, re.MULTILINE)
    return Path(nvcc).resolve().parent.parent


def cuda_flags(toolkit: Path) -> list[str]:
    return ["-x", "cuda", f"--cuda-path={toolkit}", "--cuda-gpu-arch=sm_80", "-nocudalib",
            "-Wno-unknown-cuda-version", f"-isystem{toolkit}/include/cccl", "-fgpu-rdc",
            "-Xclang", "-target-sdk-version=12.8"]


def may_have_unused_name(file: Path) -> bool:
    """Whether it imports a name that it never mentions. Another file's use would hide that."""
    code = re.sub(r"//.*|#include.*", "", file.read_text())
    declared = re.findall(r"\busing [\w:]*::(\w+);|\bnamespace (\w+) =", code)
    return any(len(re.findall(rf"(?<![\w:]){used or alias}\b", code)) <= bool(alias)
               for used, alias in declared)


def plan(build: Path, files: list[Path]) -> dict[job, list[Path]]:
    commands = {Path(entry["file"]).resolve(): entry["command"]
                for entry in json.loads((build / "compile_commands.json").read_text())}
    toolkit = toolkit_of(build)
    cuda = cuda_flags(toolkit)
    jobs: dict[job, list[Path]] = defaultdict(list)
    for file in files:
        command = commands.get(file, "")
        target = re.search(r"CMakeFiles/([^/]+)\.dir/", command)
        if target and not may_have_unused_name(file) and "<warploom/block.cuh>" not in file.read_text():
            name = f"{target[1]} ({file.suffix})"
        else:
            name = os.path.relpath(file, ROOT)
        # clang puts a literal 0 of its own into each launch from device code.
        checks = ["--checks=-modernize-use-nullptr"] if "-rdc=true" in command else []
        if file == BYTEWISE_TYPES:
            checks = [BYTEWISE_CHECKS]
        flags = [*checks, "--", "-std=c++20", "-Wunused", "-Wunused-member-function"]
        flags += preprocessor_flags(command) if command else (f"-I{ROOT / to}" for to in INCLUDES)
        if file == TORCH_BINDING:
            if not TORCH_INCLUDES.is_dir():
                print(f"clang-tidy {name}: skipped, since fetching PyTorch's headers takes micromamba")
                continue
            flags += [f"-isystem{TORCH_INCLUDES}", f"-isystem{toolkit}/include", "-DC10_CUDA_NO_CMAKE_CONFIGURE_FILE"]
        if file.suffix == ".cpp":
            jobs[job(name, tuple(flags))].append(file)
        elif file.suffix == ".cu":
            jobs[job(name, (*flags, *cuda, "--cuda-host-only"))].append(file)
        if file in DEVICE_PASSES:
            jobs[job(f"the device pass over {file.name}", (*flags, *cuda, "--cuda-device-only"))].append(file)
    return jobs


def pasted(file: Path) -> str:
    """The file's text, as part of another. An #include would hide it from the main-file checks."""
    def located(include: re.Match[str]) -> str:
        beside = file.parent / include[1]
        return f'#include "{beside}"' if beside.exists() else include[0]

    text = re.sub(r'^#include "(.+?)"', located, file.read_text(), flags=re.MULTILINE)
    # readability-duplicate-include starts afresh at each macro.
    return f"#define WARPLOOM_NEXT_FILE\n#undef WARPLOOM_NEXT_FILE\n{text}\n"


def tidy(file: Path, flags: tuple[str, ...]) -> str:
    """What is wrong with the file, or nothing."""
    command = ["clang-tidy", "--quiet", f"--config-file={ROOT / '.clang-tidy'}", str(file), *flags]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode == 0:
        return ""
    return result.stdout or f"{file}: clang-tidy exited with {result.returncode}\n{result.stderr}"


def check(work: job, files: list[Path]) -> tuple[str, str]:
    """A line on how it went, and the findings."""
    start = time.monotonic()
    together = ""
    if len(files) > 1:
        with tempfile.NamedTemporaryFile("w", suffix=files[0].suffix) as unit:
            unit.writelines(map(pasted, files))
            unit.flush()
            together = tidy(Path(unit.name), work.flags)
    findings = ""
    if together or len(files) == 1:
        findings = "".join(tidy(file, work.flags) for file in files)

    outcome = "FAILED" if findings else "clean"
    line = f"clang-tidy {work.name}: {outcome}, {time.monotonic() - start:.0f} s"
    if together and not findings:
        line += f", but only file by file, which is slow: {together.splitlines()[0]}"
    return line, findings


def main() -> int:
    build, *files = (Path(argument).resolve() for argument in sys.argv[1:])
    jobs = plan(build, files)
    seen: set[str] = set()
    failed = False
    cores = int(os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL", os.cpu_count() or 1))
    with ThreadPoolExecutor(cores) as pool:
        for line, findings in pool.map(check, jobs, jobs.values()):
            failed |= bool(findings)
            print(line)
            for finding in re.split(r"^(?=\S+:\d+:\d+: error: )", findings, flags=re.MULTILINE):
                headline = finding.partition("\n")[0]
                if headline not in seen:
                    seen.add(headline)
                    print(finding, end="")
            sys.stdout.flush()
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
