import csv
import io
import shutil
import struct
import subprocess
import xml.etree.ElementTree as ElementTree

from importers import perf
from support.packing import zipped
from support.case import SAMPLE, Case
from support.jfr import Chunk

STACKS = "main;parse;hash 5\nmain;render;hash;hash 3\nmain;render 2\nidle 1\n"
SVG = "{http://www.w3.org/2000/svg}"


class Commands(Case):
    def rows(self, command, *options, keys=("depth", "name", "total")):
        return [tuple(row[key] for key in keys) for row in self.ask(command, STACKS, *options)["rows"]]

    def test_table(self):
        self.assertEqual(self.run_program("top", self.write(STACKS), "--limit=2").stdout.decode(),
                         "Samples: 11 samples\n\nSelf          Total          Method\n   8  72.7 %      8  72.7 %  hash\n   2  18.2 %      5  45.5 %  render\n\n3 more rows; --limit 0 shows all.\n")

    def test_trees(self):
        self.assertEqual(self.rows("callers", "hash"), [(0, "hash", 8), (1, "parse", 5), (2, "main", 5), (1, "render", 3), (2, "main", 3)])
        self.assertEqual(self.rows("callees", "render"), [(0, "render", 5), (1, "hash", 3), (2, "hash", 3)])
        self.assertEqual(self.rows("tree", "--invert")[:3], [(0, "hash", 8), (1, "parse", 5), (2, "main", 5)])
        self.assertEqual(self.rows("stacks", "hash", keys=("stack", "total")), [(["main", "parse", "hash"], 5), (["main", "render", "hash"], 3)])

    def test_a_limited_tree_has_the_heaviest_nodes(self):
        output = self.run_program("tree", self.write("a;b;c;d 1\na 5\nz 4\n"), "--limit=3", "--format=csv").stdout.decode()
        self.assertEqual([row["name"] for row in csv.DictReader(io.StringIO(output))], ["a", "b", "z"])

    def test_transforms_apply_in_order(self):
        self.assertEqual(self.stacks(STACKS, "--focus=render", "--fold-recursion"), {"render;hash": 3, "render": 2})
        self.assertEqual(self.stacks(STACKS, "--collapse=render", "--drop=hash"), {"main;render": 5, "idle": 1})
        self.assertEqual(self.stacks(STACKS, "--drop=hash", "--collapse=render"), {"main;render": 2, "idle": 1})
        self.assertEqual(self.stacks(STACKS, "--match=^(p|i)", "--merge=idle"), {"main;parse;hash": 5, "[hidden]": 1})

    def test_threads_and_pools(self):
        text = "".join(perf.sample(f"{name} 9/{tid} {tid}.0: 1 cycles:", "f") for name, tid in (("pool-1", 11), ("pool-2", 12), ("app", 9)))
        self.assertEqual(self.groups(text, "process,pool"), {"app": 3, "app;pool-*": 2, "app;app": 1})
        self.assertEqual(self.groups(text, "thread", "--thread=pool-*", "--thread=9", "--to=2500ms"), {"app": 1, "pool-1": 1})

    def test_wrong_usage(self):
        path = self.write("a.x;b::run 1\nc::run 1\n")
        for arguments, message in {("top",): "Usage", ("top", path, "--nope"): "--nope", ("top", path, "--metric=wall"): "samples", ("callers", path, "run"): "c::run", ("callers", path, "RU"): "b::run",
                                   ("top", path, "--from=1"): "no times", ("top", path, "--to=soon"): "not a time", ("top", path, "--thread=x"): "no thread", ("top", path, "--format=xml"): "json",
                                   ("breakdown", path, "--by=cpu"): "not a level", ("export", path): "Usage", ("export", path, "-o", "x.gif"): ".svg"}.items():
            done = self.run_program(*arguments)
            self.assertEqual((done.returncode, done.stdout), (2, b""), arguments)
            self.assertIn(message, done.stderr.decode())

    def test_notices_go_to_standard_error(self):
        done = self.run_program("top", self.write(STACKS + "oops\n" + STACKS), "--format=csv")
        self.assertIn(b"line 5", done.stderr)
        self.assertEqual(len(done.stdout.splitlines()), 6)

    def test_without_a_display_the_sample_is_printed(self):
        done = subprocess.run([self.run_program("--version").args[0], "--sample"], capture_output=True, env={}, check=True)
        self.assertRegex(done.stdout.decode(), r"(?s)regex compilation.*Orders.java:34")

    def test_json_is_the_same_with_a_decimal_comma(self):
        subprocess.run(["localedef", "-i", "de_DE", "-f", "UTF-8", self.folder / "de_DE.UTF-8"], check=True)
        german = {"LOCPATH": str(self.folder), "LC_ALL": "de_DE.UTF-8"}
        path = self.write("a;b 1234.5\n")
        self.assertIn(b"1.234,50", self.run_program("top", path, **german).stdout)
        for output in "json", "csv":
            self.assertEqual(self.run_program("top", path, "-f", output, **german).stdout, self.run_program("top", path, "-f", output).stdout)


