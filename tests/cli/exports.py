"""Exported pictures and stacks."""
import gzip
import html
import json
import os
import re
import resource
import shutil
import signal
import subprocess
import time
import zlib
from xml.etree import ElementTree

from cli.comparisons import perf
from support.case import PROGRAM, SAMPLE, Case
from support.save_gate import SaveGate

SVG = "{http://www.w3.org/2000/svg}"
HOSTILE = "<script>alert(1)</script>]]>&\"'"
DRIVER = """<body><iframe src="out.svg" onload="drive(this.contentWindow)"></iframe><script>
function drive(page) {
  const boxes = () => Object.fromEntries([...page.document.querySelectorAll("#frames g")].filter((g) => g.style.display !== "none")
    .map((g) => [g.dataset.label, Math.round(Number(g.querySelector("rect").getAttribute("width")) + 0.4)]));
  const click = (selector) => page.document.querySelector(selector).dispatchEvent(new page.MouseEvent("click"));
  const seen = {start: boxes()};
  click('[data-label="render"]');
  seen.zoomed = boxes();
  click("#reset");
  seen.reset = boxes();
  page.prompt = () => "^sc.n$";
  click("#search");
  seen.status = page.document.getElementById("status").textContent;
  seen.matches = page.document.querySelectorAll(".match").length;
  seen.scripts = page.document.querySelectorAll("script").length;
  document.body.textContent = JSON.stringify(seen);
}</script>"""


class ExportsTest(Case):
    def export(self, capture, name, *options):
        done = self.run_program("export", capture, "-o", name, *options)
        self.assertEqual(done.returncode, 0, done.stderr)
        return self.folder / name

    def boxes(self, capture, *options):
        """The width and the red minus the blue of each box, by its label."""
        root = ElementTree.parse(self.export(capture, "out.svg", *options)).getroot()
        self.texts = [text.text for text in root.findall(SVG + "text")]
        return {group.get("data-label"): (round(float(group.get("data-end")) - float(group.get("data-start")), 3), int(fill[1:3], 16) - int(fill[5:], 16))
                for group in root.find(f"{SVG}g[@id='frames']") for fill in [group.find(SVG + "rect").get("fill")]}

    def test_the_svg_zooms_and_searches_in_a_browser(self):
        if not shutil.which("chromium"):
            self.skipTest("missing tool: chromium")
        self.export(self.write(f"main;parse;scan 50\nmain;render;{HOSTILE} 40\nmain;render;scan 10\n"), "out.svg")
        command = ["chromium", "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync",
                   "--allow-file-access-from-files", f"--user-data-dir={self.folder}/browser", *["--no-sandbox"] * (os.geteuid() == 0), "--dump-dom", self.write(DRIVER, "driver.html").as_uri()]
        page = subprocess.run(command, capture_output=True, text=True, timeout=200).stdout
        seen = json.loads(html.unescape(re.search("<body>(.*)</body>", page, re.DOTALL)[1]))
        self.assertEqual((seen["start"]["render"], seen["start"][HOSTILE]), (590, 472))
        self.assertEqual(seen["zoomed"], {"all": 1180, "main": 1180, "render": 1180, HOSTILE: 944, "scan": 236})
        self.assertEqual(seen["reset"], seen["start"])
        self.assertEqual((seen["status"], seen["matches"], seen["scripts"]), ("60.0 % matched", 2, 1))

    def test_a_difference_is_red_and_blue_and_shows_what_vanished(self):
        boxes = self.boxes(self.write(perf({"fresh": 200, "same": 200}), "after"), "--baseline", self.write(perf({"gone": 50, "same": 50}), "before"))
        self.assertEqual({label: (width, (warmth > 40) - (warmth < -40)) for label, (width, warmth) in boxes.items()},
                         {"all": (1, 0), "main": (1, 0), "same": (0.5, 0), "fresh  +50.0 pt": (0.25, 1), "gone  −50.0 pt": (0.25, -1)})
        self.assertIn("cpu-clock: before (100 ms) → after (400 ms) · Share of the total", self.texts)

    def test_cpi(self):
        capture = self.write(perf({"stall": 300, "fly": 100, "rare": 2}, event="cycles") + perf({"stall": 100, "fly": 300, "rare": 2}, event="instructions"))
        boxes = self.boxes(capture, "--ratio=instructions")
        self.assertEqual([(boxes[label][0], round(boxes[label][1] / 150)) for label in ("stall  3.00", "fly  0.333", "rare")], [(0.746, 1), (0.249, -1), (0.005, 0)])
        self.assertEqual(self.texts[2:8], ["CPI", "0.333", "0.577", "1.00", "1.73", "3.00"])

    def test_hot_cold(self):
        capture = self.write(perf({"work": 100}) + perf({"nap": 3}, period=100000000, event="offcpu-time"))
        boxes = self.boxes(capture, "--hot-cold=offcpu-time")
        self.assertEqual([(boxes[label][0], round(boxes[label][1] / 150)) for label in ("work  100 ms", "nap  300 ms")], [(0.25, 1), (0.75, -1)])

    def test_stacks_read_back_the_same(self):
        for options in ((), ("--metric=monitor",), ("--thread=clerk-1", "--fold-recursion")):
            for name in ("out.folded", "out.pb.gz"):
                self.assertEqual(self.stacks(self.export(SAMPLE, name, "--force", *options)), self.stacks(SAMPLE, *options))
        self.assertEqual(self.export(self.write(perf({"f<[u8; 4]>": 2})), "out.folded", "--force").read_text(), "main;f<[u8: 4]> 2000000\n")

    def test_a_comparison_has_two_columns(self):
        folded = self.export(self.write("m;a 1\nm;b 2.5\n", "after"), "out.folded", "--baseline", self.write("m;a 3\nm;c 4\n", "before"))
        self.assertEqual(sorted(folded.read_text().splitlines()), ["m;a 3 1.0", "m;b 0 2.5", "m;c 4 0.0"])
        self.assertEqual(self.run_program("export", "after", "--baseline", folded, "-o", folded, "--force").returncode, 1)

    def test_a_failed_write_leaves_the_old_file(self):
        def fill_the_disk():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (300, 300))
        for name in ("out.svg", "out.png", "out.pdf", "out.folded", "out.pb.gz"):
            old = self.write("old", "kept/" + name)
            done = subprocess.run([PROGRAM, "export", SAMPLE, "-o", old, "--force"], capture_output=True, preexec_fn=fill_the_disk, env={**os.environ, "LC_ALL": "C.UTF-8"})
            self.assertEqual((done.returncode, old.read_text(), os.listdir(old.parent)), (1, "old", [name]))
            self.assertRegex(done.stderr.decode(), f"{name}: .*too large")
            old.unlink()


