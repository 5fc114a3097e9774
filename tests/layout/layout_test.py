"""Includes point one way, and no folder of the library outgrows a reader."""

import re
import unittest
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent.parent
DEVICE = "device/include/warploom/device"
MOST_FILES = 16

# A folder may include itself and those in earlier rows. Folders in one row may not include each other.
ORDER = [
    [f"{DEVICE}/base"],
    [f"{DEVICE}/layout"],
    [f"{DEVICE}/policy", "device/cpu"],
    [f"{DEVICE}/batch", f"{DEVICE}/block"],
    [f"{DEVICE}/task"],
    [f"{DEVICE}/spawn", f"{DEVICE}/graph"],
    [f"{DEVICE}/relay", f"{DEVICE}/scout", f"{DEVICE}/leader"],
    [DEVICE],
    ["host/include/warploom/host"],
    ["host/src/support"],
    ["host/src/platform"],
    ["host/src/pack"],
    ["host/src/ring"],
    ["host/src/engine"],
    ["runtime/include"],
]
ROWS = {folder: row for row, folders in enumerate(ORDER) for folder in folders}
SEARCHED = ["device/include", "device/cpu", "host/include", "host/src", "runtime/include"]
PUBLIC = {f"runtime/include/warploom/{name}" for name in
          ("warploom.cuh", "warploom.hpp", "block.cuh", "tile.cuh", "partition.hpp", "version.hpp")}


def sources(*folders):
    return [path.relative_to(ROOT) for folder in folders for path in sorted((ROOT / folder).rglob("*"))
            if path.suffix in (".hpp", ".cpp", ".cuh", ".cu")]


def includes(file):
    """The files of the library that `file` names."""
    for name in re.findall(r'^\s*#\s*include\s*[<"](.+)[>"]', (ROOT / file).read_text(), re.MULTILINE):
        found = ((ROOT / folder / name).resolve() for folder in (file.parent, *SEARCHED))
        path = next((each.relative_to(ROOT) for each in found if each.is_file()), None)
        if path and path.parts[0] in ("device", "host", "runtime"):
            yield path


def owner(file):
    return "runtime/include" if file.is_relative_to("runtime/include") else file.parent.as_posix()


def may_include(file, other):
    if file.suffix in (".hpp", ".cpp") and other.suffix == ".cuh":
        return False
    return owner(file) == owner(other) or ROWS[owner(other)] < ROWS[owner(file)]


class layout(unittest.TestCase):
    library = sources("device", "host", "runtime")

    def test_each_folder_has_its_place_in_the_order(self):
        self.assertEqual({owner(file) for file in self.library}, set(ROWS))

    def test_includes_point_one_way(self):
        pairs = [(file, other) for file in self.library for other in includes(file)]
        self.assertGreater(len(pairs), len(self.library))
        self.assertEqual([f"{file} includes {other}" for file, other in pairs if not may_include(file, other)], [])

    def test_the_rule_refuses_a_later_folder_a_sibling_and_cuda_in_plain_code(self):
        for file, other in (("batch/a.cuh", "leader/b.cuh"), ("relay/a.cuh", "scout/b.cuh"),
                            ("block/a.cuh", "batch/b.cuh"), ("policy/a.hpp", "base/b.cuh")):
            self.assertFalse(may_include(Path(DEVICE, file), Path(DEVICE, other)), file)
        self.assertFalse(may_include(Path("host/src/ring/a.cpp"), Path("host/src/engine/b.hpp")))

    def test_apps_and_examples_include_only_the_public_headers(self):
        named = {other.as_posix() for file in sources("apps", "examples") for other in includes(file)}
        self.assertTrue(named)
        self.assertEqual(named - PUBLIC, set())

    def test_no_folder_has_too_many_sources(self):
        sizes = Counter(file.parent for file in self.library)
        self.assertEqual({folder: size for folder, size in sizes.items() if size > MOST_FILES}, {})


if __name__ == "__main__":
    unittest.main()
