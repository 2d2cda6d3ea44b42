"""What is installed beside the program, each part checked by its own validator."""
import os
import pathlib
import re
import shutil
import subprocess

from support.case import PROGRAM, SAMPLE, Case

BUILD = pathlib.Path(PROGRAM).parents[1]
ID = "org.emberline.Emberline"
PERF_TEXT = "app 7 1.0: 1 cycles:\n\t1 main (/bin/app)\n\n"


class InstalledTest(Case):
    def setUp(self):
        super().setUp()
        self.run_tool("meson", "install", "-C", BUILD, "--no-rebuild", "--destdir", self.folder / "root")
        self.program = next((self.folder / "root").rglob("bin/emberline"))
        self.share = self.program.parents[1] / "share"

    def run_tool(self, *command, **environment):
        if not shutil.which(command[0]):
            self.skipTest(f"missing tool: {command[0]}")
        done = subprocess.run(command, capture_output=True, text=True, cwd=self.folder, env={**os.environ, "LC_ALL": "C.UTF-8", **environment})
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done.stdout + done.stderr

    def need_window(self):
        if not (self.share / "applications").exists():
            self.skipTest("built without the window")

    def test_schema(self):
        self.run_tool("glib-compile-schemas", "--strict", self.share / "glib-2.0/schemas")
        self.assertEqual(self.run_tool("gsettings", "--schemadir", self.share / "glib-2.0/schemas", "get", ID, "source-roots", GSETTINGS_BACKEND="memory"), "@aay []\n")

    def test_the_manual_has_every_command(self):
        manual = self.share / "man/man1/emberline.1"
        self.run_tool("mandoc", "-Tlint", "-Wwarning", manual)
        self.assertEqual(set(re.findall(r"^\.It Cm (\w+)", manual.read_text(), re.MULTILINE)), set(re.findall(r"^  ([a-z]+)  ", self.run_tool(self.program, "--help"), re.MULTILINE)))

    def test_completion(self):
        script = self.share / "bash-completion/completions/emberline"
        self.run_tool("shellcheck", script)
        self.write(SAMPLE.read_bytes(), "app.jfr")

        def complete(line):
            return self.run_tool("bash", "-c", f'. /usr/share/bash-completion/bash_completion; . "{script}"; COMP_LINE="$1"; COMP_POINT=${{#1}}; COMP_WORDS=($1); '
                                 'COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _emberline 2>/dev/null; echo "${COMPREPLY[@]}"', "-", f"{self.program} {line}").split()
        self.assertEqual([complete(line) for line in ("call", "diff --fail", "top app.jfr -m mon", "top ap", "breakdown --by thread,mo")],
                         [["callers", "callees"], ["--fail-above"], ["monitor"], ["app.jfr"], ["thread,module"]])

    def test_desktop_entry_and_appstream_data(self):
        self.need_window()
        self.assertEqual(self.run_tool("desktop-file-validate", self.share / f"applications/{ID}.desktop"), "")
        self.run_tool("appstreamcli", "validate", "--no-net", self.share / f"metainfo/{ID}.metainfo.xml")
        self.run_tool("xmllint", "--noout", self.share / f"icons/hicolor/scalable/apps/{ID}.svg", self.share / f"icons/hicolor/symbolic/apps/{ID}-symbolic.svg")

    def test_a_double_click_opens_captures_and_nothing_else(self):
        self.need_window()
        environment = {"XDG_DATA_HOME": str(self.share), "XDG_CONFIG_HOME": str(self.folder), "GIO_USE_VFS": "local", "PATH": f"{self.folder}:{os.environ['PATH']}"}
        self.assertEqual(self.run_tool("update-mime-database", self.share / "mime", **environment), "")
        self.run_tool("update-desktop-database", self.share / "applications")
        self.write('#!/bin/sh\necho "opened $1"\n', "emberline").chmod(0o700)

        def opened(name, contents):
            return subprocess.run(["gio", "open", self.write(contents, "files/" + name)], capture_output=True, env={**os.environ, **environment}).stdout.startswith(b"opened")

        def claimed(name, contents):
            kind = self.run_tool("gio", "info", "-a", "standard::content-type", self.write(contents, "files/" + name), **environment).split()[-1]
            return ID in self.run_tool("gio", "mime", kind, **environment)
        captures = {"a b.jfr": SAMPLE.read_bytes(), "recording": SAMPLE.read_bytes(), "perf.data": b"PERFILE2" + bytes(99), "samples": b"PERFILE2" + bytes(99), "java.hprof.txt": "JAVA PROFILE 1.0.1, created\n",
                    "threads": "2027-01-02 10:00:00\nFull thread dump OpenJDK\n", "a.hpl": bytes(9), "cpu.pprof": bytes(9), "cpu.pprof.gz": b"\x1f\x8b\x08" + bytes(9), "a.opm": '<?xml version="1.0"?>\n<profile/>',
                    **dict.fromkeys(["a.perf", "traces.txt", "a.jprof", "log-rt.1_12", "log-gen_12", "a.folded", "tprof_e.out", "a.tdump"], PERF_TEXT)}
        self.assertEqual([name for name, contents in captures.items() if not opened(name, contents)], [])
        others = {"notes.txt": "main;a 1\n", "README": "Call perf record.\n", "pom.xml": '<?xml version="1.0"?>\n<profile/>', "server.log": "started\n", "a.gz": b"\x1f\x8b\x08" + bytes(9), "a.out": "text\n",
                  "haskell.prof": "Time and Allocation Profiling Report\n", "model.pb.gz": b"\x1f\x8b\x08" + bytes(9)}
        self.assertEqual([name for name, contents in others.items() if claimed(name, contents)], [])
