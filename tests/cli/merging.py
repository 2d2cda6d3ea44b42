"""Several captures as one profile, and the findings of a comparison."""
import json

from cli.findings import MILLISECOND, SECOND, Service
from cli.runs import RunsCase, format_perf
from support.case import SAMPLE
from support.jfr import Chunk


class Merging(RunsCase):
    def setUp(self):
        super().setUp()
        self.paths = [self.write(format_perf({"main;parse": 100, "main;load": 50}), "east/app.txt"),
                      self.write(format_perf({"main;parse": 20, "main;render": 30}), "west/app.txt")]

    def test_costs_add_up(self):
        self.assertEqual(self.selves(*self.paths), {"parse": 120e6, "load": 50e6, "render": 30e6})
        self.assertEqual([row["total"] for row in self.ask("callers", *self.paths, "parse")["rows"]], [120e6, 120e6])

    def test_file_level_keeps_equal_thread_ids_apart(self):
        rows = self.ask("breakdown", *self.paths, "--by=file,thread")["rows"]
        self.assertEqual([(row["path"], row["total"]) for row in rows],
                         [(["east/app.txt"], 150e6), (["east/app.txt", "app"], 150e6), (["west/app.txt"], 50e6), (["west/app.txt", "app"], 50e6)])
        self.assertEqual(self.run_program("breakdown", self.paths[0], "--by=file").returncode, 2)

    def test_metric_of_one_file_is_kept(self):
        sample_totals = self.totals(SAMPLE)
        info = self.ask("info", self.paths[0], SAMPLE)
        self.assertEqual({metric["id"]: metric["total"] for metric in info["metrics"]}, {"cpu-clock": 150e6, **sample_totals})
        self.assertIn("partial-metric", [notice["kind"] for notice in info["notices"]])

    def test_every_metric_doubles(self):
        for metric_id, total in self.totals(SAMPLE).items():
            self.assertEqual(self.ask("top", SAMPLE, SAMPLE, "--metric", metric_id)["total"], 2 * total)

    def test_findings_name_the_same_line(self):
        single, merged = (self.ask("findings", *paths)["findings"][0] for paths in ([SAMPLE], [SAMPLE, SAMPLE]))
        self.assertEqual((merged["kind"], merged["method"], merged["line"]), (single["kind"], single["method"], single["line"]))

    def test_gc_finding_names_the_worst_file(self):
        for name, pause_milliseconds in ("calm", 1), ("worst", 30), ("slow", 15):
            service = Service().add_pauses(100, pause_milliseconds * MILLISECOND)
            service.add_evenly("jdk.ExecutionSample", 200, "com.shop.Page.render:44")
            self.write(service.finish(duration=10 * SECOND), name)
        findings = self.ask("findings", self.folder / "calm", "worst", "slow")["findings"]
        self.assertRegex(next(finding["title"] for finding in findings if finding["kind"] == "gc"), r"^worst: .*3\.00 s.*; similar in 1 more$")

    def test_events_are_reported_for_each_file(self):
        self.assertEqual([part["report"] for part in self.ask("events", SAMPLE, SAMPLE)], [self.ask("events", SAMPLE)] * 2)

    def test_executable_named_like_a_method_is_no_capture(self):
        self.write("", "parse").chmod(0o755)
        self.assertEqual([row["name"] for row in self.ask("lines", self.paths[0], "parse")["rows"]], ["parse"])

    def test_export_never_replaces_a_capture(self):
        first, second = self.write("a;b 1\n", "first.folded"), self.write("a;c 2\n", "second.folded")
        for arguments in ([first, second], ["--before", first, second, "--after", first], ["--before", first, "--after", first, second]):
            self.assertNotEqual(self.run_program("export", *arguments, "--force", "-o", second).returncode, 0)
            self.assertEqual(second.read_text(), "a;c 2\n")
        self.assertEqual(self.run_program("export", first, second, "-o", "sum.folded").returncode, 0)
        self.assertEqual(self.stacks(self.folder / "sum.folded"), {"a;b": 1, "a;c": 2})

    def test_error_names_the_file(self):
        self.assertIn(b"corrupt: ", self.run_program("top", self.paths[0], self.write("\0\1\2", "corrupt")).stderr)


