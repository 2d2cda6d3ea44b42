"""The search for binaries, the choice of symbols, and inlined frames."""
import lzma
import pathlib
import platform
import re
import shutil
import subprocess
import unittest

from cli.programs import SPIN, build, record
from cli.recordings import LOAD_ADDRESS, encode_samples, find_instruction, read_build_id, read_symbol_addresses
from support.case import Case
from support.reports import message, pprof_sample

RECORDED_PATH = "/srv/missing/bin/spin"
EXPECTED_STACKS = {"main;host;mix": 1}
ALIASES = r'''__asm__(".text\n"
  ".weak weak_name; .type weak_name, @function; .type local_name, @function; weak_name: local_name: nop; .size weak_name, 1; .size local_name, 1\n"
  ".globl __internal, api, longer_api; .type __internal, @function; .type api, @function; .type longer_api, @function; .type longest_local_name, @function\n"
  "__internal: api: longer_api: longest_local_name: nop; inner_label: nop\n"
  ".size __internal, 2; .size api, 2; .size longer_api, 2; .size longest_local_name, 2\n"
  "nop; untyped: nop; nop; \"$x\": nop\n");
int main(void) {}
'''
CPP_SOURCE = """#include <numeric>
#include <vector>
namespace shop {
namespace {
[[gnu::always_inline]] inline long swap_bytes(long x) { __asm__ volatile("bswap %0" : "+r"(x)); return x; }
}
[[gnu::always_inline]] static inline long rotate(long x) { __asm__ volatile("rol $3, %0" : "+r"(x)); return x; }
long (*volatile rotate_pointer)(long) = rotate;
[[gnu::noipa]] long sum(const std::vector<long> &prices) {
  return std::accumulate(prices.begin(), prices.end(), 1L, std::multiplies<long>());
}
[[gnu::noipa]] long hash(long x) { return rotate(swap_bytes(x)); }
}
int main(int argc, char **) { return shop::hash(argc); }
"""


@unittest.skipUnless(platform.machine() == "x86_64", "the programs are for x86-64")
class SymbolCase(Case):
    def build_program(self, *flags: str, source: str = SPIN) -> pathlib.Path:
        return build(self.folder / "build", "-Wl,--build-id", *flags, source=source)

    def write_capture(self, program: pathlib.Path, recorded_path: str | None = RECORDED_PATH) -> pathlib.Path:
        """The capture has one sample in mix(). It is too deep for the search to reach the program."""
        chain = [find_instruction(program, "host", "bswap"), find_instruction(program, "main", "call.*<host>", True)]
        return self.write(encode_samples(program, [chain], recorded_path), "a/b/c/d/perf.data")

    def copy_file(self, source: pathlib.Path, name: str) -> pathlib.Path:
        return self.write(source.read_bytes(), name)


class BinarySearch(SymbolCase):
    def test_missing_binary_has_a_notice(self) -> None:
        capture = self.write_capture(self.build_program())
        self.assertEqual(self.stacks(capture), {"[unknown];[unknown]": 1})
        self.assertIn(RECORDED_PATH, self.notices(capture)["missing-binary"])

    def test_binary_is_found_beside_the_capture(self) -> None:
        program = self.build_program()
        capture = self.write_capture(program, RECORDED_PATH + " (deleted)")
        for name in "a/b/c/d/spin", "a/b/c/d/missing/bin/spin", "a/b/bin/spin":
            copy = self.copy_file(program, name)
            self.assertEqual((self.stacks(capture), self.notices(capture)), (EXPECTED_STACKS, {}), name)
            copy.unlink()

    def test_binary_and_debug_file_are_found_under_symfs(self) -> None:
        program = self.build_program()
        capture, build_id = self.write_capture(program), read_build_id(program)
        subprocess.run(["strip", self.copy_file(program, "root" + RECORDED_PATH)], check=True)
        self.assertEqual(self.selves(capture, "--symfs", "root"), {"[unknown]": 1})
        debug_file = self.copy_file(program, f"root/usr/lib/debug/.build-id/{build_id[:2]}/{build_id[2:]}.debug")
        subprocess.run(["objcopy", "--only-keep-debug", debug_file], check=True)
        self.assertEqual(self.stacks(capture, "--symfs", "root"), EXPECTED_STACKS)

    def test_cache_serves_a_binary_that_was_rebuilt(self) -> None:
        program = self.build_program()
        capture, build_id = self.write_capture(program, None), read_build_id(program)
        self.copy_file(program, f"home/.debug/.build-id/{build_id[:2]}/{build_id[2:]}/elf")
        self.build_program(source="\n" + SPIN)
        self.assertEqual(self.selves(capture), {"[unknown]": 1})
        self.assertIn("another build id", self.notices(capture)["changed-binary"])
        self.assertEqual(self.ask("top", capture, HOME=str(self.folder / "home"))["rows"][0]["name"], "mix")

    def test_unstripped_copy_serves_as_the_debug_file(self) -> None:
        program = self.build_program()
        capture = self.write_capture(program, None)
        shutil.copy(program, capture.parent)
        subprocess.run(["strip", program], check=True)
        self.assertEqual(self.stacks(capture), EXPECTED_STACKS)

    def test_embedded_symbol_table(self) -> None:
        program = self.build_program("-g0")
        capture = self.write_capture(program, None)
        symbols = self.write(lzma.compress(program.read_bytes()), "symbols.xz")
        subprocess.run(["objcopy", "--strip-all", f"--add-section=.gnu_debugdata={symbols}", program], check=True)
        self.assertEqual(self.stacks(capture), {"main;host": 1})


