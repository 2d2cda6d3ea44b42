import bz2
import gzip
import json
import lzma
import random
import subprocess

from importers import perf, text
from support import generate
from support.case import SAMPLE, Case
from support.packing import tarred, through, zipped

TEXTS = [perf.chain("größe", "main") + perf.chain("f", "  a.c:3", "main"), "a;größe 2\na;c 3\n", text.TRACES, text.NEW_STYLE, text.TRACE]


class Wrappers(Case):
    def test_compression_of_every_format(self):
        packers = [gzip.compress, bz2.compress, lzma.compress, through("zstd"), through("lz4"), tarred, lambda data: zipped({"README": "Hello", "capture": data}),
                   lambda data: gzip.compress(data[:20]) + gzip.compress(data[20:])]
        for data in [SAMPLE.read_bytes(), *map(str.encode, TEXTS)]:
            clean = self.ask("top", data)
            for pack in packers:
                self.assertEqual(self.ask("top", pack(data)), clean)

    def test_standard_input(self):
        for data in SAMPLE.read_bytes(), gzip.compress(TEXTS[0].encode()):
            self.assertEqual(json.loads(self.run_program("top", "-", "--format=json", "--limit=0", stdin=data).stdout), self.ask("top", data))

    def test_carriage_returns_alone_end_lines(self):
        for clean in TEXTS:
            self.assertEqual(self.ask("top", clean.replace("\n", "\r")), self.ask("top", clean))

    def test_log_above_a_recording(self):
        self.assertEqual(self.ask("info", b"Defaulted container\n" + SAMPLE.read_bytes()), self.ask("info", SAMPLE))

    def test_cut_compression_keeps_whole_records(self):
        packed = gzip.compress(b"".join(generate.perf_script(2_000_000)[0]))
        cut = packed[:len(packed) * 2 // 3]
        top = self.ask("top", cut)
        self.assertGreater(top["samples"], 100)
        self.assertEqual(max(row["total"] for row in top["rows"]), top["total"])
        self.assertIn("cut short", self.notices(cut)["incomplete-file"])

    def test_a_cut_archive_is_not_called_unknown(self):
        packed = zipped({"README": random.Random(1).randbytes(400_000), "capture": "a;b 1\n"})
        self.assertIn("cut short", self.refusal(packed[:350_000]))

    def test_a_sparse_file_in_a_tar(self):
        with open(self.folder / "sparse", "wb") as sparse:
            sparse.write(SAMPLE.read_bytes())
            sparse.seek(1 << 20, 1)
            sparse.write(SAMPLE.read_bytes())
        subprocess.run(["tar", "--sparse", "-cf", "sparse.tar", "sparse"], cwd=self.folder, check=True)
        self.assertEqual(self.totals(self.folder / "sparse.tar")["cpu"], 2 * 629)
        self.assertIn("1.00 MiB could not be read", self.notices(self.folder / "sparse.tar")["incomplete-file"])

    def test_other_files_in_an_archive_are_mentioned(self):
        self.assertIn("“first”", self.notices(zipped({"first": "a;b 1\n", "second": "a;b 2\n"}))["other-files"])

    def test_refusals_name_the_file_and_the_cause(self):
        for data, cause in (b"", "empty"), (gzip.compress(b""), "empty"), (random.Random(1).randbytes(999), "not those of"), ('{"a": [1, 2]}\n', "not those of"), (zipped({"a": "Hello"}), "archive"), (b"PERFILE2" + bytes(99), "perf"):
            self.assertRegex(self.refusal(data), f"capture: .*{cause}")
        self.assertRegex(self.refusal(self.folder / "absent"), "absent: No such file")
        self.assertIn("folder", self.refusal(self.folder))
