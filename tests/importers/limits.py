"""Files at and beyond the limits, and files made to waste time, under a cap on memory and CPU time."""
import gzip
import json
import string
import unittest

from support.case import SANITIZED, Case
from support.jfr import Chunk, record, varint
from support.packing import tarred

MIB = 1 << 20
PERF_HEAD = "a 1 1.0: 7 cycles:\n"


class Capped(Case):
    def top(self, capture, *options):
        done = self.run_capped("top", self.write(capture), "--format=json", "--limit=3", *options)
        self.assertEqual(done.returncode, 0, done.stderr)
        return json.loads(done.stdout)

    def assert_refused(self, capture, cause, **cap):
        done = self.run_capped("top", self.write(capture), **cap)
        self.assertEqual((done.returncode, done.stdout), (1, b""), done.stderr)
        self.assertRegex(done.stderr.decode(), f"^emberline: .*capture: .*{cause}")


def deep_recording(depth):
    chunk = Chunk()
    frame = chunk.encode("jdk.types.StackFrame", chunk.frame(chunk.method("A", "f")))
    chunk.pools["jdk.types.StackTrace"] = [varint(999) + b"\0" + varint(depth) + frame * depth]
    return chunk


class Limits(Capped):
    def deep_captures(self, depth):
        return ["f;" * (depth - 1) + "f 7\n", PERF_HEAD + "\t1 f (/a)\n" * depth + "\n", f"7 {depth} " + "\tA.f(A.java:1)\n" * depth + "\n1 1 \tA.f(A.java:1)\n"]

    def test_a_stack_of_100000_frames(self):
        depth = 100_001
        tree = "LV CALLS RAW_CYCLES NAME\n0 0 0 t\n" + "".join(f"{level} 1 1 A.f()V\n" for level in range(1, depth + 1))
        captures = [*self.deep_captures(depth), deep_recording(depth).sample(999).finish(), tree, "1 > A.f()V t\n" * depth + "1 < A.f()V t\n"]
        for capture, total in zip(captures, (7, 7, 8, 1, depth, depth + 1)):
            self.assertEqual(self.top(capture)["total"], total)
            rows = self.run_capped("tree", self.write(capture), "--format=csv", "--limit=0", *["--invert"] * (total < 9)).stdout
            self.assertGreater(rows.count(b"\n"), depth)

    def test_depth(self):
        self.assertEqual(self.top(self.deep_captures(1_000_000)[0])["total"], 7)
        for capture in *self.deep_captures(1_000_001), deep_recording(1_000_001).sample(999).finish():
            self.assert_refused(capture, "more than 1000000 frames")

    def test_length_of_a_record(self):
        text = b"a;b 1\na;c 1\n" + b"a" * (65 * MIB) + b" 1\n"
        for capture in text, gzip.compress(text, 1):
            self.assert_refused(capture, "line 3 is longer than 64.0 MiB")

    def test_long_names_are_shortened_and_stay_apart(self):
        text = "".join(f"main;p.{'A' * 20_000}{end}.f_[j] {weight}\n" for end, weight in (("x", 3), ("y", 2))) + "main;" + "n" * 16384 + " 1\n"
        rows = self.top(text)["rows"]
        self.assertEqual([(row["self"], len(row["name"])) for row in rows], [(3, 16369), (2, 16369), (1, 16384)])
        self.assertNotEqual(rows[0]["name"], rows[1]["name"])
        self.assertIn("there are 2", self.notices(text)["long-names"])

    def test_number_of_metrics(self):
        text = [f"a 1 1.0: 7 event{number}:\n\t1 f (/a)\n\n" for number in range(10_001)]
        self.assertEqual(self.top("".join(text[:9_000]))["total"], 7)
        self.assert_refused("".join(text), "more than 10000 metrics")

    def test_number_of_threads(self):
        # The memory guard estimates 1 KiB per thread, so under the default cap it would fail first.
        text = "LV CALLS AO NAME\n" + "".join(f"0 0 1 {number:08x}\n" for number in range(1_000_001))
        self.assert_refused(text, "more than 1000000 threads", mebibytes=2048)

    def test_unpacked_size(self):
        filler = gzip.compress(b"# " + b"-" * (MIB - 3) + b"\n") * 300
        self.assert_refused(gzip.compress(gzip.compress(b"a;b 1\n") + filler), "10000 times its size")
        self.assertEqual(self.top(gzip.compress(b"a;b 1\n") + filler)["total"], 1)

    def test_unpacked_size_of_a_member_that_is_skipped(self):
        header = bytearray(gzip.decompress(tarred(b""))[:512])
        header[124:136], header[148:156] = b"77777777777\0", b" " * 8
        header[148:155] = b"%06o\0" % sum(header)
        self.assert_refused(gzip.compress(gzip.compress(header) + gzip.compress(bytes(MIB)) * 8192), "10000 times its size")

    def test_sums_cannot_overflow(self):
        big = 2**63 - 1
        chunk = Chunk()
        for _ in range(200):
            chunk.add("profiler.LiveObject", "A.a", allocationSize=2**56)
        for capture in (f"a;b {big}\n" * 3, "a;b 10000000000000\na;c 0.5\n", f"a 1 1.0: {big} cycles:\n\t1 f (/a)\n\n" * 3, chunk.finish(),
                        "1 1 \tA.f(A.java:1)\n\n" + f"{big}\n" * 3, f"{big} 1 \tA.f(A.java:1)\n\n" * 3,
                        "LV CALLS AO NAME\n0 0 0 t\n" + f"1 1 {big} A.f()V\n" * 3, f"{big} > A.f()V t\n{big} < A.f()V t\n" * 2):
            self.assert_refused(capture, "63 bits")

    def test_counts_that_the_file_does_not_back(self):
        for count in 2**31 - 1, 2**62:
            chunk = Chunk().sample("A.a")
            chunk.checkpoint()
            chunk.pools = {"jdk.types.StackTrace": [b"\77\0" + varint(count)]}
            chunk.checkpoint()
            chunk.pools = {"java.lang.String": [b"\77\3" + varint(count)]}
            self.assertEqual(self.top(chunk.finish())["total"], 1)


