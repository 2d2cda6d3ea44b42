"""Binaries without a build id, separate and compressed debug data, recent instruction sets, and repeatable results."""
import os
import pathlib
import platform
import re
import shutil
import subprocess
import unittest

from cli.programs import SPIN, build, frame, record
from support.case import Case
from support.perf_data import encode_perf_data

NO_BUILD_ID = "-Wl,--build-id=none"
STATIC_BASE_ADDRESS = 0x400000
FIRST_FUNCTION = "__attribute__((noipa)) long first(long x) { return x * x + 3; }\n"
SECOND_FUNCTION = "__attribute__((noipa)) long second(long x) { return x * x + 5; }\n"
MAIN_FUNCTION = "int main(int argc, char **argv) { return second(first(argc)) == 3; }\n"
ORIGINAL_SOURCE = FIRST_FUNCTION + SECOND_FUNCTION + MAIN_FUNCTION
SWAPPED_SOURCE = SECOND_FUNCTION + FIRST_FUNCTION + MAIN_FUNCTION


def get_file_offset(frame_line: str) -> int:
    """The test programs are position-independent, and their addresses equal their file offsets."""
    return int(frame_line.split()[0], 16) & 0xffffff


def shift_modification_time(path: pathlib.Path, seconds: int) -> None:
    os.utime(path, (path.stat().st_mtime + seconds,) * 2)


@unittest.skipUnless(platform.machine() == "x86_64", "the programs are for x86-64")
class BinaryCase(Case):
    def get_hot_line(self, capture: pathlib.Path) -> tuple[str, int | None]:
        row = self.ask("lines", capture)["rows"][0]
        return row["name"], row["line"]

    def get_error_output(self, capture: pathlib.Path) -> str:
        return self.run_program("lines", capture).stderr.decode()

    def run_objcopy(self, *arguments: str) -> None:
        subprocess.run(["objcopy", *arguments], cwd=self.folder, check=True)

    def write_captures(self, has_callers: bool = True) -> tuple[pathlib.Path, pathlib.Path]:
        """Builds ORIGINAL_SOURCE. Returns a perf.data and a text capture, each with 10 samples in first()."""
        program = build(self.folder, NO_BUILD_ID, source=ORIGINAL_SOURCE)
        chain = [frame(program, "first", "ret")] + [frame(program, "main", "call.*<first>", after=True)] * has_callers
        shift_modification_time(program, -200)
        captures = (self.write(encode_perf_data(program, [list(map(get_file_offset, chain))] * 10), "perf.data"),
                    self.write(f"spin 7 1.0: 1 cpu-clock:\n{''.join(chain)}\n" * 10, "perf.txt"))
        for capture in captures:
            shift_modification_time(capture, -100)
        return captures


class ReplacedBinaries(BinaryCase):
    def test_unchanged_binary_has_no_notice(self) -> None:
        for capture in self.write_captures():
            self.assertEqual((self.get_hot_line(capture), self.notices(capture)), (("first", 1), {}))

    def test_identical_copy_is_used(self) -> None:
        captures = self.write_captures()
        shutil.copy(self.folder / "spin", self.folder / "copy")
        (self.folder / "copy").replace(self.folder / "spin")
        for capture in captures:
            self.assertEqual(self.get_hot_line(capture), ("first", 1))

    def test_rebuild_is_detected_by_the_call_target(self) -> None:
        data, _ = self.write_captures()
        build(self.folder, NO_BUILD_ID, source=SWAPPED_SOURCE)
        self.assertEqual(self.selves(data), {"[unknown]": 10})
        self.assertIn("was rebuilt", self.notices(data)["changed-binary"])

    def test_rebuild_is_detected_by_the_inode_if_the_capture_is_newer(self) -> None:
        data, _ = self.write_captures()
        (self.folder / "spin").rename(self.folder / "original")
        build(self.folder, NO_BUILD_ID, source=SWAPPED_SOURCE)
        shift_modification_time(data, 1000)
        self.assertEqual(self.selves(data), {"[unknown]": 10})

    def test_rebuild_is_detected_by_the_return_address(self) -> None:
        data, text = self.write_captures()
        build(self.folder, NO_BUILD_ID, source=ORIGINAL_SOURCE.replace("return second", '__asm__ volatile(".fill 32, 1, 0x90"); return second'))
        self.assertEqual((self.get_hot_line(data), self.get_hot_line(text)), (("[unknown]", None), ("first", None)))
        self.assertIn("another build", self.get_error_output(text))

    def test_rebuild_that_fits_the_samples_has_a_notice(self) -> None:
        captures = self.write_captures(has_callers=False)
        build(self.folder, NO_BUILD_ID, source=ORIGINAL_SOURCE.replace("+ 3", "+ 4"))
        for capture in captures:
            self.assertIn("modified or replaced after the recording", self.notices(capture)["changed-binary"])


