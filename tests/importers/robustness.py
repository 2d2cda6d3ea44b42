import gzip

from importers.perf import chain
from support import fixtures, generate
from support.case import Case
from support.jfr import Chunk, record, varint


class Threads(Case):
    def test_results_do_not_depend_on_the_number_of_threads(self):
        commands = [["info"], ["top", "--limit=0"], ["lines", "--limit=0"], ["tree", "--limit=300"], ["tree", "--invert", "--limit=300"], ["breakdown", "--limit=0", "--by=process,thread,package"], ["stacks", "handleRequest0"]]
        for name, make in generate.GENERATORS.items():
            pieces, total = make(5_000_000 if name == "jfr" else 2_500_000)
            path = self.write(b"".join(pieces), name)
            self.assertEqual(self.ask("top", path)["total"], total)
            self.assertEqual(self.ask("top", gzip.compress(path.read_bytes(), 1)), self.ask("top", path))
            for command in commands[:6 if name == "flat.perf" else 7]:
                with self.subTest(name, command=command):
                    runs = [self.run_program(command[0], path, *command[1:], "--format=json", EMBERLINE_THREADS=str(n)) for n in (1, 2, 7)]
                    self.assertEqual({(run.returncode, run.stdout, run.stderr) for run in runs}, {(0, runs[0].stdout, runs[0].stderr)})

    def test_fractions_in_a_late_block(self):
        self.assertEqual(self.selves("a;b 2\n" * 200_000 + "a;c 0.5\n"), {"b": 400_000, "c": 0.5})


class Damage(Case):
    def test_a_type_that_contains_itself(self):
        chunk = Chunk(types={"Loop": "next:Loop"}).sample("A.a")
        chunk.checkpoint()
        chunk.pools["Loop"] = [b"\1"]
        data = chunk.finish()
        self.assertEqual(self.selves(data), {"A.a": 1})
        self.assertIn("incomplete-file", self.notices(data))

    def test_a_chunk_cut_at_a_flush_and_more_damage(self):
        chunk = Chunk().sample("A.early")
        chunk.flush()
        length = 68 + len(chunk.body)
        data = chunk.sample("A.late").finish()[:length] + Chunk().sample("B.b").finish() + b"junk"
        self.assertEqual(self.selves(data), {"A.early": 1, "B.b": 1})
        self.assertIn("cut short", self.notices(data)["incomplete-file"])

    def test_an_absurd_size_is_damage(self):
        data = Chunk().add("profiler.LiveObject", "A.a", allocationSize=24).add("profiler.LiveObject", "A.b", allocationSize=2**62).finish()
        self.assertEqual(self.selves(data), {"A.a": 24})
        self.assertIn("damaged", self.notices(data)["incomplete-file"])

    def test_a_string_must_lie_in_its_record(self):
        chunk = Chunk(events={"jdk.FileRead": "duration:long path:java.lang.String"})
        chunk.body += record(chunk.ids["jdk.FileRead"], b"\5\3" + varint(50))
        data = chunk.sample("A.a").finish()
        self.assertEqual(self.totals(data), {"cpu": 1})
        self.assertIn("byte 68", self.notices(data)["incomplete-file"])

    def test_metrics_that_are_shown_alike_are_one(self):
        text = b"".join(chain("f").encode().replace(b"cycles", name) for name in (b"a\xfe", b"a\xff"))
        data = b"".join(Chunk(events={name: "stackTrace:jdk.types.StackTrace*"}).add(name, "A.a").finish() for name in ("a\1", "a\2"))
        for capture in text, data:
            self.assertEqual(self.totals(capture), {"a\ufffd": 2})

    def test_perf_text_cut_between_the_lines_of_a_chain(self):
        whole = chain("f", "g", "main")
        for n_lines in 1, 2, 3:
            text = whole + "".join(whole.splitlines(keepends=True)[:n_lines])
            self.assertEqual(self.stacks(text), {"main;g;f": 1})
            self.assertIn("incomplete-file", self.notices(text))
        self.assertEqual(self.stacks((whole * 2)[:-1]), {"main;g;f": 2})

    def test_two_columns_are_seen_wherever_the_head_ends(self):
        self.assertEqual(self.totals("# comment.\n" + "".join(f"a;b{index} 1 2\n" for index in range(40_000))), {"before": 40_000, "after": 80_000})

    def test_reports_cut_in_their_last_line(self):
        cuts = [("aix-tprof.prof", "Total % Fo"), ("aix-tprof.prof", "Processes (KE"), ("aix-tprof.prof", ".waitproc  "), ("jstack.txt", '"VM Thr'),
                ("oprofile-summary.txt", "50 62."), ("perf-stat.csv", ",,instructi"), ("tprof.micro", "MOD 40 40.00 "), ("pprof.pb", "2\3cpu")]
        for name, last in cuts:
            whole = (fixtures.FOLDER / name).read_bytes()
            with self.subTest(name, last=last):
                self.assertIn("incomplete-file", self.notices(whole[:whole.index(last.encode()) + len(last)]))

    def test_perf_text_without_chains_cut_in_a_line(self):
        line = "             app     7     1.000000:          5 cycles:      55ec83944268 add+0x38 (/app)\n"
        for length in 48, 56, 70:
            self.assertEqual(self.selves(line + line[:length]), {"add": 5})
            self.assertIn("incomplete-file", self.notices(line + line[:length]))
