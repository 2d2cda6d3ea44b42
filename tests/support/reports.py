"""Writes pprof and honest-profiler files, and made-up captures of any size in the formats of the smaller importers."""
import itertools
import random
import struct
from collections.abc import Callable, Iterator, Sequence


def varint(number: int) -> bytes:
    number &= (1 << 64) - 1
    groups = [number >> shift & 127 for shift in range(0, max(number.bit_length(), 1), 7)]
    return bytes([group | 128 for group in groups[:-1]] + groups[-1:])


def message(*fields: tuple[int, int | bytes]) -> bytes:
    return b"".join(varint(number << 3) + varint(value) if isinstance(value, int) else varint(number << 3 | 2) + varint(len(value)) + value
                    for number, value in fields)


def pprof_sample(locations: Sequence[int], values: Sequence[int], *labels: bytes) -> bytes:
    return message((2, message((1, b"".join(map(varint, locations))), (2, b"".join(map(varint, values))), *((3, label) for label in labels))))


def hpl_texts(tag: int, key: int, *texts: str) -> bytes:
    return struct.pack(">bq", tag, key) + b"".join(struct.pack(">i", len(text.encode())) + text.encode() for text in texts)


def hpl_sample(depth: int, thread: int, seconds: int, nanoseconds: int = 0) -> bytes:
    return struct.pack(">biqqq", 11, depth, thread, seconds, nanoseconds)


def hpl_frame(method: int, line: int) -> bytes:
    return struct.pack(">biiq", 21, 7, line, method)


METHODS = [(f"org.example.part{i % 40}.Service{i // 8}", f"handle{i % 8}", f"Service{i // 8}.java") for i in range(20000)]
Pieces = Iterator[str | bytes]


def stacks(dice: random.Random) -> Iterator[list[int]]:
    """A walk in which each stack shares most of its callers with the one before. Leaf first."""
    stack: list[int] = []
    while True:
        stack = stack[dice.randint(1, 8):]
        while len(stack) < 20 or (len(stack) < 60 and dice.random() < 0.8):
            stack.insert(0, int(len(METHODS) * dice.random() ** 3))
        yield stack


def java_frame(index: int) -> str:
    return "{}.{}({}:{})".format(*METHODS[index], index % 300 + 1)


def tprof(dice: random.Random, size: int) -> Pieces:
    yield " Tprof Reports\n )) Process_Thread_Module_Symbol\n   LAB    TKS   %%%     NAMES\n"
    for tid in itertools.count(1):
        yield f"   PID 2000 0.01    java_{tid // 8 + 1:04x}\n    TID 2000 0.01     tid_worker_{tid:04x}\n     MOD 2000 0.01      JITCODE\n"
        yield "".join(f"      SYM      2  0.00       {name.replace('.', '/')}.{method}(I)V\n" for name, method, _ in dice.sample(METHODS, 1000))


def aix_tprof(dice: random.Random, size: int) -> Pieces:
    yield "Process  PID  TID  Total Kernel   User Shared  Other\n=======  ===  ===  ===== ======   ==== ======  =====\n"
    yield "".join(f"./java {i // 50} {i}  3 1 1 1 0\n" for i in range(1000)) + "\nTotal Samples = 3000\n"
    for library in itertools.count():
        yield f"\n  Total Ticks For All Processes (/usr/lib/lib{library % 5}.so) = 1000\n\nSubroutine  Ticks  %  Source  Address  Bytes\n===== ==== ==== ==== ==== ====\n"
        yield "".join(f".function_{i:<40}     1   0.00 part{i % 200}.c      {i * 64:8x}     40\n" for i in dice.sample(range(20000), 1000))


def oprofile_text(dice: random.Random, size: int) -> Pieces:
    yield "Counted CPU_CLK_UNHALTED events (Cycles) with a unit mask of 0x00 (No unit mask) count 90000\n"
    yield "vma      samples  %        linenr info                 image name               symbol name\n"
    for i in itertools.count():
        yield f"{i << 12:016x} 200       0.0100  part{i % 500}.c:10                demo                     function_{i}\n"
        yield "".join(f"  {(i << 12) + 4 * j:016x} 2         1.0000  part{i % 500}.c:{10 + j // 4}\n" for j in range(100))


