"""A wrong task gets one error, which says what to change."""

import os
import re
import tempfile
import unittest

from nvcc import HERE, nvcc

MISTAKES = {
    "NO_UNIT": "a task needs a member type",
    "NO_NEEDS": "warploom::demand needs(unit) const",
    "MUTABLE_NEEDS": "warploom::demand needs(unit) const",
    "NO_BODY": "void operator()(warploom::group&, unit) const",
    "MUTABLE_BODY": "void operator()(warploom::group&, unit) const",
    "OWNING_TASK": "must be trivially copyable",
    "OWNING_UNIT": "must be trivially copyable",
    "HUGE_TASK": "a task may have at most 256 bytes",
    "HUGE_UNIT": "a unit may have at most 128 bytes",
    "TENSOR_MAP": "point to the rest, such as a tensor map",
    "ODD_ALIGNMENT": "alignment must be a power of two, up to 1024",
    "HUGE_ALIGNMENT": "alignment must be a power of two, up to 1024",
    "TOO_MANY_WARPS": "max_warps must be from 1 to 32",
    "NOT_LISTED": "not listed in runtime<...>",
    "INDEXED_STRUCT": "submit_n needs a task whose unit is an integer",
    "INDEXED_ON_DEVICE": "device_indices needs a task whose unit is an integer",
    "INDEXED_CHILDREN": "spawn_n needs a task whose unit is an integer",
    "SPAWNS_WITH_EDGES": "a task that spawns cannot have edges",
    "ODD_THREADS": "threads must be 1, 2, 4, 8 or 16",
    "NARROW_SPAWNS": "a task with threads cannot spawn",
    "NARROW_SPILLS": "a task with threads cannot have may_spill",
    "NARROW_SPAWNED_SINGLY": "only as the children of spawn_n",
}

SOURCE = HERE / "wrong_tasks.cu"


def compile_file(source, *flags):
    return nvcc(source, "-arch=compute_80", "--cuda", "-o", os.devnull, *flags)


def compile_all_mistakes():
    """Runs nvcc once, on a copy of the program for each mistake, each in its own namespace."""
    with tempfile.NamedTemporaryFile("w", suffix=".cu") as copies:
        copies.writelines(re.findall(r"#include .*\n", SOURCE.read_text()))
        for macro in MISTAKES:
            copies.write(f'#define {macro}\nnamespace with_{macro} {{\n')
            copies.write(f'#include "{SOURCE}"\n}}\n#undef {macro}\n')
        copies.flush()
        return compile_file(copies.name)


class wrong_tasks(unittest.TestCase):
    def test_the_program_compiles_without_a_mistake(self):
        self.assertEqual(compile_file(SOURCE), (0, ""))

    def test_each_mistake_gets_one_error(self):
        status, output = compile_all_mistakes()
        self.assertNotEqual(status, 0)
        errors = output.split(": error: ")[1:]
        self.assertEqual(len(errors), len(MISTAKES), output)
        for macro, advice in MISTAKES.items():
            with self.subTest(macro):
                # An error's first mention of a namespace is in the instantiation that caused it.
                own = [error.partition("\n")[0] for error in errors
                       if re.findall(r"with_(\w+)::", error)[:1] == [macro]]
                self.assertEqual(len(own), 1, output)
                self.assertIn("warploom: ", own[0])
                self.assertIn(advice, own[0])


if __name__ == "__main__":
    unittest.main()
