"""Builds the engine, cmd/libkenyon, into the package. The rest is in pyproject.toml."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.bdist_wheel import bdist_wheel
from setuptools.command.build_ext import build_ext

REPOSITORY = Path(__file__).resolve().parent.parent
SUFFIX = {"win32": ".dll", "darwin": ".dylib"}.get(sys.platform, ".so")


def go(*arguments: str) -> str:
    """Runs a Go command on the engine's package, and returns what it printed."""
    command, env = ["go", *arguments, "./cmd/libkenyon"], os.environ | {"CGO_ENABLED": "1"}
    return subprocess.check_output(command, cwd=REPOSITORY, env=env, encoding="utf-8")


def copy_licences(folder: Path) -> None:
    """Copies Kenyon's licence, and those of everything linked into the engine."""
    modules = go("list", "-deps", "-f", "{{if .Standard}}go {{.Root}}{{else}}{{.Module.Path}} {{.Module.Dir}}{{end}}")
    for module, source in {tuple(line.split(" ", 1)) for line in modules.splitlines()}:
        (folder / module).mkdir(parents=True, exist_ok=True)
        for licence in Path(source).glob("LICENSE*"):
            shutil.copyfile(licence, folder / module / licence.name)


class BuildWithGo(build_ext):
    def get_ext_filename(self, fullname: str) -> str:
        return os.path.join(*fullname.split(".")) + SUFFIX

    def build_extension(self, ext: Extension) -> None:
        if not (REPOSITORY / "go.mod").exists():
            sys.exit("kenyon builds from a clone of its whole repository: run `pip install ./python` there")
        if not shutil.which("go"):
            sys.exit("building kenyon needs Go on the PATH, and a C compiler; a built wheel needs neither")
        library = Path(self.get_ext_fullpath(ext.name)).resolve()
        go("build", "-buildmode=c-shared", "-trimpath", "-ldflags=-s -w", "-o", str(library))
        library.with_suffix(".h").unlink()  # cgo's own, and not kenyon.h
        copy_licences(library.parent / "licences")


class WheelForAnyPython(bdist_wheel):
    """The library is loaded with ctypes, so only the platform matters."""

    def get_tag(self) -> tuple[str, str, str]:
        return "py3", "none", super().get_tag()[2]


setup(
    ext_modules=[Extension("kenyon.libkenyon", sources=[])],
    cmdclass={"build_ext": BuildWithGo, "bdist_wheel": WheelForAnyPython},
)