def oprofile_xml(dice: random.Random, size: int) -> Pieces:
    symbols = range(size // 10800 + 1)
    yield '<?xml version="1.0" ?>\n<profile schemaversion="3.1" cputype="i386">\n<setup><eventsetup id="0" eventname="CYCLES" setupcount="9"/></setup>\n'
    yield '<binary name="/bin/demo">\n' + "".join(f'<symbol idref="{i}" detaillo="0" detailhi="99">\n<count>\n200</count>\n</symbol>\n' for i in symbols)
    yield "</binary>\n<symboltable>\n" + "".join(f'<symboldata id="{i}" name="function_{i}" file="a.c" startingaddr="{i << 12:016x}"/>\n' for i in symbols)
    details = (f'<symboldetails id="{i}">\n' + "".join(f'<detaildata  id="{j}"  vmaoffset="{(i << 12) + 4 * j:016x}" line="{j + 100}">\n<count  class="">\n2</count>\n</detaildata>\n'
                                                       for j in range(100)) + "</symboldetails>\n" for i in symbols)
    yield "</symboltable>\n<detailtable>\n" + "".join(details) + "</detailtable>\n</profile>\n"


def itrace(dice: random.Random, size: int) -> Pieces:
    yield "# arc Field Definition:\n"
    stack, offset = [0], 0
    while True:
        calls = len(stack) == 1 or (len(stack) < 12 and dice.random() < 0.45)
        yield f"  0 U {1 if calls else 2} {dice.randint(1, 40):6} @ {offset:4x} function_{stack[-1]}:/usr/lib/libdemo.so   1a2b_1a2c_demo_main {'CALL' if calls else 'RETURN'} {10 + offset}\n"
        stack, offset = (stack + [(stack[-1] * 3 + dice.randint(1, 3)) % 20000], 0) if calls else (stack[:-1], 8)


def hpl(dice: random.Random, size: int) -> Pieces:
    frames = [hpl_frame(i, i % 300 + 1) for i in range(len(METHODS))]
    yield hpl_sample(0, 1, 1) + b"".join(hpl_texts(31, i, file, f"L{name.replace('.', '/')};", "", method, "()V", "") for i, (name, method, file) in enumerate(METHODS))
    for i, stack in enumerate(stacks(dice)):
        yield hpl_sample(len(stack), i % 16 + 1, 1 + i // 1000, i % 1000 * 10**6) + b"".join(frames[j] for j in stack)


def hprof(dice: random.Random, size: int) -> Pieces:
    frames = [f"\t{java_frame(i)}\n" for i in range(len(METHODS))]
    traces = ["TRACE %d:\n" % i + "".join(frames[j] for j in stack) for i, stack in zip(range(size // 2000 + 1), stacks(dice))]
    yield ("JAVA PROFILE 1.0.1, created today\n--------\n" + "".join(traces) + f"CPU SAMPLES BEGIN (total = {len(traces)}) today\n"
           + "".join(f"{i + 1:4}  0.00%  0.00%       1 {i} a.b\n" for i in range(len(traces))) + "CPU SAMPLES END\n")


def jstack(dice: random.Random, size: int) -> Pieces:
    frames = [f"\tat {java_frame(i)}\n" for i in range(len(METHODS))]
    for i, stack in enumerate(stacks(dice)):
        if i % 200 == 0:
            yield f"2027-01-02 07:{i // 12000 % 60:02}:{i // 200 % 60:02}\nFull thread dump OpenJDK:\n\n"
        yield (f'"worker-{i % 200}" #{i % 200} prio=5 os_prio=0 cpu={i}.41ms tid=0x00007eff00017ed0 nid=0x{i % 200 + 99:x} runnable\n'
               "   java.lang.Thread.State: RUNNABLE\n" + "".join(frames[j] for j in stack) + "\n")


def pprof(dice: random.Random, size: int) -> Pieces:
    strings = ["", "samples", "count", "cpu", "nanoseconds", "main.go"] + [f"main.function{i}" for i in range(len(METHODS))]
    yield message((1, message((1, 1), (2, 2))), (1, message((1, 3), (2, 4))), *((6, text.encode()) for text in strings))
    for i in range(1, len(METHODS) + 1):
        yield message((5, message((1, i), (2, i + 5), (4, 5))), (4, message((1, i), (4, message((1, i), (2, i % 300 + 1))))))
    ids, values = [varint(i + 1) for i in range(len(METHODS))], varint(1) + varint(10**7)
    for stack in stacks(dice):
        yield message((2, message((1, b"".join(ids[j] for j in stack)), (2, values))))


def perf_stat(line: str) -> Callable[[random.Random, int], Pieces]:
    def write(dice: random.Random, size: int) -> Pieces:
        for time in itertools.count(1):
            yield "".join(line.format(time=time / 10 + 1e-9, cpu=cpu, count=dice.randrange(10**9), event=event)
                          for event in ("cycles", "instructions", "branches", "branch-misses") for cpu in range(16))
    return write


GENERATORS = {
    "tprof": tprof, "aix-tprof": aix_tprof, "oprofile-text": oprofile_text, "oprofile-xml": oprofile_xml, "itrace": itrace, "hpl": hpl,
    "hprof": hprof, "jstack": jstack, "pprof": pprof,
    "perf-stat-text": perf_stat("{time:16.9f} CPU{cpu:<4} {count:18,}      {event:25} #    0.53  insn per cycle           (46.15%)\n"),
    "perf-stat-csv": perf_stat("{time:16.9f},CPU{cpu},{count},,{event},1004000000,100.00,0.57,insn per cycle\n"),
    "perf-stat-json": perf_stat('{{"interval" : {time:.9f}, "cpu" : "{cpu}", "counter-value" : "{count}.000000", "unit" : "", "event" : "{event}", '
                                '"event-runtime" : 91256419, "pcnt-running" : 100.00, "metric-value" : 0.456282, "metric-unit" : "GHz"}}\n'),
}


def generate(name: str, size: int) -> bytes:
    """Whole records, until there are at least `size` bytes."""
    capture = bytearray()
    for piece in GENERATORS[name](random.Random(1), size):
        capture += piece.encode() if isinstance(piece, str) else piece
        if len(capture) >= size:
            break
    return bytes(capture)
