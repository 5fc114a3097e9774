"""A wrong task gets one error, which says what to change."""

import os
import re
import unittest

from nvcc import nvcc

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
    "TOO_MANY_WARPS": "max_warps must be from 1 to 32",
    "NOT_LISTED": "not listed in runtime<...>",
    "INDEXED_STRUCT": "submit_n needs a task whose unit is an integer",
    "INDEXED_CHILDREN": "spawn_n needs a task whose unit is an integer",
}


def compile_with(*flags):
    return nvcc("wrong_tasks.cu", "-arch=sm_80", "--cuda", "-o", os.devnull, *flags)


class wrong_tasks(unittest.TestCase):
    def test_the_program_compiles_without_a_mistake(self):
        self.assertEqual(compile_with(), (0, ""))

    def test_each_mistake_gets_one_error(self):
        for macro, advice in MISTAKES.items():
            with self.subTest(macro):
                status, output = compile_with(f"-D{macro}")
                errors = re.findall(r": error: (.*)", output)
                self.assertNotEqual(status, 0)
                self.assertEqual(len(errors), 1, output)
                self.assertIn("warploom: ", errors[0])
                self.assertIn(advice, errors[0])


if __name__ == "__main__":
    unittest.main()