class DebugData(BinaryCase):
    def test_debug_link_is_verified_by_its_crc(self) -> None:
        capture = self.write(record(build(self.folder, NO_BUILD_ID)))
        self.run_objcopy("--only-keep-debug", "spin", "spin.debug")
        self.run_objcopy("--strip-debug", "spin")
        self.assertIn("neither a build id nor a debug link", self.get_error_output(capture))
        self.run_objcopy("--add-gnu-debuglink=spin.debug", "spin")
        self.assertEqual(self.get_hot_line(capture), ("spin", 4))

        self.run_objcopy("--only-keep-debug", str(build(self.folder / "other", NO_BUILD_ID, source="\n" + SPIN)), "spin.debug")
        self.assertEqual(self.get_hot_line(capture), ("spin", None))
        self.assertIn("spin.debug is of another build", self.get_error_output(capture))
        (self.folder / "spin.debug").unlink()
        self.assertIn("separate file spin.debug, which is missing", self.get_error_output(capture))

    def test_static_binary_with_debug_link_has_the_right_names(self) -> None:
        """perf 6.1 gives each address the name of the function one page after it."""
        for flags, strip_option in ((), "--strip-debug"), ((NO_BUILD_ID,), "--strip-all"):
            with self.subTest(strip_option):
                program = build(self.folder, "-static", *flags, source=ORIGINAL_SOURCE)
                chain = [frame(program, "first", "ret"), frame(program, "main", "call.*<first>", after=True)]
                self.run_objcopy("--only-keep-debug", "spin", "spin.debug")
                self.run_objcopy(strip_option, "--add-gnu-debuglink=spin.debug", "spin")
                data = self.write(encode_perf_data(program, [[get_file_offset(line) - STATIC_BASE_ADDRESS for line in chain]] * 10), "perf.data")
                script = subprocess.check_output(["perf", "script", "--no-inline", "--input", data], text=True)
                right_script = f"spin 7 1.0: 1 cpu-clock:\n{''.join(chain)}\n" * 10
                for capture in data, self.write(script, "perf.txt"), self.write(right_script, "right.txt"):
                    self.assertEqual([(row["name"], row["self"]) for row in self.ask("top", capture)["rows"]], [("first", 10), ("main", 0)])
                    self.assertEqual(self.get_hot_line(capture), ("first", 1))

    def test_compressed_sections(self) -> None:
        for compression, magic in ("zstd", b"\x28\xb5\x2f\xfd"), ("zlib", b"\x01\0\0\0\0\0\0\0\x78\x9c"):
            with self.subTest(compression):
                program = build(self.folder)
                capture = self.write(record(program))
                self.run_objcopy(f"--compress-debug-sections={compression}", "spin")
                self.assertEqual(self.get_hot_line(capture), ("spin", 4))
                program.write_bytes(program.read_bytes().replace(magic, magic[:-1] + b"\0"))
                self.assertIn("cannot be decompressed", self.get_error_output(capture))

    def test_unusable_binary_is_not_reported_as_missing(self) -> None:
        capture = self.write(record(build(self.folder)))
        self.run_objcopy("--strip-all", "spin")
        self.assertIn("none of the sampled symbols", self.get_error_output(capture))
        self.write("#!/bin/sh\n", "spin")
        self.assertIn("not a readable ELF file", self.get_error_output(capture))


