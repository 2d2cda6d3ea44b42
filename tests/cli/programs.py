"""A small C program, and made-up samples at its real addresses."""
import pathlib
import re
import subprocess

SPIN = """#include <stdlib.h>
#include "mix.h"
__attribute__((noipa)) unsigned long spin(unsigned long x, long n) {
  for (long i = 0; i < n; i++) { x = x * 6364136223846793005UL + 1; __asm__ volatile("" : "+r"(x)); }
  return x;
}
__attribute__((noipa)) unsigned long host(unsigned long x) {
  return mix(x) + 7;
}
int main(int argc, char **argv) {
  unsigned long x = spin(1, atol(argv[1]));
  x ^= host(x);
  return x == 3;
}
"""
MIX = """static inline __attribute__((always_inline)) unsigned long mix(unsigned long x) {
  __asm__ volatile("bswap %0" : "+r"(x));
  return x;
}
"""
LOOP = SPIN.splitlines()[3]


def build(folder: pathlib.Path, *flags: str, source: str = SPIN) -> pathlib.Path:
    (folder / "src").mkdir(parents=True, exist_ok=True)
    (folder / "src/spin.c").write_text(source)
    (folder / "src/mix.h").write_text(MIX)
    subprocess.run(["gcc", "-O1", "-g", "-fno-omit-frame-pointer", *flags, "-o", "spin", "src/spin.c"], cwd=folder, check=True)
    return folder / "spin"


def frame(program: pathlib.Path, function: str, instruction: str, after: bool = False) -> str:
    """A line of a call chain at the first instruction that matches, or just after it."""
    text = subprocess.run(["objdump", f"--disassemble={function}", "--no-show-raw-insn", program], capture_output=True, text=True, check=True).stdout
    listed = [(int(address, 16), rest) for address, rest in re.findall(r"^ +([0-9a-f]+):\t(.*)$", text, re.MULTILINE)]
    address = listed[[bool(re.search(instruction, rest)) for _, rest in listed].index(True) + after][0]
    return f"\t{0x7f12_3400_0000 + address:x} {function}+{address - listed[0][0]:#x} ({program})\n"


def record(program: pathlib.Path) -> str:
    """30 samples in the loop of spin, and 10 in mix, which is inlined in host."""
    def samples(count: int, *frames: str) -> str:
        return ("spin 7 1.0: 1 cpu-clock:\n" + "".join(frames) + "\n") * count
    return (samples(30, frame(program, "spin", "imul"), frame(program, "main", "call.*<spin>", after=True))
            + samples(10, frame(program, "host", "bswap"), frame(program, "main", "call.*<host>", after=True)))
