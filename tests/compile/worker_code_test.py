"""Reads the workers of worker_code.cu as PTX, and ptxas' report on them."""

import re
import tempfile
import unittest
from dataclasses import replace
from pathlib import Path

import fences
import ptx
from nvcc import HERE, nvcc

SOURCE = HERE / "worker_code.cu"


def line_that(does):
    (number,) = (index for index, line in enumerate(SOURCE.read_text().splitlines(), 1) if line.endswith(f"// {does}"))
    return SOURCE, number


def section_of(task, text, heading, kernel="worker"):
    """The part of `text` from the heading of a kernel whose first task is `task` to the next heading."""
    name = re.compile(rf"\D{len(kernel)}{kernel}IJ?{len(task)}{task}[E\d]")
    (section,) = (part for part in text.split(heading)[1:] if name.search(part.partition("\n")[0]))
    return section


class worker_code:
    @classmethod
    def setUpClass(cls):
        with tempfile.TemporaryDirectory() as folder:
            status, cls.report = nvcc(SOURCE, f"-arch={cls.__name__}", "-cubin", "-lineinfo", "-Xptxas=-v", "--keep",
                                      "--keep-dir", folder, "-o", f"{folder}/workers.cubin")
            assert status == 0, cls.report
            (module,) = Path(folder).glob("*.ptx")
            cls.ptx = module.read_text()

    def piece_workers(self, task):
        """Each kernel of a launch by pieces."""
        name = re.compile(rf"12piece_workerI{len(task)}{task}L")
        sections = [part for part in self.ptx.split(".entry")[1:] if name.search(part.partition("\n")[0])]
        self.assertEqual(len(sections), 4)
        return [ptx.kernel(self.ptx, section) for section in sections]

    def worker(self, task, kernel="worker"):
        return ptx.kernel(self.ptx, section_of(task, self.ptx, ".entry", kernel))

    def accesses(self, task):
        """Each load and store of a worker, with the lines that it comes from."""
        return [(each.opcode, each.lines) for each in self.worker(task).code if each.has("ld", "st")]

    def slab_spaces(self, task, does):
        """The state spaces that a line's accesses name."""
        return ["shared" if ".shared" in access else "other"
                for access, lines in self.accesses(task) if line_that(does) in lines]

    def resources(self, task, kernel="worker"):
        """A kernel's registers, and the bytes that it spills."""
        section = section_of(task, self.report, "Compiling entry function", kernel)
        spilled = re.search(r"(\d+) bytes spill stores, (\d+) bytes spill loads", section)
        return int(re.search(r"Used (\d+) registers", section)[1]), int(spilled[1]) + int(spilled[2])

    def test_a_slab_is_addressed_as_shared_memory(self):
        for does in ("reads the slab", "writes the slab"):
            self.assertEqual(set(self.slab_spaces("fits", does)), {"shared"}, does)

    def test_a_task_that_may_spill_keeps_a_body_for_shared_memory(self):
        for does in ("reads the slab", "writes the slab"):
            self.assertEqual(set(self.slab_spaces("may_not_fit", does)), {"shared", "other"}, does)

    def test_a_tasks_pointers_are_addressed_as_global_memory(self):
        line = line_that("writes the output")
        spaces = {access.split(".")[1] for access, lines in self.accesses("fits") if line in lines}
        self.assertEqual(spaces, {"global"})

    def test_the_gauge_tells_a_light_body_from_a_heavy_one(self):
        self.assertEqual(self.resources("fits", "gauge")[1], 0)
        self.assertGreater(self.resources("heavy_in_32_warps", "gauge")[1], 0)
        self.assertLessEqual(self.resources("fits", "dense_worker")[0], 32)

    def test_restrict_does_not_make_the_workers_own_reads_non_coherent(self):
        for task in ("empty", "fits", "may_not_fit"):
            accesses = self.accesses(task)
            self.assertTrue(any(".global" in access for access, _ in accesses))
            # The task's own __ldg shows that such a load would be found.
            own = [line_that("reads the input") in lines for access, lines in accesses if ".nc" in access]
            self.assertEqual(set(own), set() if task == "empty" else {True}, task)

    def test_the_worker_alone_spills_nothing(self):
        self.assertEqual(self.resources("empty")[1], 0, section_of("empty", self.report, "Compiling entry function"))

    def test_a_worker_whose_tasks_all_spawn_has_no_code_for_pieces(self):
        def files_of(task):
            return {Path(file).name for each in self.worker(task).code for file, _ in each.lines}

        for_pieces = {"dealer.cuh", "piece.cuh", "piece_units.cuh"}
        self.assertLessEqual(for_pieces, files_of("may_not_fit"))
        self.assertEqual(for_pieces & files_of("only_spawns"), set())

    def test_max_warps_makes_room_for_a_heavy_task(self):
        self.assertGreater(self.resources("heavy_in_32_warps")[1], 0, "the task is not heavy enough to tell")
        for task, least_registers in (("heavy_in_16_warps", 80), ("heavy_in_8_warps", 128)):
            registers, spilled = self.resources(task)
            self.assertGreater(registers, least_registers, task)
            self.assertEqual(spilled, 0, task)

    def test_each_publication_has_its_release_and_each_reader_its_acquire(self):
        worker = self.worker("may_not_fit")
        self.assertEqual(list(fences.faults(worker, worker.code)), [])

    def test_so_it_is_in_the_worker_for_graphs(self):
        worker = self.worker("may_not_fit", "graph_worker")
        self.assertEqual(list(fences.faults(worker, worker.code, protocols=fences.GRAPH_PROTOCOLS)), [])

    def test_only_a_program_with_edges_has_code_for_graphs_and_only_in_that_worker(self):
        self.assertEqual(len(re.findall(r"\.entry \w+graph_worker", self.ptx)), 1)
        folders = {Path(file).parent.name for each in self.worker("may_not_fit").code for file, _ in each.lines}
        self.assertIn("spawn", folders)
        self.assertNotIn("graph", folders)

    def test_a_launch_by_pieces_has_its_fences_and_addresses_a_slab_as_shared_memory(self):
        for worker in self.piece_workers("fits"):
            self.assertEqual(list(fences.faults(worker, worker.code, protocols=fences.PIECE_PROTOCOLS)), [])
            slab = [each.opcode for each in worker.code if each.has("ld") and line_that("reads the slab") in each.lines]
            self.assertEqual({".shared" in access for access in slab}, {True})


