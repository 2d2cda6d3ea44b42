"""Comparisons of several runs a side: their error rates, the gate, and lines across edits."""
import collections
import json
import random
import subprocess

from support.case import Case
from support.jfr import Chunk

METHOD_COUNT = 40
SAMPLE_COUNT = 1500
TRIAL_COUNT = 40


def format_perf(counts, seconds=1.0, generator=None):
    """A key of `counts` is a stack, root first, separated by semicolons."""
    stacks = [stack for stack, count in counts.items() for _ in range(count)]
    (generator or random.Random(1)).shuffle(stacks)
    return "".join(f"app 1 {1 + seconds * index / (len(stacks) - 1):.6f}: 1000000 cpu-clock:\n"
                   + "".join(f"\t1 {name} (/bin/app)\n" for name in reversed(stack.split(";"))) + "\n" for index, stack in enumerate(stacks))


class RunsCase(Case):
    def run_diff(self, before, after, *options):
        paths = [[self.write(text, f"{side}/{index}") for index, text in enumerate(texts)] for side, texts in (("before", before), ("after", after))]
        return self.run_program("diff", "--before", *paths[0], "--after", *paths[1], *options)

    def query_diff(self, before, after, *options):
        process = self.run_diff(before, after, "--format=json", "--limit=0", *options)
        self.assertEqual(process.returncode, 0, process.stderr)
        return json.loads(process.stdout)


class Simulation(RunsCase):
    """Each method's cost varies by 10 % from run to run, on top of sampling error. docs/comparing.md has these counts."""

    def simulate_run(self, generator, slowdown):
        weights = [generator.lognormvariate(0, 0.1) / (index + 1) * (slowdown if index == 1 else 1) for index in range(METHOD_COUNT)]
        count = round(SAMPLE_COUNT * sum(weights) / sum(1 / (index + 1) for index in range(METHOD_COUNT)))
        counts = collections.Counter(generator.choices([f"method{index}" for index in range(METHOD_COUNT)], weights, k=count))
        return format_perf(counts, count / 1000, generator)

    def list_discoveries(self, run_count, slowdown):
        generator = random.Random(20)
        for _ in range(TRIAL_COUNT):
            sides = [[self.simulate_run(generator, factor) for _ in range(run_count)] for factor in (1, slowdown)]
            yield {row["name"] for row in self.query_diff(*sides)["rows"] if row["significant"]}

    def test_false_alarms(self):
        for run_count in 1, 4:
            self.assertLessEqual(sum(bool(names) for names in self.list_discoveries(run_count, 1)), 0.05 * TRIAL_COUNT)

    def test_power(self):
        for run_count, slowdown in (1, 2.5), (4, 1.6):
            self.assertGreaterEqual(sum("method1" in names for names in self.list_discoveries(run_count, slowdown)), 0.9 * TRIAL_COUNT)


class SeveralRuns(RunsCase):
    def test_run_is_the_unit_of_the_test(self):
        def create_runs(counts):
            return [format_perf({"a": count, "b": 2000 - count}) for count in counts]

        steady = self.query_diff(create_runs([800, 800, 800, 800]), create_runs([1000, 1000, 1000, 1000]))["rows"][0]
        erratic = self.query_diff(create_runs([400, 1200, 500, 1100]), create_runs([600, 1400, 700, 1300]))["rows"][0]
        self.assertEqual([(abs(round(row["change"], 6)), row["significant"]) for row in (steady, erratic)], [(10, True), (10, False)])
        self.assertEqual((round(steady["before_spread"], 6), round(erratic["before_spread"], 2)), (0, 20.41))
        self.assertLess(steady["margin"], 10)
        self.assertGreater(erratic["margin"], 10)

    def test_absolute_basis_compares_average_runs(self):
        result = self.query_diff([format_perf({"a": 100})] * 4, [format_perf({"a": 150})] * 2, "--basis=absolute")
        self.assertEqual((result["before_runs"], result["runs"], result["overall"]["ratio"], result["rows"][0]["change"]), (4, 2, 1.5, 50e6))

    def test_directory_of_fifty_runs(self):
        self.run_diff([format_perf({"a": 20, "b": 20})] * 50, [format_perf({"a": 30, "b": 20})] * 50)
        result = json.loads(self.run_program("diff", "--before=before", "--after=after", "--format=json").stdout)
        self.assertEqual((result["before_runs"], result["runs"], result["rows"][0]["significant"]), (50, 50, True))

    def test_error_names_the_run(self):
        process = self.run_diff([format_perf({"a": 5})], [format_perf({"a": 5}), "\0\1\2"])
        self.assertEqual(process.returncode, 1)
        self.assertIn(b"after/1: ", process.stderr)
        self.assertEqual(self.run_program("diff", "--before", "before/0").returncode, 2)

    def test_weak_evidence_suggests_more_runs(self):
        counts = {f"m{index}": 50 for index in range(20)}
        process = self.run_diff([format_perf(counts)], [format_perf({**counts, "m0": 95})])
        self.assertRegex(process.stderr.decode(), r"The evidence that m0 changed is weak\. About \d runs a side")

    def test_markdown_keeps_names_as_text(self):
        output = self.run_diff([format_perf({"a|b<c>@d": 100, "e": 900})], [format_perf({"a|b<c>@d": 900, "e": 900})], "--format=markdown").stdout.decode()
        self.assertTrue(output.startswith("The total of a run changed by +80.0 %"), output)
        self.assertIn("**+40.0 pt**", output)
        self.assertIn(r" a\|b\<c\>@&NoBreak;d |", output)


