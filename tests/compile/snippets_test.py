"""Every C++ block in the manual is an excerpt of a source file, apart from indentation, blank lines and line breaks.

A line that is only `// ...` stands for any code.
"""

import re
import unittest

from nvcc import ROOT

FOLDERS = ("apps", "device", "examples", "host", "runtime", "tests")
SUFFIXES = (".cpp", ".cu", ".cuh", ".hpp")


def squeeze(code):
    return " ".join(code.split())


def is_excerpt(snippet, source):
    at = 0
    for piece in map(squeeze, re.split(r"^\s*// \.\.\.$", snippet, flags=re.MULTILINE)):
        at = source.find(piece, at)
        if at < 0:
            return False
        at += len(piece)
    return True


class snippets(unittest.TestCase):
    def test_an_excerpt_keeps_the_words_and_their_order(self):
        source = squeeze("int a;\nint b;\nint c;")
        self.assertTrue(is_excerpt("  int a;\n// ...\nint c;", source))
        self.assertFalse(is_excerpt("int a;\nint c;", source))
        self.assertFalse(is_excerpt("int c;\n// ...\nint a;", source))

    def test_each_snippet_comes_from_compiled_code(self):
        sources = [squeeze(file.read_text())
                   for folder in FOLDERS for file in (ROOT / folder).rglob("*") if file.suffix in SUFFIXES]
        found = [(page.name, snippet)
                 for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
                 for snippet in re.findall(r"```(?:cpp|c\+\+|cuda|cu)\n(.*?)```", page.read_text(), re.DOTALL)]
        self.assertTrue(found)
        for page, snippet in found:
            with self.subTest(page):
                self.assertTrue(any(is_excerpt(snippet, source) for source in sources), f"no source has:\n{snippet}")


if __name__ == "__main__":
    unittest.main()
