"""The operator of examples/pytorch. Its argument is the path of libragged_kernels.so."""

import importlib
import sys
import unittest
from pathlib import Path


def skip(reason):
    print(f"skipped: {reason}")
    sys.exit(77)


try:
    import torch
except ImportError:
    skip("PyTorch is not installed")
if not torch.cuda.is_available():
    skip("PyTorch sees no GPU")

sys.path.append(str(Path(__file__).resolve().parents[2] / "examples/pytorch"))
ragged = importlib.import_module("ragged")


def reference(values, offsets):
    return torch.cat([row.softmax(0) for row in values.split(offsets.diff().tolist())])


def offsets_of(*lengths):
    return torch.tensor([0, *lengths], device="cuda").cumsum(0)


class softmax(unittest.TestCase):
    def test_matches_pytorch(self):
        for count in (1, 50, 5000):
            values, offsets = ragged.make_rows(count, seed=count)
            torch.testing.assert_close(torch.ops.ragged.softmax(values, offsets), reference(values, offsets))

    def test_takes_empty_rows_no_rows_and_rows_beyond_shared_memory(self):
        offsets = offsets_of(0, 1, 12_000, 0, 12_001, 1_000_000, 33)
        values = torch.randn(int(offsets[-1]), device="cuda")
        torch.testing.assert_close(torch.ops.ragged.softmax(values, offsets), reference(values, offsets))
        self.assertEqual(torch.ops.ragged.softmax(values[:0], offsets[:1]).numel(), 0)
        torch.ops.ragged.check()

    def test_is_ordered_on_the_current_stream_and_does_not_wait_for_it(self):
        values, offsets = ragged.make_rows(500)
        late_values, late_offsets = torch.zeros_like(values), torch.zeros_like(offsets)
        torch.ops.ragged.softmax(values, offsets).mul_(2)  # loads the kernels
        torch.cuda.synchronize()
        stream = torch.cuda.Stream()
        with torch.cuda.stream(stream):
            torch.cuda._sleep(1_000_000_000)
            late_values.copy_(values)
            late_offsets.copy_(offsets)
            doubled = torch.ops.ragged.softmax(late_values, late_offsets).mul_(2)
        self.assertFalse(stream.query())
        stream.synchronize()
        torch.testing.assert_close(doubled, 2 * reference(values, offsets))

    def test_replays_in_a_graph_with_new_offsets(self):
        values, offsets = ragged.make_rows(800)
        torch.ops.ragged.softmax(values, offsets)
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            result = torch.ops.ragged.softmax(values + 1, offsets) * 2
        for _ in range(3):
            offsets[1:-1] = torch.randint(len(values), (len(offsets) - 2,), device="cuda").sort().values
            values.normal_()
            graph.replay()
            torch.testing.assert_close(result, 2 * reference(values + 1, offsets))

    def test_names_what_is_wrong_with_its_input(self):
        values, offsets = ragged.make_rows(10)
        for wrong, message in (((values.double(), offsets), "float32"), ((values, offsets.int()), "int64"),
                               ((values, offsets.cpu()), "same GPU")):
            with self.assertRaisesRegex(RuntimeError, message):
                torch.ops.ragged.softmax(*wrong)
        offsets[-1] += 1
        torch.ops.ragged.softmax(values, offsets)
        with self.assertRaisesRegex(ValueError, "row 9 "):
            torch.ops.ragged.check()


if __name__ == "__main__":
    ragged.load(Path(sys.argv.pop(1)))
    unittest.main()