class SymbolNames(SymbolCase):
    def test_aliases_labels_and_padding(self) -> None:
        program = self.build_program(source=ALIASES)
        start = read_symbol_addresses(program)["local_name"]
        capture = self.write(encode_samples(program, [[start + offset] for offset in range(7)]))
        self.assertEqual(self.selves(capture), {"local_name": 1, "longer_api": 2, "[unknown]": 1, "untyped": 3})

    def test_plt_stubs_are_named_as_by_perf(self) -> None:
        program = self.build_program("-xc++", "-shared", "-fPIC", source='extern "C" int puts(const char *); void draw(int); void run() { puts(""); draw(1); }')
        stubs = re.findall(r"^(\w+) <(?:puts|_Z4drawi)@plt>:", subprocess.check_output(["objdump", "-d", program], text=True), re.MULTILINE)
        self.assertEqual(self.selves(self.write(encode_samples(program, [[int(stub, 16)] for stub in stubs]))), {"puts@plt": 1, "draw@plt": 1})


class InlinedFrames(SymbolCase):
    def test_data_and_text_have_the_same_frames(self) -> None:
        for flags in (), ("-gdwarf-4",), ("-flto",), ("-gsplit-dwarf",):
            program = self.build_program(*flags)
            data, text = self.write_capture(program, None), self.write(record(program))
            self.assertEqual((self.stacks(data), self.stacks(text)), (EXPECTED_STACKS, {"main;spin": 30, "main;host;mix": 10}), flags)
        self.assertEqual({row["name"]: row["line"] for row in self.ask("lines", data)["rows"]}, {"main": 12, "host": 8, "mix": 2})
        self.assertEqual((self.selves(data, "--fold-inlined"), self.selves(text, "--fold-inlined")), ({"host": 1}, {"spin": 30, "host": 10}))

    def test_units_are_found_without_debug_aranges(self) -> None:
        program = self.build_program()
        subprocess.run(["objcopy", "--remove-section=.debug_aranges", program], check=True)
        self.assertEqual(self.stacks(self.write_capture(program, None)), EXPECTED_STACKS)

    def test_cpp_functions_without_linkage_names(self) -> None:
        program = self.build_program("-xc++", source=CPP_SOURCE)
        addresses = [find_instruction(program, *site) for site in (("_ZN4shop4hashEl", "bswap"), ("_ZN4shop4hashEl", "rol"), ("_ZN4shopL6rotateEl", "rol"))]
        rows = self.ask("top", self.write(encode_samples(program, [[address] for address in addresses])))["rows"]
        self.assertEqual([(row["name"], row["signature"], row["self"]) for row in rows],
                         [("shop::rotate", "(long)", 2), ("shop::(anonymous namespace)::swap_bytes", "", 1), ("shop::hash", "(long)", 0)])

    def test_own_cost_passes_through_library_headers(self) -> None:
        program = self.build_program("-xc++", source=CPP_SOURCE)
        capture = self.write(encode_samples(program, [[find_instruction(program, "_ZN4shop3sumERKSt6vectorIlSaIlEE", "imul")]]))
        rows = self.ask("lines", capture)["rows"]
        self.assertEqual([row["name"] for row in rows if row["self"]], ["std::multiplies<long>::operator()"])
        self.assertEqual([(row["name"], row["line"]) for row in rows if row["own"]], [("shop::sum", 10)])

    def test_pprof_address_is_resolved_only_with_the_build_id(self) -> None:
        program = self.build_program()
        for build_id, expected in (read_build_id(program), {"host;mix": 5}), ("ab" * 20, {"[unknown]": 5}), ("", {"[unknown]": 5}):
            profile = message((1, message((1, 1), (2, 2))), (3, message((1, 1), (2, LOAD_ADDRESS), (3, 2 * LOAD_ADDRESS), (5, 3), (6, 4))),
                              (4, message((1, 1), (2, 1), (3, LOAD_ADDRESS + find_instruction(program, "host", "bswap")))),
                              *((6, text.encode()) for text in ("", "samples", "count", str(program), build_id)))
            self.assertEqual(self.stacks(self.write(profile + pprof_sample([1], [5]))), expected)
