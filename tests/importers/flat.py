"""The flat reports: TPROF, AIX tprof and OProfile."""
from support.case import Case, ROOT

FIXTURES = ROOT / "tests/fixtures"


class Report(Case):
    def lines(self, capture, *options):
        return {(row["name"], row["line"]): row["self"] for row in self.ask("lines", capture, *options)["rows"] if row["line"]}

    def instructions(self, capture, method, *options):
        return [(row["instruction"].split()[0], row["self"]) for row in self.ask("disassemble", capture, method, *options)["rows"]]


class Tprof(Report):
    OUT, MICRO = ((FIXTURES / name).read_text() for name in ("tprof.out", "tprof.micro"))

    def test_one_section_is_read_and_clipped_rows_are_kept(self):
        self.assertEqual(self.selves(self.OUT), {"sum": 35, "shop.Cart.total": 30, "native_safe_halt": 29, "[unknown]": 4, "[other]": 1})
        self.assertEqual(self.totals(self.OUT), {"ticks": 100})
        self.assertEqual(self.groups(self.OUT, "module")["libsum.so"], 40)
        self.assertEqual(self.notices(self.OUT), {})

    def test_ids_are_hex(self):
        rows = {row["id"]: (row["path"], row["total"]) for row in self.ask("breakdown", self.OUT, "--by=process,thread")["rows"] if len(row["path"]) == 2}
        self.assertEqual(rows[0x5ec], (["my_shop", "main"], 50))
        self.assertEqual(rows[0x5ed][1], 20)

    def test_micro_without_evidence_of_x86_is_not_decoded(self):
        power = self.MICRO.split("### MOD 40")[0] + "### MOD 5 100.00 /opt/libsum.so\n### SYM 5 100.00 sum 1000 8\nT: 4 3 5\nC: 0 7c6322144e800020\n"
        self.assertEqual(self.totals(power), {"ticks": 5})
        self.assertNotIn(b"jl", self.run_program("disassemble", self.write(power), "sum").stdout)
        self.assertIn(b"jl", self.run_program("disassemble", self.write(power.replace("T: 4", "T: 3")), "sum").stdout)

    def test_micro_has_lines_and_code(self):
        self.assertEqual(self.totals(self.MICRO), {"ticks": 70})
        self.assertEqual(self.lines(self.MICRO), {("sum", 3): 5, ("sum", 4): 30, ("shop.Cart.total", 12): 20, ("shop.Cart.total", 13): 10})
        self.assertEqual([row for row in self.instructions(self.MICRO, "sum") if row[1]], [("movq", 5), ("popq", 30)])
        self.assertEqual(self.instructions(self.MICRO, "Cart.total"), [("nop", 20), ("retq", 0), ("nop", 0), ("retq", 10)])

    def test_merged_parts_are_joined_only_where_that_is_exact(self):
        noise = "JPROF banner\n00000001 00000002 7f001000 20 1 shop/Cart.total(I)J\nTNM: 1 5ec main START\n"
        for merged in (self.OUT + noise + self.MICRO + noise, self.MICRO + noise + self.OUT):
            self.assertEqual(self.totals(merged), {"ticks": 100, "ticks-by-offset": 100})
            self.assertEqual(self.lines(merged, "--thread=main"), {("shop.Cart.total", 12): 20, ("shop.Cart.total", 13): 10})
            self.assertEqual(self.lines(merged, "--metric=ticks-by-offset")["sum", 4], 30)
            self.assertEqual(list(self.notices(merged)), ["separate-breakdowns"])

    def test_any_order_of_levels(self):
        report = ")) Module_Process\nLAB TKS %%% NAMES\nMOD 9 90.00 vmlinux\n PID 6 60.00 a_0010_1\n PID 3 30.00 a_0010_0\n"
        self.assertEqual(self.groups(report, "process,detail"), {"a": 9, "a;CPU 1": 6, "a;CPU 0": 3})

    def test_damage_is_placed(self):
        self.assertIn("line 40", self.notices(self.OUT.replace("SYM     15", "SYM     1x"))["unparsed-lines"])
        self.assertIn("line 40", self.notices(self.OUT.replace("SYM     15", "#?!     15"))["unparsed-lines"])
        self.assertIn("line 42", self.notices(self.OUT[:self.OUT.index("    TID     20")])["incomplete-file"])
        self.assertIn("inconsistent-totals", self.notices(self.OUT.replace("SYM     15", "SYM     95")))