class sm_80(worker_code, unittest.TestCase):
    pass


class sm_90(worker_code, unittest.TestCase):
    def test_that_check_fails_if_any_fence_is_removed_narrowed_or_turned_round(self):
        worker = self.worker("may_not_fit", "graph_worker")
        # A fence's first line is the one in word.hpp that all of its kind share.
        opcodes = {each.lines[1]: each.opcode for each in worker.code if each.has("fence")}
        if not any(".release." in opcode for opcode in opcodes.values()):
            self.skipTest("this nvcc has no one-way fences, so two in a row stand in for each other")
        for line, opcode in opcodes.items():
            _, way, scope = opcode.split(".")
            narrower = [f"fence.{way}.{less}" for less in ptx.SCOPES[:ptx.SCOPES.index(scope)]]
            turned = f"fence.{dict(release='acquire', acquire='release', sc='acq_rel')[way]}.{scope}"
            for weaker in ("nothing", turned, *narrower[-1:]):
                with self.subTest(line=line, weaker=weaker):
                    code = [replace(each, opcode=weaker) if each.opcode == opcode and each.lines[1] == line else each
                            for each in worker.code]
                    near = next(at for at, each in enumerate(code) if each is not worker.code[at])
                    self.assertTrue(any(fences.faults(worker, code, near, fences.GRAPH_PROTOCOLS)))


if __name__ == "__main__":
    unittest.main()