@unittest.skipIf(SANITIZED, "AddressSanitizer cannot run under a memory limit")
class Memory(Capped):
    def test_running_out_is_a_message(self):
        switch = b"t 5 [000] 1.0: PERF_RECORD_SWITCH OUT\n"
        chunk = Chunk().add("profiler.Malloc", "A.a", address=1, size=1)
        chunk.body *= 50_000  # Each of these events stays in memory until all chunks are read.
        mallocs = chunk.finish()
        for start, repeated in (b"", b"1 > A.f()V t\n"), (b"", switch), (b"LV CALLS AO NAME\n0 0 0 t\n", b"1 1 1 f\n"), (mallocs, mallocs):
            with self.subTest(repeated[:20]):
                self.assert_refused(gzip.compress(start) + gzip.compress(repeated * (MIB // len(repeated)), 1) * 4000, "not enough memory", mebibytes=500)

    def test_running_out_while_merging_jfr_chunks_is_a_message(self):
        chunk = Chunk().add("profiler.Malloc", "A.a", address=1, size=1)
        chunk.body *= 30_000
        self.assert_refused(chunk.finish() * 100, "not enough memory", mebibytes=500)

    def test_running_out_in_one_thread_of_a_dump_is_a_message(self):
        header = b'"main" #1 prio=5\n   java.lang.Thread.State: RUNNABLE\n'
        self.assert_refused(gzip.compress(header) + gzip.compress(b"x\n" * MIB, 1) * 200, "not enough memory", mebibytes=640)

    def test_running_out_in_an_analysis_is_a_message(self):
        path = self.write("".join(f"{'a;b;' * 250}leaf{number} 1\n" for number in range(20_000)))
        done = self.run_capped("tree", path, "--invert", "--limit=0", "--format=csv", mebibytes=500)
        self.assertEqual(done.returncode, 1)
        self.assertIn(b"not enough memory", done.stderr)


class WastedTime(Capped):
    """Each of these takes minutes or more where the work grows faster than the file."""

    def test_names_that_demangle_to_terabytes(self):
        refs = [f"S{digit}_" for digit in string.digits + string.ascii_uppercase]
        doubling = "_Z1f1AIiiE" + "".join(f"S_I{ref}{ref}E" for ref in refs)
        in_a_pack = "_Z1fDp1AI" + "S_I" * len(refs) + "iiE" + "".join(ref + "E" for ref in refs)
        digits = string.digits + string.ascii_letters
        rust = "_RINvC1a1f" + "T" * 40 + "uuE" + "".join(f"B{digits[46 - level]}_E" for level in range(39)) + "E"
        for name in doubling, in_a_pack, rust, "_RNvMINvC1a1bFGzzzzzzzzzz_EuEu1f":
            self.assertEqual(self.top(f"main;{name} 1\n")["rows"][0]["name"], name)

    def test_exits_that_match_nothing(self):
        text = "1 > A.f()V t\n" * 150_000 + "".join(f"1 < A.g{number % 999}()V t\n" for number in range(150_000))
        self.assertEqual(self.top(text)["total"], 300_000)

    @unittest.skipIf(SANITIZED, "AddressSanitizer checks all of the text for each search")
    def test_one_symbol_with_many_inlined_methods(self):
        self.assertEqual(self.top(PERF_HEAD + "\t1 " + "A.f->" * 900_000 + "A.g (/tmp/perf-1.map)\n\n")["rows"][0]["name"], "A.g")

    def test_keys_that_collide(self):
        inverse = pow(0x9e3779b97f4a7c15, -1, 2**64)
        folded = (number * inverse % 2**64 for number in range(1, 250_000))
        chunk = Chunk().sample("A.a")
        chunk.pools["java.lang.String"] = [varint(key ^ key >> 32) + b"\1" for key in folded]
        self.assertEqual(self.top(chunk.finish())["total"], 1)

    def test_a_broken_chain_of_many_checkpoints(self):
        chunk = Chunk().sample("A.a")
        chunk.body += record(1, bytes(5)) * 1_000_000
        chunk.last_checkpoint = 69
        self.assertEqual(self.top(chunk.finish())["total"], 1)

    def test_arrays_that_reach_past_their_records(self):
        chunk = Chunk(events={"jdk.ThreadSleep": "parts:long[] duration:long"})
        chunk.body += record(chunk.ids["jdk.ThreadSleep"], varint(400_000)) * 200_000
        self.assertEqual(self.top(chunk.sample("A.a").finish())["total"], 1)

    def test_events_that_each_copy_a_deep_stack(self):
        chunk = deep_recording(20_000)
        for number in range(10_000):
            chunk.body += record(chunk.ids["jdk.MethodTrace"], b"\1\1\0" + varint(999) + varint(1000 + number))
        self.assert_refused(chunk.finish(), "chunk at offset 0: its events refer to .* frames, and the limit")