class Gate(RunsCase):
    def run_gate(self, before, after):
        process = self.run_diff([before] * 4, [after] * 4, "--fail-above=10")
        return process.returncode, process.stderr.decode()

    def test_regression_spread_below_one_caller(self):
        def create_run(count, seconds):
            return format_perf({**{f"main;render;step{index}": count for index in range(30)}, "main;parse": 300, "main;load": 200}, seconds)

        status, message = self.run_gate(create_run(20, 1.1), create_run(36, 1.6))
        self.assertEqual(status, 3)
        self.assertIn("The cost of render with all that it calls grew by 43.6 %", message)

    def test_method_that_moves_to_another_caller_passes(self):
        before, after = (format_perf({f"main;{caller};sort": 600, "main;render;draw": 200, "main;load;read": 200}) for caller in ("load", "render"))
        self.assertEqual(self.run_gate(before, after)[0], 0)

    def test_everything_slower_fails_only_at_equal_length(self):
        before, counts = format_perf({"a": 500, "b": 500}, 2), {"a": 750, "b": 750}
        self.assertIn("The overall cost grew by 50.0 %", self.run_gate(before, format_perf(counts, 2))[1])
        self.assertEqual(self.run_gate(before, format_perf(counts, 3))[0], 0)


class LinesAcrossEdits(Case):
    BODY = "package shop;\nclass Cart {{\n  void total() {{\n{}    load();\n    {}\n    save();\n  }}\n}}\n"

    def setUp(self):
        super().setUp()
        for name, counts in (("before.jfr", {4: 10, 5: 20, 6: 30}), ("after.jfr", {4: 5, 6: 11, 7: 21, 8: 31})):
            chunk = Chunk()
            for line, count in counts.items():
                for _ in range(count):
                    chunk.sample(chunk.stack(chunk.frame(chunk.method("shop.Cart", "total"), line)))
            self.write(chunk.finish(), f"captures/{name}")
        self.write(self.BODY.format("", "add(1);"), "old/shop/Cart.java")
        self.write(self.BODY.format("    check();\n    // Loads the items.\n", "add(2);"), "new/shop/Cart.java")

    def list_lines(self, *options):
        rows = self.ask("lines", self.folder / "captures/after.jfr", "--baseline=captures/before.jfr", "--source-root=new", *options)["rows"]
        return {row["line"]: (row["before"], row["after"]) for row in rows if row["before"] or row["after"]}

    def test_lines_follow_a_text_diff(self):
        self.assertEqual(self.list_lines("--baseline-source-root=old"), {4: (0, 5), 6: (10, 11), 7: (20, 21), 8: (30, 31)})

    def test_earlier_source_from_git(self):
        source = self.folder / "new/shop/Cart.java"
        text = source.read_text()
        source.write_text((self.folder / "old/shop/Cart.java").read_text())
        for arguments in (["init"], ["add", "."], ["-c", "user.name=test", "-c", "user.email=test@example.org", "commit", "--message=Add Cart"]):
            subprocess.run(["git", "-C", self.folder / "new", *arguments], check=True, capture_output=True)
        source.write_text(text)
        self.assertEqual(self.list_lines("--baseline-revision=HEAD")[7], (20, 21))

    def test_moved_lines_are_not_paired_without_the_earlier_source(self):
        self.assertEqual(self.list_lines(), {None: (60, 0), 4: (0, 5), 6: (0, 11), 7: (0, 21), 8: (0, 31)})
