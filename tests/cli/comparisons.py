"""diff, and ratios."""
import collections
import random

from support.case import SAMPLE, Case


def perf(counts, seconds=1.0, period=1000000, thread="app", start=0.0, event="cpu-clock", module="/bin/app"):
    names = [name for name, count in counts.items() for _ in range(count)]
    return "".join(f"{thread} {len(thread)} {1 + start + seconds * i / (len(names) - 1):.6f}: {period} {event}:\n\t1 {name} ({module})\n\t2 main ({module})\n\n" for i, name in enumerate(names))


class ComparisonsTest(Case):
    def diff(self, before, after, *options):
        rows = self.ask("diff", self.write(before, "before"), self.write(after, "after"), *options)["rows"]
        return {row["name"]: (round(row["change"], 3), row["significant"]) for row in rows if row["before"] or row["after"]}

    def test_changes_are_in_points_and_vanished_code_is_listed(self):
        self.assertEqual(self.diff(perf({"heavy": 600, "gone": 100, "same": 300}), perf({"heavy": 400, "fresh": 980, "same": 620}, module="/new/app-2")),
                         {"fresh": (49, True), "heavy": (-40, True), "gone": (-10, True), "same": (1, False)})

    def test_a_longer_run_is_no_change_unless_the_basis_says_so(self):
        before, after = perf({"a": 300, "b": 100}), perf({"a": 900, "b": 300}, seconds=3)
        self.assertEqual(self.diff(before, after), {"a": (0, False), "b": (0, False)})
        self.assertEqual(self.diff(before, after, "--basis=absolute"), {"a": (600e6, True), "b": (200e6, True)})
        self.assertEqual({name: (abs(change) < 1, significant) for name, (change, significant) in self.diff(before, after, "--basis=per-second").items()}, {"a": (True, False), "b": (True, False)})

    def test_another_sampling_rate_is_no_change(self):
        self.assertEqual(self.diff(perf({"a": 300, "b": 100}), perf({"a": 1230, "b": 400}, period=250000), "--basis=absolute"), {"a": (7.5e6, False), "b": (0, False)})

    def test_false_alarms_are_rare_and_real_changes_are_found(self):
        chance = random.Random(7)
        names, weights = [f"m{i}" for i in range(40)], [1 / (i + 1) for i in range(40)]

        def alarms(later):
            runs = [perf(collections.Counter(chance.choices(names, side, k=size))) for side, size in ((weights, 500), (later, 800))]
            return {name for name, (_, significant) in self.diff(*runs).items() if significant}
        self.assertLessEqual(sum(bool(alarms(weights)) for _ in range(100)), 5)
        self.assertIn("m3", alarms([*weights[:3], 1, *weights[4:]]))

    def test_names_match_across_runs_and_formats(self):
        before = "a.B.lambda$go$0 30\njdk.proxy1.$Proxy4.get 20\nparse.isra.0 50\n"
        after = perf({"void a.B.lambda$go$3(int)": 60, "int jdk.proxy2.$Proxy9.get()": 40}, module="/tmp/perf-1.map") + perf({"parse.constprop.1": 70, "parse.cold": 30})
        self.assertEqual(self.diff(before, after), dict.fromkeys(["a.B.lambda$go", "jdk.proxy.$Proxy.get", "parse"], (0, None)))
        done = self.run_program("diff", "before", "after", "--basis=absolute")
        self.assertEqual(done.returncode, 2)
        self.assertIn(b"different units", done.stderr)

    def test_modules_of_one_name_in_two_directories_stay_apart(self):
        before, after = (self.write(f"main (main.py:1);load (orders/__init__.py:3) {orders}\nmain (main.py:1);load (users/__init__.py:3) {users}\n", name) for name, orders, users in (("before", 70, 30), ("after", 20, 80)))
        self.assertEqual(sorted((row["before"], row["after"]) for row in self.ask("diff", before, after)["rows"] if row["name"] == "load"), [(30, 80), (70, 20)])

    def test_two_columns_have_no_verdict(self):
        capture = self.write("main;a 75 10\nmain;b 25 0\nmain;c 0 30\n")
        answer = self.ask("diff", capture)
        self.assertEqual((answer["before_total"], answer["total"], answer["basis"]), (100, 40, "share"))
        self.assertEqual([[row[key] for key in ("name", "before", "after", "change", "significant")] for row in answer["rows"][:3]],
                         [["c", 0, 30, 75, None], ["a", 75, 10, -50, None], ["b", 25, 0, -25, None]])
        self.assertIn(b"cannot be told from noise", self.run_program("diff", capture).stderr)

    def test_exact_traces_need_no_test(self):
        trace = " Units :: RAW_CYCLES\n 0 > J:a/B.run()V 00000001_main\n 10 > J:a/B.add()V 00000001_main\n {} < J:a/B.add()V 00000001_main\n 0 < J:a/B.run()V 00000001_main\n"
        self.assertEqual(self.diff(trace.format(5), trace.format(6), "--basis=absolute"), {"a.B.add": (1, True), "a.B.run": (0, False)})

    def test_two_parts_of_one_file(self):
        capture = self.write(perf({"a": 300, "b": 100}) + perf({"a": 100, "b": 300}, thread="late", start=2))
        for options in (("--baseline-thread=app", "--thread=late"), ("--baseline-to=1.5", "--from=1.5")):
            self.assertEqual([(row["name"], row["change"], row["significant"]) for row in self.ask("diff", capture, *options)["rows"][:2]], [("b", 50, True), ("a", -50, True)])
        self.assertEqual(self.run_program("diff", capture).returncode, 2)

    def test_every_metric_of_a_recording_equals_itself(self):
        for metric, total in self.totals(SAMPLE).items():
            answer = self.ask("diff", SAMPLE, SAMPLE, "--metric", metric)
            self.assertEqual((answer["total"], answer["before_total"], {row["change"] for row in answer["rows"]}), (total, total, {0}))

    def test_fail_above_ignores_noise(self):
        self.write(perf({"a": 600, "b": 400}), "before")
        self.write(perf({"a": 400, "b": 600}), "worse")
        self.write(perf({"a": 4, "b": 6}), "brief")
        self.assertEqual([self.run_program("diff", "before", after, "--fail-above", limit).returncode for after, limit in (("worse", 19), ("worse", 21), ("brief", 5))], [3, 0, 0])

    def test_fail_above_passes_a_share_that_rose_because_others_fell(self):
        self.write("a 4000\nb 3000\nc 2000\nd 1000\n", "before")
        cases = {"a 400\nb 3000\nc 2000\nd 1000\n": 0, "a 400\nb 300\nc 200\nd 1000\n": 0, "a 800\nb 6000\nc 4000\nd 2000\n": 0, "a 8000\nb 6000\nc 4000\nd 2000\n": 0,
                 "a 4000\nb 3000\nc 2000\nd 2500\n": 3, "a 8000\nb 6000\nc 4000\nd 5000\n": 3, "a 4000\nb 3000\nc 2000\nd 1000\nnew 1500\n": 3, "a 400\nb 3000\nc 2000\nd 2500\n": 3}
        self.assertEqual({after: self.run_program("diff", "before", self.write(after, "after"), "--fail-above=5").returncode for after in cases}, cases)
        self.assertIn(b"other methods cost less", self.run_program("diff", "before", self.write(next(iter(cases)), "after"), "--fail-above=5").stderr)

    def test_metrics_of_different_meaning_are_not_compared(self):
        def compare(before_event, after_event):
            return self.run_program("diff", self.write(perf({"a": 60, "b": 60}, event=before_event), "before"), self.write(perf({"a": 60, "b": 60}, event=after_event), "after"))
        for events in ("cycles", "instructions"), ("cpu-clock", "page-faults"), ("cache-misses", "branch-misses"):
            done = compare(*events)
            self.assertEqual(done.returncode, 1)
            self.assertRegex(done.stderr.decode(), "no metric in common.*“{}”.*“{}”".format(*events))
        for events in ("cycles:P", "cpu-clock"), ("page-faults:u", "page-faults"):
            done = compare(*events)
            self.assertEqual(done.returncode, 0)
            self.assertRegex(done.stderr.decode(), "“{}” of before is compared with the metric “{}” of after".format(*events))
        self.assertNotIn(b"is compared with", compare("cycles", "cycles").stderr)

    def test_the_metric_limit_applies_to_each_capture(self):
        capture = "".join(f"app 7 1.{index:06d}: 1000 probe:event{index}:\n\t1 parse (/bin/app)\n\n" for index in range(5001))
        self.assertEqual(self.diff(capture, capture, "--metric=probe:event5000"), {"parse": (0, False)})

    def test_an_error_names_the_right_file(self):
        self.write("a 1\n", "good")
        for files in (("absent", "good"), ("good", "absent")):
            self.assertRegex(self.run_program("diff", *files).stderr, b"^emberline: absent: ")

    def test_a_ratio_is_of_sums_and_doubtful_on_few_samples(self):
        capture = self.write(perf({"a": 50, "b": 2}, period=100, event="cycles") + perf({"a": 50}, period=500, event="cycles") + perf({"a": 100, "b": 1}, period=200, event="instructions"))
        self.assertEqual([(row["name"], row["ratio"], row["reliable"]) for row in self.ask("top", capture, "--ratio=instructions")["rows"]], [("a", 1.5, True), ("b", 1, False), ("main", None, False)])
