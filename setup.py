"""Builds the Python package by way of ./configure and make, which alone list the sources."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from setuptools import Extension, setup
from setuptools.command.bdist_wheel import bdist_wheel
from setuptools.command.build_ext import build_ext
from setuptools.command.sdist import sdist

TOP = Path(__file__).parent
# Each program with its Debian package.
TOOLS = {os.environ.get("CC", "cc").split()[0]: "gcc", "make": "make", "pkg-config": "pkg-config"}
AUTOTOOLS = {"autoreconf": "autoconf", "automake": "automake", "libtoolize": "libtool"}
PRODUCTS = shutil.ignore_patterns(
    *(".*", "*.o", "*.lo", "*.la", "*.egg-info", "__pycache__", "dist", "restride-[0-9]*"),
    *("Makefile", "config.h", "config.status", "autom4te.cache"),
)


def run(*command: str | Path, cwd: Path = TOP) -> None:
    done = subprocess.run(command, cwd=cwd, stdout=subprocess.DEVNULL, check=False)
    if done.returncode:
        sys.exit(f"restride: {command[0]} failed, for the reason above")


def require(tools: dict[str, str]) -> None:
    missing = [f"{tool} ({tools[tool]} on Debian)" for tool in tools if not shutil.which(tool)]
    if not Path(sysconfig.get_path("include"), "Python.h").exists():
        missing.append("Python's headers (python3-dev on Debian)")
    if missing:
        sys.exit(f"restride: please install {', '.join(missing)}")


def not_sources(folder: str, names: list[str]) -> set[str]:
    """Also other build directories, and virtual environments."""
    marks = ("config.log", "pyvenv.cfg")
    others = {name for name in names if any(Path(folder, name, mark).exists() for mark in marks)}
    return PRODUCTS(folder, names) - {".clang-format"} | others | {"build", "build-ci"}


@contextmanager
def configured_copy() -> Iterator[Path]:
    """A copy, since the source tree may have been configured for something else."""
    is_release = not (TOP / ".git").exists() and (TOP / "configure").exists()
    require(TOOLS if is_release else TOOLS | AUTOTOOLS)
    with TemporaryDirectory() as scratch:
        tree = Path(shutil.copytree(TOP, Path(scratch, "restride"), ignore=not_sources))
        if not is_release:
            run("./autogen.sh", cwd=tree)
        unwanted = ("benchmark", "maintainer-mode", "mlir-plugin", "static")
        options = [f"--disable-{feature}" for feature in unwanted]
        variables = [f"NUMPY_PYTHON={sys.executable}", f"CFLAGS={os.environ.get('CFLAGS', '-O2')}"]
        run("sh", "configure", *options, *variables, cwd=tree)
        yield tree


class BuildExtension(build_ext):
    def build_extension(self, ext: Extension) -> None:
        target = Path(self.get_ext_fullpath(ext.name))
        target.parent.mkdir(parents=True, exist_ok=True)
        with configured_copy() as tree:
            run("make", f"-j{os.cpu_count() or 1}", "python/_core.la", cwd=tree)
            shutil.copy(tree / "python/.libs/_core.so", target)


class BuildWheel(bdist_wheel):
    dist_dir: str | None

    def run(self) -> None:
        """On Linux, auditwheel puts SLEEF and OpenMP into the wheel, under names of their own."""
        if sys.platform != "linux":
            super().run()
            return
        destination = Path(self.dist_dir or "dist").resolve()
        with TemporaryDirectory() as self.dist_dir:
            super().run()
            (wheel,) = Path(self.dist_dir).iterdir()
            run(sys.executable, "-m", "auditwheel", "repair", "-w", destination, wheel)


class BuildSources(sdist):
    def make_release_tree(self, base_dir: str, files: list[str]) -> None:
        with configured_copy() as tree:
            run("make", "distdir", "distdir=release", cwd=tree)
            shutil.copytree(tree / "release", base_dir, dirs_exist_ok=True)
        super().make_release_tree(base_dir, [name for name in files if ".egg-info" in name])


header = (TOP / "include/restride/restride.h").read_text()
setup(
    version=re.findall('#define RESTRIDE_VERSION "(.*)"', header)[0],
    ext_modules=[Extension("restride._core", sources=[], py_limited_api=True)],
    cmdclass={"build_ext": BuildExtension, "bdist_wheel": BuildWheel, "sdist": BuildSources},
    options={"bdist_wheel": {"py_limited_api": "cp311"}},
)
