"""Builds the Python package by way of ./configure and make, which alone list the sources."""

import os
import re
import shlex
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
IS_FREE_THREADED = bool(sysconfig.get_config_var("Py_GIL_DISABLED"))  # which has no stable ABI


def gnu(name: str) -> str:
    """The BSDs and macOS have their own program of that name, and GNU's has a g in front."""
    return os.environ.get(name.upper()) or (f"g{name}" if shutil.which(f"g{name}") else name)


GNU_TOOLS = {"MAKE": gnu("make"), "LIBTOOLIZE": gnu("libtoolize")}
MAKE = shlex.split(GNU_TOOLS["MAKE"])
# Each program with its Debian package.
TOOLS = {os.environ.get("CC", "cc").split()[0]: "gcc", MAKE[0]: "make", "pkg-config": "pkg-config"}
AUTOTOOLS = {"autoreconf": "autoconf", "automake": "automake", GNU_TOOLS["LIBTOOLIZE"]: "libtool"}
# For what a wheel bundles: where conda, Debian and Fedora keep the texts.
LICENCES = {
    "SLEEF": ("licenses/sleef/*", "doc/libsleef[0-9]*/copyright"),
    "libgomp": ("licenses/gcc-libs/*gomp*", "doc/libgomp1/copyright", "licenses/libgcc/*RUNTIME"),
    "GPL-3": ("common-licenses/GPL-3", "licenses/libgcc/COPYING3", "man/man7/gpl.7"),
}
PRODUCTS = shutil.ignore_patterns(
    *(".*", "*.o", "*.lo", "*.la", "*.so", "*.egg-info", "__pycache__", "dist", "restride-[0-9]*"),
    *("Makefile", "config.h", "config.status", "autom4te.cache"),
)


def run(*command: str | Path, cwd: Path = TOP) -> None:
    done = subprocess.run(
        command, cwd=cwd, env=os.environ | GNU_TOOLS, stdout=subprocess.DEVNULL, check=False
    )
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


def configure_copy(tree: Path) -> None:
    is_release = not (TOP / ".git").exists() and (TOP / "configure").exists()
    require(TOOLS if is_release else TOOLS | AUTOTOOLS)
    shutil.copytree(TOP, tree, ignore=not_sources)
    if not is_release:
        run("./autogen.sh", cwd=tree)
    unwanted = ("benchmark", "maintainer-mode", "mlir-plugin", "static")
    options = [f"--disable-{feature}" for feature in unwanted]
    variables = [f"NUMPY_PYTHON={sys.executable}", f"CFLAGS={os.environ.get('CFLAGS', '-O2')}"]
    run("sh", "configure", *options, *variables, cwd=tree)


@contextmanager
def configured_copy() -> Iterator[Path]:
    """A copy, since the source tree may have been configured for something else.

    Builds of the same sources for several Pythons can share one, in RESTRIDE_SHARED_BUILD.
    """
    with TemporaryDirectory() as scratch:
        tree = Path(os.environ.get("RESTRIDE_SHARED_BUILD", scratch), "restride")
        if not tree.exists():
            configure_copy(tree)
        yield tree


class BuildExtension(build_ext):
    def build_extension(self, ext: Extension) -> None:
        import numpy

        target = Path(self.get_ext_fullpath(ext.name))
        target.parent.mkdir(parents=True, exist_ok=True)
        headers = ("-isystem", sysconfig.get_path("include"), "-isystem", numpy.get_include())
        options = (f"-j{os.cpu_count() or 1}", f"PYTHON_CPPFLAGS={shlex.join(headers)}")
        with configured_copy() as tree:
            for built_for_another in tree.glob("python/core/*.lo"):
                built_for_another.unlink()
            run(*MAKE, *options, "python/_core.la", cwd=tree)
            shutil.copy(tree / "python/.libs/_core.so", target)


def licences_of(library: str) -> list[Path]:
    for prefix in sys.base_prefix, "/usr":
        for pattern in LICENCES[library]:
            if found := sorted(Path(prefix, "share").glob(pattern)):
                return found
    print(f"restride: found no text for {library}; do not pass this wheel on", file=sys.stderr)
    return []


class BuildWheel(bdist_wheel):
    dist_dir: str | None

    def egg2dist(self, egginfo_path: str, distinfo_path: str) -> None:
        super().egg2dist(egginfo_path, distinfo_path)
        if sys.platform != "linux":
            return
        for library in LICENCES:
            folder = Path(distinfo_path, "licenses", library)
            folder.mkdir(parents=True)
            for text in licences_of(library):
                shutil.copy(text, folder)
        shutil.copy(TOP / "python/NOTICE", Path(distinfo_path, "licenses"))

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
            run(*MAKE, "distdir", "distdir=release", cwd=tree)
            shutil.copytree(tree / "release", base_dir, dirs_exist_ok=True)
        super().make_release_tree(base_dir, [name for name in files if ".egg-info" in name])


# An index of packages could not follow a link to another page of the manual.
description = re.sub(
    r"\[([^][]+)\]\((?!https?:)[^()\s]+\)", r"\1", (TOP / "docs/python.md").read_text()
)
header = (TOP / "include/restride/restride.h").read_text()
setup(
    version=re.findall('#define RESTRIDE_VERSION "(.*)"', header)[0],
    long_description=description,
    long_description_content_type="text/markdown",
    ext_modules=[Extension("restride._core", sources=[], py_limited_api=not IS_FREE_THREADED)],
    cmdclass={"build_ext": BuildExtension, "bdist_wheel": BuildWheel, "sdist": BuildSources},
    options={"bdist_wheel": {"py_limited_api": False if IS_FREE_THREADED else "cp311"}},
)
