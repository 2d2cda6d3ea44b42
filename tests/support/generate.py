"""Seeded captures of any size, for the tests and the benchmark. Each function returns the pieces of a file and the total of its default metric."""
import random
from collections.abc import Callable

from support.jfr import Chunk

Capture = tuple[list[bytes], int]
Stack = list[tuple[str, str, int]]


def make_stacks(count: int, seed: int = 1) -> list[Stack]:
    """Walks over a random call graph, in which a few callees of each method take most of the calls."""
    rng = random.Random(seed)
    methods = [(f"com/example/part{number % 40}/Component{number // 7}", f"handleRequest{number}") for number in range(6000)]
    callees = [[rng.randrange(len(methods)) for _ in range(8)] for _ in methods]
    stacks = []
    for _ in range(count):
        method, stack = 0, []
        for _ in range(rng.randrange(8, 60)):
            choice = min(int(rng.expovariate(2.2)), 7)
            stack.append((*methods[method], 10 + choice))
            method = callees[method][choice]
        stacks.append(stack)
    return stacks


def fill(size: int, make: Callable[[int], tuple[bytes, int]], most: int = 60000) -> Capture:
    """Makes records until there are enough, and repeats them past the first `most`."""
    records: list[tuple[bytes, int]] = []
    pieces: list[bytes] = []
    total = 0
    while size > 0:
        if len(records) < most:
            records.append(make(len(records)))
        piece, weight = records[len(pieces) % most]
        pieces.append(piece)
        size, total = size - len(piece), total + weight
    return pieces, total


def stacks_for(size: int) -> list[Stack]:
    return make_stacks(min(size // 1500 + 1, 60000))


def perf_script(size: int, chains: bool = True) -> Capture:
    stacks = stacks_for(size)

    def make(number: int) -> tuple[bytes, int]:
        frames = [f"{0x7f0000001000 + line * 16:16x} void {owner.replace('/', '.')}.{name}(int)+0x{line:x} (/tmp/perf-100.map)" for owner, name, line in stacks[number % len(stacks)][::-1]]
        name, ids = f"worker {number % 50}", f"100/{101 + number % 50} {500 + number / 1000:12.6f}: {1000 + number % 7:10} cpu-clock: "
        text = f"{name} {ids}\n\t" + "\n\t".join(frames) + "\n\n" if chains else f"{name:>16} {ids} {frames[0]}\n"
        return text.encode(), 1000 + number % 7
    return fill(size, make)


def perf_flat(size: int) -> Capture:
    return perf_script(size, chains=False)


def folded(size: int) -> Capture:
    stacks = stacks_for(size)
    return fill(size, lambda number: (";".join(f"{owner}.{name}" for owner, name, _ in stacks[number % len(stacks)]).encode() + b" %d\n" % (number % 9 + 1), number % 9 + 1))


def traces(size: int) -> Capture:
    stacks = stacks_for(size)

    def make(number: int) -> tuple[bytes, int]:
        stack = stacks[number % len(stacks)]
        return f"3 {len(stack)} ".encode() + "".join(f"\t{owner.replace('/', '.')}.{name}(Component.java:{line})\n" for owner, name, line in stack[::-1]).encode() + b"\n", 3
    pieces, total = fill(size, make)
    return [*pieces, b"Total trace count = %d, Total traces = %d\n" % (total, len(pieces))], total


def log_rt(size: int) -> Capture:
    stacks = stacks_for(size)

    def make(number: int) -> tuple[bytes, int]:
        rows = [f"{depth + 1:4} {line:10} {1:10} {line * 100:10}  J:{owner}.{name}(Ljava/lang/String;I)V\n" for depth, (owner, name, line) in enumerate(stacks[number % len(stacks)])]
        return (f"   0          0          1          0  {number % 50 + 1:08x}_worker-{number % 50}\n" + "".join(rows)).encode(), sum(line * 100 for *_, line in stacks[number % len(stacks)])
    pieces, total = fill(size, make)
    return [b"  LV      CALLS        CEE RAW_CYCLES  NAME\n", *pieces], total


def log_gen(size: int) -> Capture:
    stacks = stacks_for(size)

    def make(number: int) -> tuple[bytes, int]:
        calls = [f"J:{owner}.{name}(Ljava/lang/String;I)V {number % 8 + 1:08x}_worker-{number % 8}\n" for owner, name, _ in stacks[number % len(stacks)]]
        return ("".join("      30 > " + call for call in calls) + "".join("      70 < " + call for call in calls[::-1])).encode(), 100 * len(calls)
    pieces, total = fill(size, make)
    return [b" Units :: RAW_CYCLES\n", *pieces], total


def jfr(size: int) -> Capture:
    chunk = Chunk()
    frames: dict[tuple[str, str, int], object] = {}
    stacks = make_stacks(min(size // 1000 + 1, 30000))
    for number, stack in enumerate(stacks):
        for frame in stack:
            if frame not in frames:
                frames[frame] = chunk.frame(chunk.method(*frame[:2]), frame[2])
        key, thread = chunk.stack(*(frames[frame] for frame in stack)), chunk.thread(f"worker-{number % 50}", 101 + number % 50)
        chunk.sample(key, thread=thread, startTime=number * 30000)
        chunk.add("jdk.ObjectAllocationSample", key, thread, startTime=number * 30000, objectClass=chunk.klass("[B"), weight=number)
    data = chunk.finish()
    return fill(size, lambda _: (data, len(stacks)), most=1)


GENERATORS: dict[str, Callable[[int], Capture]] = {"jfr": jfr, "perf": perf_script, "flat.perf": perf_flat, "folded": folded, "traces.txt": traces, "log-rt": log_rt, "log-gen": log_gen}
