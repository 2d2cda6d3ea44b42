"""The base of the tests that run the program."""
import json
import os
import pathlib
import resource
import subprocess
import tempfile
import unittest

ROOT = pathlib.Path(__file__).resolve().parents[2]
PROGRAM = os.environ.get("EMBERLINE", str(ROOT / "build/app/emberline"))
SAMPLE = ROOT / "tests/samples/bookshop.jfr"


SANITIZED = b"__asan_init" in pathlib.Path(PROGRAM).read_bytes()


class Case(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = pathlib.Path(scratch.name)

    def write(self, contents, name="capture"):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return path

    def run_program(self, *arguments, stdin=b"", **environment):
        return subprocess.run([PROGRAM, *map(str, arguments)], input=stdin, capture_output=True, timeout=60, cwd=self.folder,
                              env={**os.environ, "LC_ALL": "C.UTF-8", **environment})

    def run_capped(self, *arguments, mebibytes=1024, stdin=b""):
        """Under a cap on memory and on CPU time. AddressSanitizer needs terabytes of addresses, so there it is only time."""
        def cap():
            resource.setrlimit(resource.RLIMIT_CPU, (60, 60) if SANITIZED else (15, 15))
            if not SANITIZED:
                resource.setrlimit(resource.RLIMIT_AS, (mebibytes << 20, mebibytes << 20))
        return subprocess.run([PROGRAM, *map(str, arguments)], input=stdin, capture_output=True, timeout=300, cwd=self.folder, preexec_fn=cap,
                              env={**os.environ, "LC_ALL": "C.UTF-8", "EMBERLINE_THREADS": "2"})

    def ask(self, command, capture, *options, **more):
        path = capture if isinstance(capture, pathlib.Path) else self.write(capture)
        done = self.run_program(command, path, *options, "--format=json", *(["--limit=0"] * (command != "info")), **more)
        self.assertEqual(done.returncode, 0, done.stderr)
        return json.loads(done.stdout)

    def selves(self, capture, *options):
        return {row["name"]: row["self"] for row in self.ask("top", capture, *options)["rows"] if row["self"]}

    def stacks(self, capture, *options):
        """The self cost of each stack, as {"root;leaf": weight}."""
        path, found = [], {}
        for row in self.ask("tree", capture, *options)["rows"]:
            path[row["depth"]:] = [row["name"]]
            if row["self"]:
                found[";".join(path)] = found.get(";".join(path), 0) + row["self"]
        return found

    def groups(self, capture, by, *options):
        return {";".join(row["path"]): row["total"] for row in self.ask("breakdown", capture, "--by", by, *options)["rows"]}

    def totals(self, capture):
        return {metric["id"]: metric["total"] for metric in self.ask("info", capture)["metrics"]}

    def notices(self, capture):
        """The messages by kind, without the one that every small fixture raises."""
        return {notice["kind"]: notice["message"] for notice in self.ask("info", capture)["notices"] if notice["kind"] != "few-samples"}

    def refusal(self, capture):
        done = self.run_program("info", capture if isinstance(capture, pathlib.Path) else self.write(capture))
        self.assertEqual(done.returncode, 1)
        return done.stderr.decode()
