"""Captures that were copied from a terminal, a web page or a log, and archives with several members."""
import gzip
import json
import re
from collections.abc import Callable

from importers.variants import read_texts
from support import fixtures
from support.case import SAMPLE, Case
from support.packing import zipped

DUMP = """2027-03-01 08:00:00
Full thread dump OpenJDK 64-Bit Server VM (25+36 mixed mode, sharing):

"loader" #31 prio=5 os_prio=0 tid=0x00007f5a10001000 nid=0x71 runnable  [0x00007f59e0001000]
   java.lang.Thread.State: RUNNABLE
\tat zoo.Feed.mix(Feed.java:12)
\tat zoo.Keeper.run(Keeper.java:5)

"cleaner" #32 prio=5 os_prio=0 tid=0x00007f5a10002000 nid=0x72 runnable  [0x00007f59e0002000]
   java.lang.Thread.State: RUNNABLE
\tat zoo.Cage.sweep(Cage.java:40)
\tat zoo.Keeper.run(Keeper.java:6)

"""
DUMP_STACKS = {"zoo.Keeper.run;zoo.Feed.mix": 1, "zoo.Keeper.run;zoo.Cage.sweep": 1}
PERF = "zoo 71 [001] 9.000100: 1000 cycles:\n\t          401100 mix+0x4 (/opt/zoo)\n\t          401000 main+0x8 (/opt/zoo)\n\n"
FLAT_PERF = "             zoo    71 [001]     9.000100:       1000 cycles:            401100 mix+0x4 (/opt/zoo)\n"
FOLDED = "main;mix 3\nmain;sweep 2\nmain;mix;weigh 1\n"
LOG = "".join(f"2027-03-01 07:59:{index % 60:02} INFO zoo.Gate - visitor {index}\n" for index in range(20_000))

# {0} is the line number.
KNOWN_PREFIXES = [
    "2027-03-01T08:00:00.{0:09}Z ",
    "2027-03-01T08:00:00.{0:09}+01:00 stdout F ",
    "[pod/zoo-5c7b9-k2x/zoo] 2027-03-01T08:00:00.{0:09}Z ",
    "zoo-1  | ",
    "\033[36mzoo_1  |\033[0m ",
    "Mar  1 08:00:00 node7 java[412]: ",
    "[2027-03-01T08:00:00.{0:03}Z] ",
    "test\tRun the tests\t2027-03-01T08:00:00.{0:07}Z ",
    "INFO   | jvm 1    | 2027/03/01 08:00:00 | ",
    "[INFO] ",
    "> > ",
    "{0:6}\t",
]
OTHER_PREFIXES = ["08:00:00,{0:03} INFO  [stdout] (pool-2-thread-1) ", "zoo-5c7b9-k2x zoo ", "app | ", "out.log:{0}:"]


def add_prefix(text: str, prefix: str) -> str:
    return "".join(prefix.format(number) + line for number, line in enumerate(text.splitlines(keepends=True), 1))


TRANSFORMS: dict[str, Callable[[str], str]] = {
    "no-break spaces": lambda text: text.replace(" ", "\u00a0"),
    "no-break spaces in runs": lambda text: re.sub(" (?= )", "\u00a0", text.replace("\t", "    ")),
    "colours": lambda text: re.sub("[a-z]{4,}", "\033[1;31m\033[K\\g<0>\033(B\033[m", text),
    "CR line ends": lambda text: text.replace("\n", "\r"),
    "indented with spaces": lambda text: add_prefix(text, "    "),
    "indented with a tab": lambda text: add_prefix(text, "\t"),
    "Markdown fence": lambda text: f"It is slow since version 4\n\n```text\n{text}```\n\nWe run it on node 7\n",
    "quoted fence": lambda text: re.sub("(?m) +$", "", add_prefix(f"```\n{text}```\n", "> ")),
}


