"""What the compiler makes of block code, and what cmake/check_tasks.py says of leftovers."""

import os
import re
import sys
import tempfile
import unittest
from pathlib import Path

from nvcc import ROOT, nvcc

SOURCE = "block_code.cu"
BARRIERS = re.compile(r"entry function '\w*?\d(kernel|worker)\w*'.*?used (\d+) barriers", re.DOTALL)
CHECK = (sys.executable, "-B", ROOT / "cmake/check_tasks.py")


def complaints(*macros):
    """The first words of what the check finds."""
    with tempfile.TemporaryDirectory() as folder:
        made = Path(folder, "made.ptx")
        flags = [f"-D{name}" for name in macros]
        status, output = nvcc(SOURCE, "-arch=sm_90", "-ptx", "-o", made, *flags, launcher=CHECK)
        found = set(re.findall(r"block_code.cu: error: warploom: a task uses (.*?)(?: or|;)", output))
        assert (status == 0) == (not found) == made.exists(), output
        return found


class block_code(unittest.TestCase):
    def test_a_kernel_keeps_its_one_barrier_and_the_worker_its_code(self):
        for arch in ("sm_80", "sm_90", "sm_120"):
            with self.subTest(arch):
                status, report = nvcc(SOURCE, f"-arch={arch}", "-cubin", "-Xptxas=-v", "-o", os.devnull)
                self.assertEqual(status, 0, report)
                barriers = dict(BARRIERS.findall(report))
                self.assertEqual(barriers, {"kernel": "1", "worker": "16"})

    def test_cub_before_the_header_is_refused(self):
        _, output = nvcc(SOURCE, "-arch=sm_90", "-E", "-DCUB_FIRST", "-o", os.devnull)
        self.assertIn("include <warploom/block.cuh> before CUB", output)

    def test_a_narrow_task_is_refused(self):
        _, output = nvcc(SOURCE, "-arch=compute_80", "--cuda", "-DNARROW", "-o", os.devnull)
        self.assertIn("a task with threads cannot run in a file that includes", output)

    def test_the_check_passes_block_code_and_a_task_with_tiles(self):
        self.assertEqual(complaints(), set())
        self.assertEqual(complaints("PLAIN"), set())

    def test_the_check_finds_block_code_without_the_header_or_in_a_call(self):
        self.assertEqual(complaints("FORGOTTEN"), {"threadIdx", "__syncthreads"})
        self.assertLessEqual({"threadIdx", "__syncthreads"}, complaints("CALLED"))

    def test_the_check_finds_what_the_header_does_not_cover(self):
        self.assertEqual(complaints("LEFTOVERS"),
                         {"blockIdx", "a __shared__ variable", "a cooperative tile of more than 32 threads"})


if __name__ == "__main__":
    unittest.main()
