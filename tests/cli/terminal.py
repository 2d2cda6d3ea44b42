"""What a person at a terminal sees."""
import contextlib
import fcntl
import os
import pty
import struct
import subprocess
import termios

from support.case import PROGRAM, SAMPLE, Case


class TerminalTest(Case):
    def start(self, *arguments):
        self.screen, program_side = pty.openpty()
        self.addCleanup(os.close, self.screen)
        fcntl.ioctl(program_side, termios.TIOCSWINSZ, struct.pack("4H", 24, 70, 0, 0))
        process = subprocess.Popen([PROGRAM, *map(str, arguments)], stdin=subprocess.PIPE, stdout=program_side, stderr=program_side, env={**os.environ, "LC_ALL": "C.UTF-8", "TERM": "xterm"})
        os.close(program_side)
        self.addCleanup(process.communicate)
        return process

    def read(self, until=None):
        text = b""
        with contextlib.suppress(OSError):
            while until is None or until not in text:
                text += os.read(self.screen, 4096)
        return text.decode()

    def test_tables_fit_and_only_a_terminal_gets_bold(self):
        self.start("top", self.write("main;" + "long" * 40 + " 5\n"))
        shown = self.read()
        self.assertIn("\033[1m", shown)
        self.assertEqual(max(len(line) for line in shown.splitlines() if "long" in line), 70)
        self.assertNotIn(b"\033", self.run_program("top", "capture").stdout)

    def test_one_long_name_does_not_pad_the_other_rows_of_a_pipe(self):
        lines = self.run_program("top", self.write("long" * 200 + "`first 5\nlib`short 3\nlib`" + "wide" * 200 + " 2\n")).stdout.decode().splitlines()
        self.assertLess(max(len(line) for line in lines if "short" in line), 60)
        self.assertEqual((sum("long" * 200 in line for line in lines), sum("wide" * 200 in line for line in lines)), (1, 1))

    def test_a_slow_load_shows_progress_and_wipes_it(self):
        process = self.start("top", "-")
        self.assertIn("Reading…", self.read(until="…".encode()))
        process.stdin.write(b"main;work 5\n")
        process.stdin.close()
        process.stdin = None
        self.assertIn("\r\033[KSamples: 5 samples", self.read())

    def test_slips_get_suggestions(self):
        for arguments, wanted in ((("top", SAMPLE, "-m", "monitr"), "Did you mean “monitor”?"), (("callers", SAMPLE, "distnace"), "Bookshop$Search.distance"), (("tpo", SAMPLE), "Did you mean “top”?")):
            done = self.run_program(*arguments)
            self.assertEqual(done.returncode, 2)
            self.assertIn(wanted, done.stderr.decode())
