"""Suspends the program's exports at a defined point, so that tests of a running export do not depend on timing."""
import os
import pathlib
import subprocess

SOURCE = r"""
#define _GNU_SOURCE
#include <dlfcn.h>
#include <string.h>
#include <unistd.h>

int g_mkstemp_full (char *template, int flags, int mode)
{
  int (*next) (char *, int, int) = dlsym (RTLD_NEXT, "g_mkstemp_full");
  int fd = next (template, flags, mode);

  while (strstr (template, "/.emberline-") && access (GATE_PATH, F_OK) != 0)
    usleep (5000);
  return fd;
}
"""


class SaveGate:
    """A program that runs with `environment` blocks after it has created an export's temporary file, until release() is called."""

    def __init__(self, directory: pathlib.Path) -> None:
        self.gate_path = directory / "gate"
        library_path = directory / "save-gate.so"
        subprocess.run(["cc", "-shared", "-fPIC", f'-DGATE_PATH="{self.gate_path}"', "-o", library_path, "-xc", "-"], input=SOURCE, text=True, check=True)
        self.environment = {"LD_PRELOAD": str(library_path), "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"}

    def release(self) -> None:
        self.gate_path.touch()
