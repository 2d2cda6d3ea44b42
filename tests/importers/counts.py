"""perf stat, and the figures of the counters subcommand."""
from support.case import Case, ROOT, SAMPLE

FIXTURES = ROOT / "tests/fixtures"
TEXT, CSV, JSON = ((FIXTURES / f"perf-stat.{ending}").read_text() for ending in ("txt", "csv", "json"))


def totals(*lines):
    return " Performance counter stats for 'a':\n\n" + "".join(f"    {line}\n" for line in lines) + "\n  1.000000000 seconds time elapsed\n"


class PerfStat(Case):
    def test_totals(self):
        self.assertEqual(self.totals(TEXT), {"task-clock": 1500250000, "cpu-migrations": 0, "cycles": 3e9, "instructions": 1.5e9, "branches": 200000,
                                             "branch-misses": 5000, "power/energy-pkg/": 12.34})
        self.assertEqual(set(self.notices(TEXT)), {"not-counted", "multiplexed"})
        self.assertIn("cache-misses, LLC-loads", self.notices(TEXT)["not-counted"])

    def test_locales(self):
        for count, time in (("1,234,567", "1,101.01"), ("1.234.567", "1.101,01"), ("1 234 567", "1 101,01"), ("1\u202f234\u202f567", "1\u00a0101,01"),
                            ("1'234'567", "1'101.01"), ("12,34,567", "1101.010000")):
            self.assertEqual(self.totals(totals(f"{count}      cycles", f"{time} msec task-clock")), {"cycles": 1234567, "task-clock": 1101010000})
        for line in ("38,98,msec,task-clock,0,77%,38977988,100,00,0,981,CPUs utilized", "38,98;msec;task-clock;38977988;100,00;;"):
            self.assertEqual(self.totals(line + "\n"), {"task-clock": 38980000})
            self.assertEqual(self.notices(line + "\n"), {})

    def test_intervals(self):
        self.assertEqual(self.totals(CSV), {"cycles": 1600, "instructions": 250, "cpu/event=0x3c,umask=0/": 7})
        self.assertEqual(self.groups(CSV, "thread", "--from=1", "--to=2"), {"CPU0": 900, "CPU1": 100})
        self.assertEqual(self.totals(JSON), {"task-clock": 750750000, "cycles": 4e13})

    def test_scopes(self):
        capture = totals("S0-D0-C0           2          1,000      cycles", "S0-D0-C1           2          3,000      cycles",
                         "Web Content-77             5      cycles", "9      cycles         my.slice")
        self.assertEqual(self.groups(capture, "thread"), {"S0-D0-C0": 1000, "S0-D0-C1": 3000, "Web Content": 5, "my.slice": 9})

    def test_repeats_are_not_added(self):
        self.assertEqual(self.totals(totals("5      cycles", "6      cycles")), {"cycles": 5, "cycles#2": 6})
        self.assertEqual(self.totals("     1.000000000    5      cycles\n     2.000000000    6      cycles\n" + totals("11      cycles")), {"cycles": 11})

    def test_appended_runs(self):
        self.assertEqual(self.totals(CSV + CSV)["cycles"], 3200)
        self.assertIn("2 runs", self.notices(TEXT + TEXT)["several-runs"])

    def test_damage_is_placed(self):
        self.assertIn("line 7", self.notices(CSV.replace(",900,", ",9x0,"))["unparsed-lines"])
        self.assertIn("line 4", self.notices(JSON[:-30])["incomplete-file"])
        self.assertIn("line 9", self.notices(TEXT[:TEXT.index("     " * 9 + "#    0,10") - 5])["incomplete-file"])

    def test_other_tables_are_not_claimed(self):
        for text in ("12,kg,flour,3,50.00\n13,kg,sugar,4,20.00\n", "1.000000000 2.000000000 3.5x\n2.000000000 4.000000000 1.5x\n"):
            self.assertIn("not those of", self.refusal(text))


class Counters(Case):
    def figures(self, capture, key, *options):
        return {row["name"]: row[key] for row in self.ask("counters", capture, *options)["rows"]}

    def test_missing_is_not_zero(self):
        values, states = self.figures(TEXT, "value"), self.figures(TEXT, "missing")
        self.assertEqual([(values[name], states[name]) for name in ("cpu-migrations", "cache-misses", "LLC-loads")],
                         [(0, None), (None, "not counted"), (None, "not supported")])

    def test_derived_figures(self):
        values = self.figures(TEXT, "value")
        self.assertEqual([values[name] for name in ("CPI", "IPC", "Branch miss rate", "CPUs utilized")], [2, 0.5, 0.025, 0.750125])
        self.assertEqual((self.figures(TEXT, "per_second")["cycles"], self.figures(TEXT, "running")["cycles"]), (1.5e9, 0.5))

    def test_ratios_and_rates_leave_out_missing_intervals(self):
        self.assertEqual(self.figures(CSV, "value")["CPI"], 600 / 250)
        self.assertAlmostEqual(self.figures(CSV, "per_second")["instructions"], 250 / 1.5, 3)
        self.assertEqual((self.figures(CSV, "peak")["cycles"], self.figures(CSV, "peak")["CPI"]), (1000, 4))

    def test_filters(self):
        self.assertEqual(self.figures(CSV, "value", "--thread=CPU0", "--to=1")["CPI"], 3)
        self.assertIsNone(self.figures(CSV, "value", "--from=1", "--to=2")["instructions"])

    def test_an_excerpt_does_not_start_at_zero(self):
        excerpt = "".join(f"   {time}.000000000,50,,cycles,1000000000,100.00,,\n" for time in (101, 102, 103))
        self.assertEqual(self.figures(excerpt, "per_second")["cycles"], 50)

    def test_two_runs(self):
        before = self.write(totals("1,000      cycles", "1,000      instructions", "3      page-faults"), "before")
        after = totals("3,000      cycles", "2,000      instructions")
        rows = {row["name"]: (row["before"], row["value"], row["change"]) for row in self.ask("counters", after, "--baseline", before)["rows"]}
        self.assertEqual([rows[name] for name in ("cycles", "CPI", "page-faults")], [(1000, 3000, 2), (1, 1.5, 0.5), (3, None, None)])

    def test_the_series_of_a_recording(self):
        means, peaks = self.figures(SAMPLE, "value"), self.figures(SAMPLE, "peak")
        self.assertTrue(0 < means["Heap in use"] <= peaks["Heap in use"])
