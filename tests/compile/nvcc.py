"""Runs nvcc on a file of this folder, against the library's headers."""

import os
import subprocess
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent


def nvcc(source, *flags, launcher=()):
    """Returns the exit code and all that the compiler said."""
    includes = [f"-I{ROOT / side / 'include'}" for side in ("runtime", "host", "device")]
    command = [*launcher, os.environ.get("CUDACXX", "nvcc"), "-std=c++20", *includes, *flags, HERE / source]
    result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
    return result.returncode, result.stdout