class OverwriteTest(Case):
    def assert_rejected(self, capture, output_path, message, *options, stdin=subprocess.DEVNULL):
        contents = output_path.read_bytes()
        result = subprocess.run([PROGRAM, "export", capture, "-o", output_path, *options], stdin=stdin, capture_output=True, text=True,
                                env={**os.environ, "LC_ALL": "C.UTF-8"})
        self.assertEqual((result.returncode, output_path.read_bytes()), (1, contents))
        self.assertRegex(result.stderr, f"{output_path.name}: .*{message}")

    def get_export_status(self, *arguments):
        return self.run_program("export", *arguments, ASAN_OPTIONS="detect_leaks=0").returncode

    def test_a_file_of_another_program_needs_force(self):
        capture = self.write("main;parse 3\n")
        files = {"a.svg": '<?xml version="1.0"?>\n<svg><g id="frames"><text>Emberline</text></g></svg>', "a.png": b"\x89PNG\r\n\x1a\n" + bytes(99),
                 "a.pdf": "%PDF-1.4\n<< /Title (Emberline) /Creator (TeX) >>", "a.pb.gz": gzip.compress(b"\x32\x00\x32\x09Emberline"),
                 "a.folded": "main;poll 9\n", "empty.svg": ""}
        for name, contents in files.items():
            output_path = self.write(contents, name)
            original = output_path.read_bytes()
            self.assert_rejected(capture, output_path, "--force")
            self.assertEqual(self.get_export_status(capture, "-o", name, "--force"), 0)
            self.assertNotEqual(output_path.read_bytes(), original)

    def test_an_earlier_export_is_replaced(self):
        for name in ("a.svg", "a.png", "a.pdf", "a.pb.gz"):
            self.assertEqual(self.get_export_status(SAMPLE, "-o", name), 0)
            original = (self.folder / name).read_bytes()
            self.assertEqual(self.get_export_status(self.write("main;parse 3\n"), "-o", name), 0)
            self.assertNotEqual((self.folder / name).read_bytes(), original)
        creator_chunk = b"tEXtSoftware\0Emberline"
        self.assertIn(creator_chunk + zlib.crc32(creator_chunk).to_bytes(4, "big"), (self.folder / "a.png").read_bytes())

    def test_force_does_not_replace_the_input(self):
        capture = self.write("main;parse 3\n", "a.folded")
        (self.folder / "symbolic.svg").symlink_to(capture)
        os.link(capture, self.folder / "hard.svg")
        for name in ("a.folded", "symbolic.svg", "hard.svg"):
            self.assert_rejected(capture, self.folder / name, "capture itself", "--force")
        with capture.open() as stdin:
            self.assert_rejected("-", capture, "capture itself", "--force", stdin=stdin)
        with capture.open() as stdin:
            self.assert_rejected(self.write("main;parse 5\n"), capture, "capture itself", "--force", "--baseline=-", stdin=stdin)

    def test_force_does_not_replace_a_member_of_the_input_directory(self):
        member = self.write(SAMPLE.read_bytes(), "chunks/a.svg")
        self.assert_rejected(member.parent, member, "capture itself", "--force")
        self.assertEqual([self.get_export_status(member.parent, "-o", "chunks/b.folded", "--force") for _ in range(2)], [0, 0])

    def start_suspended_export(self, gate, output_path):
        """Returns the process once its temporary file exists."""
        output_path.parent.mkdir(exist_ok=True)
        process = subprocess.Popen([PROGRAM, "export", SAMPLE, "-o", output_path], env={**os.environ, **gate.environment}, stderr=subprocess.DEVNULL,
                                   preexec_fn=lambda: [signal.signal(number, signal.SIG_DFL) for number in (signal.SIGINT, signal.SIGHUP)])
        self.addCleanup(process.kill)
        while not os.listdir(output_path.parent):
            self.assertIsNone(process.poll())
            time.sleep(0.005)
        return process

    def test_a_signal_leaves_no_file(self):
        gate = SaveGate(self.folder)
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            process = self.start_suspended_export(gate, self.folder / "output/a.folded")
            process.send_signal(number)
            self.assertEqual((process.wait(60), os.listdir(self.folder / "output")), (-number, []))

    def test_a_file_that_is_created_during_the_export_is_kept(self):
        gate, output_path = SaveGate(self.folder), self.folder / "output/a.folded"
        process = self.start_suspended_export(gate, output_path)
        output_path.write_text("main;poll 9\n")
        gate.release()
        self.assertEqual((process.wait(60), output_path.read_text(), os.listdir(output_path.parent)), (1, "main;poll 9\n", ["a.folded"]))
