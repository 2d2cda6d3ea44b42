"""Lines from debug data, disassembly and perf.data."""
import gzip
import platform
import re
import shutil
import subprocess
import unittest

from cli.programs import LOOP, SPIN, build, frame, record
from support.case import Case

EXPECTED = {("spin", "spin.c", 4): (30, 30), ("mix", "mix.h", 2): (10, 10), ("host", "spin.c", 8): (0, 10),
            ("main", "spin.c", 11): (0, 30), ("main", "spin.c", 12): (0, 10)}


@unittest.skipUnless(platform.machine() == "x86_64", "the program is for x86-64")
class NativeTest(Case):
    def lines(self, capture):
        return {(row["name"], (row["file"] or "").split("/")[-1], row["line"]): (row["self"], row["total"]) for row in self.ask("lines", capture)["rows"]}

    def assert_no_lines(self, capture, reason):
        self.assertEqual({line for _, _, line in self.lines(capture)}, {None})
        self.assertRegex(self.run_program("lines", capture).stderr.decode(), reason)

    def test_offsets_become_lines_and_return_addresses_calls(self):
        for flags in ((), ("-no-pie",), ("-gdwarf-4",), ("-gz",), ("-gsplit-dwarf",)):
            capture = self.write(record(build(self.folder, *flags)))
            self.assertEqual(self.lines(capture), EXPECTED, flags)
        self.assertEqual(self.ask("lines", capture)["rows"][0]["source"], LOOP)
        self.assertEqual([row["line"] for row in self.ask("callers", capture, "host")["rows"]], [8, 12])

    def test_an_address_is_a_call_only_where_it_is_not_the_leaf(self):
        program = build(self.folder)
        after = frame(program, "host", "bswap", after=True)
        capture = self.write(f"a 1 1.0: 1 cycles:\n{after}\na 1 1.0: 1 cycles:\n\tffffffff81000000 irq+0x1 ([kernel.kallsyms])\n{after}\n")
        self.assertEqual(self.lines(capture), {("host", "spin.c", 8): (1, 2), ("irq", "", None): (1, 1)})

    def test_inlined_frames_of_the_capture_get_a_line_each(self):
        host = frame(build(self.folder), "host", "bswap")
        inlined = re.sub(r"host(\S+) .*", r"mix\1 (inlined)", host)
        capture = self.write(f"a 1 1.0: 1 cycles:\n{inlined}{host}\n")
        self.assertEqual(self.lines(capture), {("mix", "mix.h", 2): (1, 1), ("host", "spin.c", 8): (0, 1)})
        self.assertEqual([row["instruction"].split()[0] for row in self.ask("disassemble", capture, "mix")["rows"] if row["self"]], ["bswapq"])

    def test_a_separate_debug_file(self):
        for build_id in "sha1", "none":
            capture = self.write(record(build(self.folder, f"-Wl,--build-id={build_id}")))
            subprocess.run("objcopy --only-keep-debug spin spin.dbg && strip spin", shell=True, cwd=self.folder, check=True)
            self.assertEqual({line for _, _, line in self.lines(capture)}, {None})
            subprocess.run(["objcopy", "--add-gnu-debuglink=spin.dbg", "spin"], cwd=self.folder, check=True)
            self.assertEqual(self.lines(capture), EXPECTED)

    def test_a_project_that_was_moved(self):
        self.write(record(build(self.folder / "old")), "old/out/capture")
        (self.folder / "old").rename(self.folder / "new")
        self.write("int other;\n", "new/out/spin.c")
        row = self.ask("lines", self.folder / "new/out/capture")["rows"][0]
        self.assertEqual((row["file"], row["line"], row["source"]), (str(self.folder / "new/src/spin.c"), 4, LOOP))

    def test_no_line_is_guessed(self):
        program = build(self.folder)
        capture = self.write(record(program))
        build(self.folder, source="int pad(int x) { return x * x * x * x + 99; }\n" + SPIN)
        self.assert_no_lines(capture, "another build.*srcline")
        inside_an_instruction = re.sub(r"([0-9a-f]+) spin\+(\S+)", lambda found: f"{int(found[1], 16) + 2:x} spin+{int(found[2], 16) + 2:#x}", record(build(self.folder)))
        self.assert_no_lines(self.write(inside_an_instruction), "another build")
        capture = self.write(record(build(self.folder, "-g0")))
        self.assert_no_lines(capture, "no debug data")
        program.unlink()
        self.assert_no_lines(capture, "not on this machine.*srcline")
        self.assertEqual([(row["self"], row["instruction"]) for row in self.ask("disassemble", capture, "spin")["rows"]], [(30, None)])

    def test_disassembly_has_blocks_targets_and_callees(self):
        capture = self.write(record(build(self.folder)))
        rows = self.ask("disassemble", capture, "spin")["rows"]
        (hot,) = [row for row in rows if row["self"]]
        self.assertEqual((hot["self"], hot["line"], hot["starts_block"], hot["instruction"].split()[0]), (30, 4, True, "imulq"))
        self.assertIn(f"jne     +{hot['offset']:#x}", [row["instruction"] for row in rows])
        calls = {row["instruction"].split()[1]: row["total"] for row in self.ask("disassemble", capture, "main")["rows"] if row["instruction"].startswith("call")}
        self.assertEqual(calls, {"strtol@plt": 0, "spin": 30, "host": 10})

    def test_aarch64(self):
        self.write('__asm__(".globl f; .type f, @function; f: .long 0xf1000400, 0x54ffffe1, 0x97fffffe, 0xd65f03c0; .size f, 16");\nint main(void) {}\n', "arm.c")
        subprocess.run(["gcc", "-o", "arm", "arm.c"], cwd=self.folder, check=True)
        program = self.folder / "arm"
        capture = self.write("a 1 1.0: 1 cycles:\n" + frame(program, "f", ".") + "\n")
        image = program.read_bytes()
        program.write_bytes(image[:18] + (183).to_bytes(2, "little") + image[20:])
        self.assertEqual([(" ".join(row["instruction"].split()), row["self"], row["starts_block"]) for row in self.ask("disassemble", capture, "f")["rows"]],
                         [("subs x0, x0, #1", 1, True), ("b.ne +0x0", 0, False), ("bl f", 0, True), ("ret", 0, False)])

    def record_with_perf(self, *options, flags=()):
        build(self.folder, *flags)
        if not shutil.which("perf"):
            self.skipTest("missing tool: perf")
        if subprocess.run(["perf", "record", "-q", "-N", "-o", "perf.data", *options, "./spin", "200000000"], cwd=self.folder).returncode:
            self.skipTest("perf cannot record here")
        return self.folder / "perf.data"

    def perf(self, *arguments):
        return subprocess.run(["perf", *arguments, "-i", "perf.data"], cwd=self.folder, capture_output=True, text=True, check=True).stdout

    def test_a_real_recording_as_data_and_as_text(self):
        data = self.record_with_perf("-g")
        annotated = {int(address, 16): int(count) for count, address in re.findall(r"^ +([1-9]\d*) +: +([0-9a-f]+):", self.perf("annotate", "--stdio", "-n", "-s", "spin"), re.MULTILINE)}
        self.assertTrue(annotated)
        for capture in (data, self.write(self.perf("script"), "text"), self.write(gzip.compress(data.read_bytes()), "-i $(x) packed")):
            self.assertEqual(self.ask("lines", capture)["rows"][0]["source"], LOOP)
            self.assertEqual({row["address"]: row["self_samples"] for row in self.ask("disassemble", capture, "spin")["rows"] if row["self"]}, annotated)

    def test_perf_data_knows_its_build(self):
        data = self.record_with_perf("-c", "1000000", "-e", "cpu-clock", flags=["-Wl,--build-id"])
        (metric,) = self.ask("info", data)["metrics"]
        self.assertEqual(metric["total"], metric["samples"] * 1000000)
        for build_id in "sha1", "none":
            build(self.folder, f"-Wl,--build-id={build_id}", source="\n" + SPIN)
            self.assertIsNone(self.ask("lines", data)["rows"][0]["line"])