class ChangeFindings(RunsCase):
    UNCHANGED = (("main;load", 600), ("main;save", 500), ("main;log", 400))

    def list_findings(self, before, after):
        before_path, after_path = (self.write(format_perf({**dict(self.UNCHANGED), **counts}, seconds), name)
                                   for counts, seconds, name in ((before, 1, "before"), (after, 2, "after")))
        findings = self.ask("findings", after_path, "--baseline", before_path)["findings"]
        return [(finding["kind"], finding["severity"], finding["method"]) for finding in findings]

    def test_regression(self):
        self.assertEqual(self.list_findings({"main;parse": 300}, {"main;parse": 1500}), [("regression", "high", "parse")])

    def test_speedup_is_no_regression_of_the_others(self):
        self.assertEqual(self.list_findings({"main;parse": 3000}, {"main;parse": 300}), [("improvement", "info", "parse")])

    def test_share_that_mostly_fell_because_of_a_regression_is_no_improvement(self):
        findings = self.list_findings({"main;parse": 300, "main;sign": 1000}, {"main;parse": 3000, "main;sign": 880})
        self.assertEqual(findings, [("regression", "high", "parse")])

    def test_noise_is_no_finding(self):
        self.assertEqual(self.list_findings({"main;parse": 300}, {"main;parse": 380}), [("no-change", "info", None)])

    def test_only_the_outermost_new_method_is_reported(self):
        self.assertEqual(self.list_findings({}, {"main;audit;hash": 900, "main;audit": 10}), [("new-code", "high", "audit")])

    def test_vanished_code(self):
        self.assertEqual(self.list_findings({"main;audit;hash": 900}, {}), [("vanished-code", "info", "main")])

    def test_inlining(self):
        calls, inlined = {"main;parse;scan": 900, "main;parse": 100}, {"main;parse": 1000}
        self.assertEqual(self.list_findings(calls, inlined), [("inlining", "info", "parse")])
        self.assertEqual(self.list_findings(inlined, calls), [("inlining", "info", "parse")])

    def test_moved_method(self):
        self.assertEqual(self.list_findings({"main;load;hash": 900}, {"main;save;hash": 900}), [("moved-code", "info", "save")])

    def test_regression_spread_below_one_path(self):
        before, after = ({f"main;render;step{index}": count for index in range(30)} for count in (20, 60))
        self.assertEqual(self.list_findings(before, after), [("path-regression", "high", "render")])

    def test_library_cost_is_charged_to_the_own_line(self):
        for name, library_count in ("before", 100), ("after", 900):
            chunk = Chunk()
            total, load = chunk.method("shop.Cart", "total"), chunk.method("shop.Cart", "load")
            library_stack = chunk.stack(chunk.frame(chunk.method("java.util.HashMap", "get"), 5), chunk.frame(total, 12))
            for stack, count in (library_stack, library_count), (chunk.stack(chunk.frame(total, 10)), 200), (chunk.stack(chunk.frame(load, 30)), 900):
                for _ in range(count):
                    chunk.sample(stack)
            self.write(chunk.finish(), name)
        process = self.run_program("findings", "--before", "before", "--after", "after", "--format=json", "--fail-on=high")
        finding = json.loads(process.stdout)["findings"][0]
        self.assertEqual((process.returncode, finding["kind"], finding["method"], finding["line"]), (3, "regression", "shop.Cart.total", 12))
        for output_format in "table", "markdown":
            output = self.run_program("diff", "before", "after", "--format", output_format).stdout.decode().replace("\\", "")
            self.assertRegex(output, r"\n- Cart.total costs more, by 67 % .*:12\n")