class AixTprof(Report):
    PROF = (FIXTURES / "aix-tprof.prof").read_text()

    def test_breakdowns_stay_apart(self):
        self.assertEqual(self.totals(self.PROF), {"ticks": 2000, "ticks-by-thread": 2000})
        self.assertEqual(set(self.notices(self.PROF)), {"rounded-values", "separate-breakdowns"})
        self.assertEqual(self.groups(self.PROF, "process,module", "--metric=ticks-by-thread"),
                         {"./java": 1200, "./java;Shared": 900, "./java;[kernel]": 200, "./java;User": 100, "wait": 800, "wait;[kernel]": 800})

    def test_subroutines(self):
        selves = self.selves(self.PROF)
        self.assertEqual([selves[name] for name in ("waitproc", "vm_fault", "Sum::add", "_ptrgl")], [800, 200, 600, 90])
        modules = self.groups(self.PROF, "module")
        self.assertEqual([modules[name] for name in ("[kernel]", "libsum.so", "libc.a[shr.o]")], [1000, 700, 200])

    def test_ticks(self):
        report = "Total Ticks For All Processes (/bin/a) = 12\n\nSubroutine Ticks % Source Address Bytes\n===== == = = = =\n.f 9 75.00 f.c 1a0 2c\n"
        self.assertEqual(self.selves(report), {"f": 9, "[other]": 3})

    def test_damage_is_placed(self):
        self.assertIn("line 22", self.notices(self.PROF.replace("40.00 dispatch.c", "4x.00 dispatch.c"))["unparsed-lines"])

    def test_etm_is_explained(self):
        self.assertIn("open the .prof", self.refusal('<?xml version="1.0"?>\n<anything/>\n'))


class Oprofile(Report):
    XML, DETAILS, SUMMARY = ((FIXTURES / name).read_text() for name in ("oprofile.xml", "oprofile-details.txt", "oprofile-summary.txt"))

    def test_xml_keeps_events_apart_and_adds_cpus(self):
        self.assertEqual(self.totals(self.XML), {"CPU_CLK_UNHALTED": 21000, "INST_RETIRED": 2000})
        self.assertEqual(self.selves(self.XML), {"sum": 13000, "shop.Cart.<init>": 5000, "[unknown]": 2000, "[other]": 1000})
        self.assertEqual(self.groups(self.XML, "process,detail"), {"shop": 21000, "shop;CPU 0": 16000, "shop;CPU 1": 5000})
        self.assertEqual(list(self.notices(self.XML)), ["no-stacks"])

    def test_xml_details_belong_to_their_thread(self):
        self.assertEqual(self.lines(self.XML), {("sum", 3): 9000, ("sum", 40): 4000})
        self.assertEqual(self.lines(self.XML, "--thread=8"), {("sum", 3): 3000})
        self.assertEqual(self.instructions(self.XML, "sum"), [("pushq", 0), ("movq", 9000), ("popq", 4000), ("retq", 0)])

    def test_xml_with_plain_bytes(self):
        self.assertEqual(self.selves(self.XML.encode().replace(b'"sum"', b'"s\xfcm"'))["s?m"], 13000)

    def test_xml_loads_no_entities(self):
        secret = self.write("hidden", "secret")
        declared = self.XML.replace("<profile", f'<!DOCTYPE profile [<!ENTITY e SYSTEM "{secret}">]>\n<profile').replace("16</count>", "&e;</count>")
        self.assertIn("document type", self.refusal(declared))

    def test_xml_damage_is_placed(self):
        self.assertIn("line 15: a count is not a number", self.refusal(self.XML.replace("16</count>", "x</count>")))
        self.assertRegex(self.notices(self.XML[:self.XML.index("<detailtable>")])["incomplete-file"], "line 61: the file ends")

    def test_text_columns(self):
        self.assertEqual(self.totals(self.DETAILS), {"CPU_CLK_UNHALTED": 20000, "INST_RETIRED": 2000})
        self.assertEqual(self.groups(self.DETAILS, "module"), {"shop": 10000, "JITCODE": 6000, "[kernel]": 3000, "[anon]": 1000})
        self.assertEqual(self.lines(self.DETAILS), {("sum", 3): 6000, ("sum", 40): 4000})
        self.assertIn("line 7", self.notices(self.DETAILS.replace("00401001 6 ", "00401001 x "))["unparsed-lines"])

    def test_text_by_cpu(self):
        report = "Counted CYCLES events () count 10\nSamples on CPU 0\nSamples on CPU 1\nsamples % samples % symbol name\n3 100.0 4 100.0 f\n"
        self.assertEqual(self.groups(report, "detail"), {"CPU 0": 30, "CPU 1": 40})

    def test_summary(self):
        self.assertEqual(self.groups(self.SUMMARY, "thread,module"),
                         {"shop": 80, "shop;libc.so.6": 50, "shop;shop": 30, "no-vmlinux": 20, "no-vmlinux;[kernel]": 20})

    def test_pairs_make_no_stacks(self):
        rule = "-" * 79
        report = f"Profiling through timer interrupt\nsamples  %  symbol name\n{rule}\n  9 100.0 main\n5 100.0 f\n  5 60.0 f [self]\n  3 40.0 g\n{rule}\n"
        self.assertEqual(self.stacks(report), {"f": 5})
        self.assertIn("pairs", self.notices(report)["no-stacks"])