class Source(Case):
    def hot_line(self, *options):
        chunk = Chunk()
        row = self.ask("lines", chunk.sample(chunk.stack(chunk.frame(chunk.method("com/shop/Util$Inner", "f"), 2))).finish(), *options)["rows"][0]
        return row["source"]

    def test_beside_the_capture(self):
        row = self.ask("lines", SAMPLE, "distance")["rows"][0]
        self.assertEqual((row["line"], row["source"].strip()), (39, "int same = a[i] == b[j] ? corner : corner + 1;"))

    def test_the_package_must_match(self):
        self.write("package com.other;\nwrong\n", "Util.java")
        self.assertIsNone(self.hot_line())
        self.write("/* Licence */ package com.shop;\r\nright\r\n", "src/main/java/com/shop/Util.java")
        self.assertEqual(self.hot_line(), "right")

    def test_in_an_archive(self):
        self.assertEqual(self.hot_line("--source-root", self.write(zipped({"com/shop/Util.kt": "package com.shop\npacked\n"}), "sources.jar")), "packed")

    def test_a_moved_path_matches_by_its_tail(self):
        self.write("wrong\n", "a/util.c")
        self.write("right\n", "deeper/net/util.c")
        self.assertEqual(self.ask("lines", perf.chain("f", "  /build/net/util.c:1"))["rows"][0]["source"], "right")


class Export(Case):
    NAME = '=<script>&"\x07'

    def test_names_stay_text(self):
        path = self.write(f"main;{self.NAME} 3\nmain 1\n")
        self.run_program("export", path, "-o", "out.svg")
        boxes = {group.find(SVG + "title").text: group.find(SVG + "rect").get("width") for group in ElementTree.parse(self.folder / "out.svg").find(SVG + "g")}
        self.assertEqual(boxes, {"all\nTotal: 4 samples (100.0 %)": "1179.50", "main\nSelf: 1 sample (25.0 %)\nTotal: 4 samples (100.0 %)": "1179.50",
                                 '=<script>&"\ufffd\nSelf: 3 samples (75.0 %)\nTotal: 3 samples (75.0 %)': "884.50"})
        self.assertEqual(next(csv.DictReader(io.StringIO(self.run_program("top", path, "--format=csv").stdout.decode())))["name"], "'=<script>&\"\ufffd")
        self.assertNotIn(b"\x1b", self.run_program("top", path).stdout)

    def test_png_and_pdf(self):
        for name in "out.png", "out.pdf":
            self.assertEqual(self.run_program("export", self.write(STACKS), "-o", name, ASAN_OPTIONS="detect_leaks=0").returncode, 0)
        self.assertEqual(struct.unpack(">4s12xII", (self.folder / "out.png").read_bytes()[:24]), (b"\x89PNG", 2400, 386))
        self.assertEqual((self.folder / "out.pdf").read_bytes()[:5], b"%PDF-")

    def test_the_capture_is_never_written(self):
        path = shutil.copy(SAMPLE, self.folder / "capture.svg")
        self.assertEqual(self.run_program("export", path, "-o", "./capture.svg").returncode, 1)
        self.assertEqual(path.read_bytes(), SAMPLE.read_bytes())

    def test_a_failed_write_says_why(self):
        done = self.run_program("export", self.write(STACKS), "-o", "absent/out.svg")
        self.assertEqual(done.returncode, 1)
        self.assertRegex(done.stderr, b"absent/out.svg.*No such file")