class Disassembly(BinaryCase):
    def assemble_function(self, instructions: list[str]) -> pathlib.Path:
        body = "\\n".join(instructions)
        return build(self.folder, source=f'__asm__(".text; .globl f; .type f, @function; f: {body}; .size f, .-f");\nint main(void) {{}}\n')

    def list_instructions(self, *frame_lines: str) -> list[tuple[int, str, int]]:
        capture = self.write("".join(f"spin 7 1.0: 1 cycles:\n{line}\n" for line in frame_lines))
        return [(row["offset"], " ".join(row["instruction"].split()), row["self"]) for row in self.ask("disassemble", capture, "f")["rows"]]

    def test_recent_extensions_are_decoded(self) -> None:
        instructions = ["vpdpbusd 0x80(%rsi), %zmm1, %zmm0", "vpopcntq %zmm0, %zmm2", "vmovdqu8 (%rdi), %zmm1 {%k1} {z}", "kmovq %k1, %rax",
                        "vaddph %zmm3, %zmm2, %zmm1", "tdpbssd %tmm2, %tmm1, %tmm0", "rdpid %rax", "movzbl (%rdi), %eax", "retq"]
        rows = self.list_instructions(frame(self.assemble_function(instructions), "f", "kmovq"))
        self.assertEqual([(text, cost) for _, text, cost in rows], [(text, int("kmovq" in text)) for text in instructions])

    def test_decoding_resumes_only_at_a_known_boundary(self) -> None:
        undefined = ".byte 0x0f, 0x04, 0x90, 0x90"
        start = frame(self.assemble_function(["je 1f", undefined, "1: cltq", undefined, "cltd", undefined, "ret"]), "f", "je")
        sample = re.sub(r"(\w+) f\+0x0", lambda match: f"{int(match[1], 16) + 12:x} f+0xc", start)
        self.assertEqual(self.list_instructions(sample), [(0, "je +0x6", 0), (2, "(not decoded: 4-byte range)", 0), (6, "cltq", 0),
                                                          (8, "(not decoded: 4-byte range)", 0), (12, "cltd", 1), (13, "(not decoded: 5-byte range)", 0)])


class Repeatability(BinaryCase):
    def test_template_functions_have_lines_in_every_run(self) -> None:
        """Template parameters, packs and dependent names are the nodes on which the demangler's parse tree is unreliable."""
        function_count = 120
        source = ("template <int N> struct Tag { static constexpr int value = N; };\n"
                  "template <int N, class T, class... Rest> [[gnu::noipa]] T scale(T x, Tag<Tag<N>::value> *, Rest...) { return x * x + N; }\n"
                  "int main() {" + "".join(f"scale<{index}>(1L, nullptr{', 2u' * (index % 7)});" for index in range(function_count)) + "}\n")
        program = build(self.folder, "-xc++", source=source)
        symbols = re.findall(r"(\w+) \w (_Z5scale\w+)", subprocess.check_output(["nm", program], text=True))
        names = subprocess.check_output(["c++filt", "--no-params", *(symbol for _, symbol in symbols)], text=True).splitlines()
        samples = "".join(f"spin 7 1.0: 1 cycles:\n\t{address} {name}+0x0 ({program})\n\n" for (address, _), name in zip(symbols, names, strict=True))
        capture = self.write(samples * 300)
        reports = [self.ask("lines", capture, EMBERLINE_THREADS=str(thread_count), MALLOC_PERTURB_="0") for thread_count in (1, 2, 3, 8) * 2]
        self.assertEqual([row["line"] for row in reports[0]["rows"]], [2] * function_count)
        self.assertEqual(reports, reports[:1] * len(reports))
