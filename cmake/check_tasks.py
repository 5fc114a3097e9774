"""Runs an nvcc command, and fails it if a task uses what belongs to the worker's whole block.

    check_tasks.py nvcc ARGUMENT...

It reads the PTX of each worker and of all that the worker calls, so it also sees into libraries.
"""

from __future__ import annotations

import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

WORKER = re.compile(r"_ZN8warploom6detail\d+(?:dense_|graph_|piece_)?workerI")
FUNCTION = re.compile(r"^[.\w ]*\.(?:entry|func)\s+(?:\([^)]*\)\s*)?([\w$]+)[^{;]*\{(.*?)^\}(?=\s*(?:\n\s*[./]|\Z))",
                      re.MULTILINE | re.DOTALL)
BLOCK_CODE_MEMORY = "_ZN8warploom6detail17block_code_memoryE"
LANE_BITS = 5
KEEPS_LOW_BITS = re.compile(r"(add|sub|neg|not|and|or|xor|mov|(mul|mad)\.(lo|wide)|cvt\.[us]\d+)\.[usb]\d+")

AS_BLOCK_CODE = "or include <warploom/block.cuh> before that code, and let it be inlined"
MISUSES = {
    r"\bbar(?:rier)?(?:\.cta)?\.(?:sync|arrive|red)\b":
        f"__syncthreads or a named barrier; use g.sync(), {AS_BLOCK_CODE}",
    r"%ctaid\.x\b|%nctaid\b": "blockIdx or gridDim; use the unit",
    r"%reserved_smem_offset": "a cooperative tile of more than 32 threads; use the group",
}


def is_the_workers_own(line: str) -> bool:
    return line.endswith("// warploom")


def safe_bits(opcode: str, operands: list[str], known: dict[str, int]) -> int | None:
    """How many low bits of the result are as they would be in a block: 64 for all, None if that is not known."""
    least = min(known.get(operand, 64) for operand in operands)
    constant = int(operands[-1]) if operands[-1].isdigit() else None
    if opcode.startswith("and.") and constant is not None and constant >> least == 0:
        return 64
    if opcode.startswith("shl.") and constant is not None:
        return least + constant
    if opcode.startswith("shr."):
        return max(least - constant, 0) if constant is not None else 0
    if opcode.startswith("bfe.") and operands[1].isdigit() and constant is not None:
        return 64 if int(operands[1]) + constant <= least else max(least - int(operands[1]), 0)
    if opcode.startswith("bfi.") and constant is not None and constant <= known.get(operands[0], 64):
        return known.get(operands[1], 64)
    return least if KEEPS_LOW_BITS.fullmatch(opcode) else None


def uses_thread_index(lines: list[str]) -> bool:
    """Whether more than the lane matters, of threadIdx or blockDim. A tile within a warp needs no more than that."""
    known = dict.fromkeys(("%tid.x", "%ntid.x"), LANE_BITS)
    steps = [(words[0], words[1:]) for line in lines if (words := re.findall(r"[%\w.$-]+", re.sub(r"^@\S+", "", line)))]
    places = {BLOCK_CODE_MEMORY}  # which <warploom/block.cuh> indexes by the warp
    for opcode, operands in steps * 2:
        if opcode.startswith(("mov.", "add.", "mad.")) and places.intersection(operands[1:]):
            places.add(operands[0])
    for opcode, operands in steps * 3:  # again, for blocks that are laid out before those that lead to them
        if places.intersection(operands):
            continue
        if not known.keys() & operands[0 if opcode.startswith(("st.", "red.")) else 1:]:
            continue
        bits = safe_bits(opcode, operands[1:], known)
        if bits is None:
            return True
        if bits < 64:
            known[operands[0]] = bits
    return False


def misuses(body: str, foreign_arrays: set[str]) -> Iterator[str]:
    lines = [line.partition("//")[0].strip() for line in body.splitlines() if not is_the_workers_own(line)]
    code = "\n".join(lines)
    yield from (advice for pattern, advice in MISUSES.items() if re.search(pattern, code))
    if uses_thread_index(lines):
        yield f"threadIdx or blockDim; use g.thread_rank() and g.size(), {AS_BLOCK_CODE}"
    if foreign_arrays & set(re.findall(r"[\w$]+", code)):
        yield "a __shared__ variable; use g.shared"


def problems(module: str) -> set[str]:
    bodies = dict(FUNCTION.findall(module))
    arrays = re.findall(r"\.shared\s+(?:\.align \d+\s+)?\.\w+\s+([\w$]+)\s*[\[;]", module)
    foreign_arrays = {name for name in arrays if not name.startswith("_ZN8warploom6detail")}
    reached = [name for name in bodies if WORKER.match(name)]
    for name in reached:
        reached += (set(re.findall(r"[\w$]+", bodies[name])) & bodies.keys()).difference(reached)
    return {advice for name in reached for advice in misuses(bodies[name], foreign_arrays)}


def main(command: list[str]) -> int:
    outputs = [Path(command[command.index("-o") + 1])] if "-o" in command else []
    with tempfile.TemporaryDirectory() as folder:
        if status := subprocess.run([*command, "--keep", "--keep-dir", folder], check=False).returncode:
            return status
        modules = [path for path in (*outputs, *Path(folder).iterdir()) if path.suffix == ".ptx"]
        found = {advice for path in modules for advice in problems(path.read_text())}
    if not found:
        return 0
    source = next((word for word in command if word.endswith(".cu")), "nvcc")
    for advice in sorted(found):
        print(f"{source}: error: warploom: a task uses {advice}", file=sys.stderr)
    for output in outputs:
        output.unlink()  # or make would take it for up to date
    return 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
