"""Builds and runs consumers by each way of getting and compiling the library. CMakeLists.txt sets the environment."""

import json
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
BUILD = Path(os.environ["WARPLOOM_BUILD_DIR"])
CMAKE = os.environ["CMAKE"]
NO_BOOST = "-DCMAKE_DISABLE_FIND_PACKAGE_Boost=ON"
REVERSED_ROWS = "3 2 1 4 9 8 7 6 5 \n"
ROW_WEIGHTS = 21 * sum(range(600))  # every 7 words weigh 21
WEIGHTS = f"direct {ROW_WEIGHTS}\nlaunched {ROW_WEIGHTS}\nspilled {21 * 12_001}\nspawned {21 * 32 * 100}\n"
OLDEST_TOOLKIT = ROOT / "build/tools/cuda-12.6"  # where ./dev setup puts it
NO_CPU_BACKEND = "CPU back end"


class package(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="warploom package ")  # the spaces are part of the test
        self.addCleanup(folder.cleanup)
        self.scratch = Path(folder.name)

    def call(self, *command):
        result = subprocess.run(command, cwd=self.scratch, capture_output=True, text=True, check=False)
        self.assertEqual(result.returncode, 0, f"{command}\n{result.stdout}{result.stderr}")

    def build_and_run(self, project, *settings):
        build = self.scratch / "consumer"
        self.call(CMAKE, "-S", project, "-B", build, "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", *settings)
        self.call(CMAKE, "--build", build)

        commands = {entry["file"]: entry["command"]
                    for entry in json.loads((build / "compile_commands.json").read_text())}
        own = commands.pop(str(ROOT / "examples/standalone/reverse_rows.cu"))
        self.assertNotRegex(own, r"[ =]-(W|-Werror|fsanitize)|SPDLOG|BOOST", "the library's flags reach a consumer")
        for command in commands.values():
            self.assertRegex(command, r"CMakeFiles/warploom\.dir/", "a consumer builds more than it uses")

        return subprocess.run([build / "reverse_rows"], capture_output=True, text=True, check=False, timeout=120)

    def check_example(self, project, *settings):
        result = self.build_and_run(project, *settings)
        if NO_CPU_BACKEND in result.stderr and "Boost_DIR:PATH=/" not in (BUILD / "CMakeCache.txt").read_text():
            self.skipTest("it built, but there is no GPU and no Boost.Context to run it with")
        self.assertEqual((result.returncode, result.stdout, result.stderr), (0, REVERSED_ROWS, ""))

    def check_installed_tree(self, prefix):
        for file in (prefix / "include").rglob("*.*"):
            self.assertNotRegex(file.read_text(), r"#include *<(spdlog|fmt|boost)/", file)
        for file in prefix.rglob("*.cmake"):
            self.assertNotRegex(file.read_text(), "|".join(re.escape(f"{path}/") for path in (ROOT, BUILD)), file)
        self.assertIn("Apache License", (prefix / "share/doc/warploom/LICENSE").read_text())

    def check_consumer(self, *settings):
        build = self.scratch / "consumer"
        self.call(CMAKE, "-S", HERE / "consumer", "-B", build, *settings)
        self.call(CMAKE, "--build", build)
        result = subprocess.run([build / "consumer"], capture_output=True, text=True, check=False, timeout=240,
                                env={**os.environ, "WARPLOOM_LOG": "debug"})
        if NO_CPU_BACKEND in result.stderr and result.returncode == 1:
            self.skipTest("it built, but there is no GPU and no Boost.Context to run it with")
        self.assertEqual((result.returncode, result.stdout), (0, WEIGHTS), result.stderr)
        self.assertIn("[warploom] [debug] batch 0: 600 units", result.stderr)

    def install(self):
        self.call(CMAKE, "--install", BUILD, "--prefix", self.scratch / "prefix")
        return f"-DCMAKE_PREFIX_PATH={self.scratch / 'prefix'}"

    def test_relocatable_code(self):
        self.check_consumer(self.install(), "-DCMAKE_CUDA_SEPARABLE_COMPILATION=ON")

    def test_device_debug(self):
        self.check_consumer(self.install(), "-DCMAKE_CUDA_FLAGS=-G")

    def test_own_spdlog(self):
        """No version of it can clash with a library that neither defines nor uses any of its names."""
        self.install()
        (library,) = (self.scratch / "prefix").rglob("libwarploom.a")
        symbols = subprocess.run(["nm", "--demangle", library], capture_output=True, text=True, check=True).stdout
        self.assertIn("warploom::detail::write_debug_log", symbols)
        self.assertNotRegex(symbols, r"\b(spdlog|fmt)::")

    def test_oldest_toolkit(self):
        if not OLDEST_TOOLKIT.exists():
            self.skipTest("./dev setup installs CUDA 12.6 only where there is micromamba")
        # NVTX is only headers, and a package of its own.
        (self.scratch / "nvtx3").symlink_to(next(Path(os.environ["CUDACXX"]).resolve().parents[1].rglob("nvtx3")))
        self.check_consumer("-DWITH_SOURCES=ON", "-DWARPLOOM_UNITY_BUILD=ON", "-DWARPLOOM_WERROR=ON",
                            f"-DCMAKE_CUDA_COMPILER={OLDEST_TOOLKIT / 'bin/nvcc'}",
                            f'-DCMAKE_CXX_FLAGS=-isystem "{self.scratch}"')
        self.assertRegex((self.scratch / "consumer/CMakeCache.txt").read_text(), r"cudart_static_LIBRARY.*cuda-12\.6")

    def test_installed(self):
        prefix = self.scratch / "prefix"
        self.call(CMAKE, "--install", BUILD, "--prefix", prefix)
        self.check_installed_tree(prefix)
        self.check_example(ROOT / "examples/standalone", f"-DCMAKE_PREFIX_PATH={prefix}")

    def test_versions(self):
        """A project that asks for an earlier release must get this one."""
        prefix = self.scratch / "prefix"
        self.call(CMAKE, "--install", BUILD, "--prefix", prefix)
        self.call(CMAKE, "-S", HERE / "versions", "-B", self.scratch / "consumer", f"-DCMAKE_PREFIX_PATH={prefix}")

    def test_archive(self):
        self.call(os.environ["CPACK"], "--config", BUILD / "CPackConfig.cmake", "-B", self.scratch / "packed")
        (archive,) = (self.scratch / "packed").glob("*.tar.gz")
        self.call(CMAKE, "-E", "tar", "xf", archive)
        shutil.rmtree(self.scratch / "packed")
        prefix = (self.scratch / archive.name[: -len(".tar.gz")]).rename(self.scratch / "moved")
        self.check_installed_tree(prefix)
        self.check_example(ROOT / "examples/standalone", f"-DCMAKE_PREFIX_PATH={prefix}")

    def test_fetch_content(self):
        # A repository of its own, so that the working tree is tested and not its last commit.
        origin = self.scratch / "origin"
        shutil.copytree(ROOT, origin, ignore=shutil.ignore_patterns(".git", "build*", BUILD.name))
        git = ["git", "-C", origin, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        self.call(*git, "init", "--initial-branch=main")
        self.call(*git, "add", ".")
        self.call(*git, "commit", "--no-gpg-sign", "--message=Snapshot")
        self.check_example(HERE / "fetch_content", f"-DWARPLOOM_URL={origin.as_uri()}", "-DWARPLOOM_UNITY_BUILD=ON")

    def test_subdirectory(self):
        """The one build that compiles each of the library's sources alone, as a consumer's does by default."""
        self.check_example(HERE / "subdirectory", "-DWARPLOOM_WERROR=ON")

    def test_gpu_only(self):
        library, prefix = self.scratch / "library", self.scratch / "prefix"
        self.call(CMAKE, "-S", ROOT, "-B", library, NO_BOOST, "-DWARPLOOM_BUILD_APPS=OFF", "-DWARPLOOM_BUILD_TESTS=OFF",
                  "-DWARPLOOM_WERROR=ON", "-DCMAKE_BUILD_TYPE=None")
        self.call(CMAKE, "--build", library)
        self.call(CMAKE, "--install", library, "--prefix", prefix)
        result = self.build_and_run(ROOT / "examples/standalone", f"-DCMAKE_PREFIX_PATH={prefix}", NO_BOOST)
        if result.returncode == 0:
            self.assertEqual(result.stdout, REVERSED_ROWS)
        else:  # no GPU, so the example asked for what this build lacks
            self.assertEqual(result.returncode, 1)
            self.assertRegex(result.stderr, rf"\A.*{NO_CPU_BACKEND}.*\n\Z")


if __name__ == "__main__":
    unittest.main()