class Pasted(Case):
    def get_report(self, text: str) -> tuple[int, str, str]:
        result = self.run_program("breakdown", self.write(text), "--by=process,thread,module,method", "--format=json", "--limit=0")
        return result.returncode, result.stdout.decode(), result.stderr.decode()

    def test_every_text_fixture(self) -> None:
        for name, text in read_texts():
            expected = self.get_report(text)
            variants = {label: transform(text) for label, transform in TRANSFORMS.items()} | {prefix: add_prefix(text, prefix) for prefix in KNOWN_PREFIXES}
            for label, variant in variants.items():
                with self.subTest(name, variant=label):
                    self.assertEqual(self.get_report(variant), expected)

    def test_unknown_prefixes_are_inferred(self) -> None:
        for text in DUMP, PERF * 3, (fixtures.FOLDER / "traces.txt").read_text():
            for prefix in OTHER_PREFIXES:
                with self.subTest(text[:20], prefix=prefix):
                    self.assertEqual(self.get_report(add_prefix(text, prefix)), self.get_report(text))

    def test_data_that_resembles_a_prefix_is_kept(self) -> None:
        for root in "[worker 1]", "db | primary", "pool: 1", "2027-03-01 08:00:00", "GC Thread":
            self.assertEqual(self.stacks(f"{root};a 1\n{root};b 2\n{root};c 3\n"), {f"{root};a": 1, f"{root};b": 2, f"{root};c": 3})
        self.assertEqual(self.stacks("INFO writer;a 1\nmain;b 2\n"), {"INFO writer;a": 1, "main;b": 2})
        for thread in "INFO", "> zoo", "zoo-1 | a":
            for text in PERF, FLAT_PERF:
                self.assertIn(thread, next(iter(self.groups(text.replace("zoo ", f"{thread} ", 1) * 3, "thread"))))

    def test_tab_indentation_of_call_chains_without_tabs(self) -> None:
        self.assertEqual(self.stacks(add_prefix(PERF.expandtabs() * 2, "\t")), {"main;mix": 2000})

    def test_interleaved_sources(self) -> None:
        lines = zip(*(add_prefix(DUMP, f"zoo-{index}  | ").splitlines(keepends=True) for index in (1, 2)), strict=True)
        text = "".join(f"db-1   | checkpoint done\n{first}{second}" for first, second in lines)
        self.assertEqual(self.stacks(text), dict.fromkeys(DUMP_STACKS, 2))

    def test_partial_cri_lines_are_joined(self) -> None:
        prefix = "2027-03-01T08:00:00.1Z stdout"
        self.assertEqual(self.stacks(f"{prefix} P main;mi\n{prefix} F x 3\n{prefix} F main;sweep 2\n"), {"main;mix": 3, "main;sweep": 2})

    def test_syslog_escapes_tabs(self) -> None:
        self.assertEqual(self.stacks(add_prefix(DUMP.replace("\t", "#011"), "Mar  1 08:00:00 node7 java[412]: ")), DUMP_STACKS)

    def test_capture_after_a_long_log(self) -> None:
        for text in DUMP, PERF * 3, FOLDED:
            for variant in LOG + text, add_prefix(LOG + text, KNOWN_PREFIXES[0]), gzip.compress((LOG + text).encode(), 1):
                with self.subTest(text[:20], variant=variant[:30]):
                    self.assertEqual(self.stacks(variant), self.stacks(text))
        self.assertIn("skipped-log", self.notices(LOG + PERF))
        self.assertIn("line 20005", self.notices(LOG + PERF + "stray output\n" + PERF)["unparsed-lines"])
        self.assertIn("not those of", self.refusal(LOG))

    def test_colours_after_the_head(self) -> None:
        self.assertEqual(self.selves("main;mix 1\n" * 50_000 + "main;\033[31mmix\033[m\u00a01\n"), {"mix": 50_001})

    def test_long_filtered_capture(self) -> None:
        for text in add_prefix(PERF * 5000, KNOWN_PREFIXES[0]), (PERF * 5000).replace("\n", "\r"):
            self.assertEqual(self.stacks(text), {"main;mix": 5_000_000})

    def test_other_formats_are_rejected(self) -> None:
        for text, cause in ((f"<!DOCTYPE html>\n<pre>\n{PERF}</pre>\n", "HTML"), (f'<?xml version="1.0"?>\n<svg>\n{FOLDED}', "SVG"),
                            (json.dumps({"log": DUMP}, separators=(",", ":")), "jq"), (f"# callgrind format\n{FOLDED}", "Callgrind")):
            self.assertIn(cause, self.refusal(text))

    def test_text_with_a_few_matching_lines_is_rejected(self) -> None:
        table = "".join(f"item{index} {index}\n" + "(see the appendix)\n" * (index % 5 == 4) for index in range(150))
        self.assertIn("30 of 180", self.refusal(table))


class Archives(Case):
    def test_strongest_match_is_read(self) -> None:
        members = {"version.txt": "build 17\n", "stacks.folded": FOLDED, "perf.txt": PERF, "README": "Hello"}
        for names in list(members), list(reversed(members)):
            archive = zipped({name: members[name] for name in names})
            self.assertEqual(self.stacks(archive), {"main;mix": 1000})
            ignored = self.notices(archive)["other-files"].partition("Not read")[2]
            self.assertEqual(set(re.findall("“(.*?)”", ignored)), set(members) - {"perf.txt"})
        self.assertEqual(self.stacks(zipped({"version.txt": "build 17\n", "stacks.folded": FOLDED})), self.stacks(FOLDED))

    def test_members_are_joined_as_a_directory_is(self) -> None:
        members = {"a.txt": DUMP.encode(), "b.txt.gz": gzip.compress(DUMP.encode()), "c.log": add_prefix(LOG + DUMP, "zoo-1  | ").encode()}
        for name, contents in members.items():
            self.write(contents, f"dumps/{name}")
        archive = zipped(members | {"__MACOSX/._a.txt": b"\0\5\26\7"})
        for capture in archive, self.folder / "dumps":
            self.assertEqual(self.stacks(capture), dict.fromkeys(DUMP_STACKS, 3))
            self.assertNotIn("other-files", self.notices(capture))
        self.assertEqual(json.loads(self.run_program("top", "-", "--format=json", stdin=archive).stdout)["total"], 6)

    def test_recordings_are_joined(self) -> None:
        archive = zipped({"dump.txt": DUMP, "1.jfr": SAMPLE.read_bytes(), "2.jfr": SAMPLE.read_bytes()})
        self.assertEqual(self.totals(archive), self.totals(SAMPLE.read_bytes() * 2))
        self.assertIn("Not read: “dump.txt”", self.notices(archive)["other-files"])

    def test_other_captures_in_a_directory_are_reported(self) -> None:
        self.write(DUMP, "mixed/dump.txt")
        self.write(PERF, "mixed/perf.txt")
        self.assertIn("Not read: “perf.txt”", self.notices(self.folder / "mixed")["other-files"])
