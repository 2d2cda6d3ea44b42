from support.case import Case


def sample(head, *frames):
    """Frames come leaf first. A bare name is a function of /app."""
    lines = [frame if frame.startswith("  ") else "\t%16x %s" % (0x1000 + 16 * depth, frame if " " in frame else frame + "+0x4 (/app)") for depth, frame in enumerate(frames)]
    return "\n".join([head + " ", *lines]) + "\n\n"


def chain(*frames):
    return sample("app 7 1.000000: 1 cycles:", *frames)


class Heads(Case):
    def test_layouts(self):
        heads = {"app 7 1.5: 10 cycles:": 10, "app 6/7 [003] 1.500000000:         10   cycles:": 10, "app 7 [003] K      1.5: 10 cycles:": 10, "app 7 1.5: cycles:": 1,
                 "app 7 U     2027-01-02 07:15:53.757427 1.5: 10 cycles:": 10, "app 7 cycles:": 1, "app     7         10 cycles:": 10, "app\t7 [007] 1.5:\t\t10 cycles:": 10, "app 7": 1, "app 7 1.5:": 1}
        for head, weight in heads.items():
            with self.subTest(head):
                rows = self.ask("breakdown", sample(head, "f", "main") * 2, "--by=thread,method")["rows"]
                self.assertEqual([(row["path"], row["id"], row["total"]) for row in rows], [(["app"], 7, 2 * weight), (["app", "f"], None, 2 * weight)])

    def test_chains_without_heads(self):
        self.assertEqual(self.stacks(sample("", "f", "main") * 2), {"main;f": 2})

    def test_awkward_thread_names(self):
        names = ["Worker 1", "[ET_NET 0]", "io: 3/4", "kworker/8:0", "12345", "t", "a;b (c)", "#hash", "# 1", "job 1.5:", "K", "größe"]
        text = "".join(sample(f"{name} {100 + number} 1.000001: 5 cycles:", "f") for number, name in enumerate(names + [""]))
        self.assertEqual(self.groups(text, "thread"), dict.fromkeys(names + ["[unnamed]"], 5))

    def test_name_or_period_without_a_time(self):
        self.assertEqual(self.groups(sample("Worker 1  4242 cycles:", "f"), "thread"), {"Worker 1": 1})

    def test_a_thread_is_its_tid_and_keeps_its_last_name(self):
        text = "".join(sample(f"{who} 1.0: 1 cycles:", "f") for who in ("perf-exec 5", "java 5", ":5 5", "java 6", "swapper 0 [000]", "swapper 0 [001]"))
        self.assertEqual([(row["path"], row["total"]) for row in self.ask("breakdown", text, "--by=thread")["rows"]], [(["java"], 3), (["java"], 1), (["swapper"], 1), (["swapper"], 1)])
        self.assertEqual(self.ask("top", text, "--hide-idle")["total"], 4)

    def test_events_are_apart_and_have_units(self):
        text = "".join(sample(f"a 1 1.0: {period} {event}:", "f") for period, event in ((3, "  page-faults"), (9, "cycles:uppp"), (7, "cpu-clock/freq=99,call-graph=fp/")))
        self.assertEqual([(metric["id"], metric["unit"], metric["total"]) for metric in self.ask("info", text)["metrics"]],
                         [("cpu-clock/freq=99,call-graph=fp/", "ns", 7), ("cycles:uppp", "cycles", 9), ("page-faults", "events", 3)])

    def test_hybrid_events_also_get_their_sum(self):
        text = sample("a 1 1.0: 5 cpu_atom/cycles/P:", "f") + sample("a 1 1.1: 7 cpu_core/cycles/P:", "g")
        self.assertEqual(self.totals(text), {"cycles:P": 12, "cpu_atom/cycles/P": 5, "cpu_core/cycles/P": 7})
        self.assertEqual(self.selves(text), {"f": 5, "g": 7})

    def test_header_gives_a_fixed_period_but_not_a_frequency(self):
        header = "# ========\n# event : name = cycles, , { sample_period, sample_freq } = 1000, x = 1\n# event : name = cs, , { sample_period, sample_freq } = 99, freq = 1\n# ========\n#\n"
        self.assertEqual(self.totals(header + sample("a 1 1.0: cycles:", "f") + sample("a 1 1.0: cs:", "f")), {"cycles": 1000, "cs": 1})

    def test_one_event_with_chains_and_one_without(self):
        flat = "%16s 1 1.0:          3 faults:      55ec83944268 add+0x38 (/app)\n  add.c:3\n|3    int add (void)\n" % "a"
        text = flat + sample("a 1 1.1: 9 cycles:", "f", "main") + flat
        self.assertEqual(self.stacks(text), {"main;f": 9})
        self.assertEqual([(row["name"], row["line"], row["self"]) for row in self.ask("lines", text, "--metric=faults")["rows"]], [("add", 3, 6)])
        self.assertEqual(list(self.notices(text)), ["no-stacks"])

    def test_an_address_of_digits_is_no_period(self):
        self.assertEqual(self.selves("             app     7     1.000000:            401136 main (/app)\n" * 2), {"main": 2})

    def test_data_address_and_payload_are_no_frames(self):
        self.assertEqual(self.stacks(sample("a 1 1.0: 5 page-faults:     7fe6c9af0e06 table+0xde6 (/app)", "f")), {"f": 5})
        self.assertEqual(self.selves("       a 1 1.0: 5 page-faults:     7fe6c9af0e06 table+0xde6 (/app)           401136 f+0x1 (/app)\n"), {"f": 5})
        self.assertEqual(self.selves("       a 1 1.0: sched:sched_wakeup: comm=b pid=2 ffffffff8bad311d wake ([kernel.kallsyms])\n       a 1 1.1: sched:sched_wakeup: abc def\n"), {"wake": 1, "[no stack]": 1})

    def test_side_band_lines_are_not_samples(self):
        text = ("a 8 0.0: PERF_RECORD_COMM: a:5/8\nPERF_RECORD_FINISHED_ROUND\na 8 0.0: PERF_RECORD_NAMESPACES 5/8 - nr_namespaces: 7\n\t\t[0/net: 3/0xf, \n\t\t 4/user: 3/0xe]\n"
                + sample("a 8 1.0: 5 cycles:", "f") + "a 8 1.1: PERF_RECORD_LOST lost 12\n")
        self.assertEqual([(row["id"], row["total"]) for row in self.ask("breakdown", text, "--by=process")["rows"]], [(5, 5)])
        self.assertEqual(list(self.notices(text)), ["lost-samples"])

    def test_empty_chain_and_missing_last_blank_line(self):
        self.assertEqual(self.selves(chain() + chain("f").rstrip("\n")), {"[no stack]": 1, "f": 1})


class Frames(Case):
    def names(self, *frames):
        return [(row["name"], row["signature"], row["module"]) for row in self.ask("tree", chain(*frames))["rows"]][::-1]

    def test_brackets_in_symbols_and_paths(self):
        self.assertEqual(self.names("f+0x25 (/my app (v2)/names)", "[unknown] (/app/gone (deleted))", "g+0x1 (/app/hot+0x126c)", "h (/odd (dir/lib.so)", " (/lib/libc.so)", "RegExp:[ ;(]++0x2a6 (/tmp/perf-1.map)"),
                         [("f", "", "names"), ("[unknown]", "", "gone (deleted)"), ("g", "", "hot"), ("h", "", "lib.so"), ("[unknown]", "", "libc.so"), ("RegExp:[ ;(]+", "", "JITCODE")])

    def test_a_bracket_is_no_dso_where_there_are_none(self):
        self.assertEqual(self.stacks("a 1 1.0: 1 cycles:\n\t%16x StubRoutines (1)\n\t%16x main\n" % (1, 2)), {"main;StubRoutines (1)": 1})

    def test_cpp_and_rust(self):
        spellings = {"(anonymous namespace)::Hidden::operator()": ("(anonymous namespace)::Hidden::operator()", ""), "Ptr::operator->() const": ("Ptr::operator->", "() const"),
                     "std::_Handler<void (int), main::{lambda(int)#1}>::call(int&&)": ("std::_Handler<void (int), main::{lambda(int)#1}>::call", "(int&&)"),
                     "_ZN2ns4Cart3addEi": ("ns::Cart::add", "(int)"), "_ZN4shop4cart5total17h0123456789abcdefE": ("shop::cart::total", ""), "_RNvCs1234_4shop5total": ("shop::total", ""),
                     "shop::total::h0123456789abcdef": ("shop::total", ""), "_$LT$a..B$u20$as$u20$c..D$GT$::f::h0123456789abcdef": ("<a::B as c::D>::f", ""), "net/http.(*Client).Do": ("net/http.(*Client).Do", "")}
        self.assertEqual([row[:2] for row in self.names(*(symbol + "+0x1 (/app)" for symbol in spellings))], list(spellings.values()))

    def test_java_spellings(self):
        symbols = ["long java.io.File.length(int, java.lang.String)", "Ljava/io/File;.length", "Ljava/io/File;.length(I)J", "Ljava/io/File;::length", "java.io.File::length"]
        self.assertEqual({row[::2] for row in self.names(*(symbol + "+0x1 (/tmp/perf-9.map)" for symbol in symbols))}, {("java.io.File.length", "JITCODE")})
        self.assertEqual(self.names("void p.A$$Lambda$9/0x00007f3f44002400.run() (/tmp/perf-9.map)")[0][0], "p.A$$Lambda.run")

    def test_java_inlining_is_unfolded(self):
        text = chain("LA;::outer->LB;::mid->LC;::inner+0x4 (/tmp/perf-9.map)", "Ptr::operator->+0x1 (/app)")
        self.assertEqual(self.stacks(text), {"Ptr::operator->;A.outer;B.mid;C.inner": 1})
        self.assertEqual(self.selves(text, "--fold-inlined"), {"A.outer": 1})

    def test_tiers_of_a_script_function_are_one(self):
        self.assertEqual(self.selves(chain("JS:*fib /a.js:1 (/tmp/perf-9.map)") + chain("JS:~fib /a.js:1 (/tmp/perf-9.map)")), {"JS:fib /a.js:1": 2})

    def test_inlined_frames_take_the_dso_of_their_address(self):
        plain = "a 1 1.0: 1 cycles:\n\t 1314 inner+0x34 (inlined)\n\t 1314 host+0x34 (/app)\n\t 2730 renamed+0x84 (inlined)\n\t 1100 _start+0x2 (/app)\n\n"
        placed = "a 1 1.0: 1 cycles:\n\t 1314 inner+0x34\n  hot.c:25 (inlined)\n\t 1314 host+0x34 (/app)\n  hot.c:29\n\t 2730 renamed+0x84\n  start.c:3 (inlined)\n\t 1100 _start+0x2 (/app)\n  ??:0\n\n"
        for text in plain, placed:
            self.assertEqual([(row["name"], row["module"]) for row in self.ask("tree", text)["rows"]], [("_start", "app"), ("renamed", ""), ("host", "app"), ("inner", "app")])
            self.assertEqual(self.selves(text, "--fold-inlined"), {"host": 1})
        self.assertEqual({row["name"]: row["line"] for row in self.ask("lines", placed)["rows"]}, {"inner": 25, "host": 29, "renamed": 3, "_start": None})

    def test_indentation_may_be_lost(self):
        for indentation in "", "        ":
            self.assertEqual(self.stacks(f"java 9 cycles:\n{indentation}abc f (/app)\n{indentation}123 main (/app)\n\n" * 2), {"main;f": 2})

    def test_chains_at_the_limit_are_truncated(self):
        deep = chain(*["rec"] * 127)
        self.assertEqual({row["name"]: row["total"] for row in self.ask("top", deep * 2 + chain(*["rec"] * 126, "_start"))["rows"]}, {"rec": 3, "[truncated]": 2, "_start": 1})
        self.assertIn("2 of 2", self.notices(deep * 2)["truncated-stacks"])
        self.assertEqual(self.notices(deep + chain(*["rec"] * 150)), {})

    def test_what_is_not_understood_is_counted(self):
        text = chain("f") + "Segmentation fault\n" + chain("[unknown] ([unknown])")
        self.assertIn("it is line 4", self.notices(text)["unparsed-lines"])
        self.assertIn("50.0 %", self.notices(text)["unknown-symbols"])

    def test_cut_record_is_left_out(self):
        whole = chain("f", "main")
        for length in 20, 24, len(whole) - 5, len(whole) - 14:
            self.assertEqual(self.stacks(whole + whole[:length]), {"main;f": 1})
            self.assertIn("incomplete-file", self.notices(whole + whole[:length]))


def switch(time, tid, state, following, *frames, period=""):
    return sample(f"t {tid} [000] {time}: {period} sched:sched_switch: prev_comm=t x prev_pid={tid} prev_prio=120 prev_state={state} ==> next_comm=o p next_pid={following} next_prio=120", *frames)


class Derived(Case):
    def test_switch_records(self):
        def mark(time, what):
            return f"t 5 [000] {time}: PERF_RECORD_SWITCH {what}\n"
        text = (switch("1.0", 5, "S", 0, "nap") + mark("1.1", "OUT") + mark("1.6", "IN") + mark("2.0", "OUT") + mark("2.2", "IN")
                + switch("3.0", 5, "R+", 0, "spin") + mark("3.0", "OUT preempt") + mark("3.000000007", "IN") + mark("4.0", "OUT"))
        self.assertEqual(self.selves(text, "--metric=off-cpu"), {"nap": 500_000_000, "[no stack]": 200_000_000})
        self.assertEqual(self.selves(text, "--metric=preempted"), {"spin": 7})
        self.assertEqual(self.selves(text, "--metric=off-cpu", "--from=0.5", "--to=0.9"), {"nap": 100_000_000})
        self.assertIn("1 thread", self.notices(text)["open-intervals"])

    def test_switch_pairs_of_a_system_wide_recording(self):
        short = sample("u 6 [000] 1.5: sched:sched_switch: u v:6 [120] R ==> t:5 [120]", "spin")
        text = switch("1.0", 5, "D", 6, "read") + short + switch("1.75", 5, "Z", 6, "exit")
        self.assertEqual(self.groups(text, "method,detail", "--metric=off-cpu"), {"read": 500_000_000, "read;uninterruptible": 500_000_000})
        self.assertEqual(self.selves(text, "--metric=preempted"), {"spin": 250_000_000})

    def test_switches_alone_give_no_time(self):
        text = switch("1.0", 5, "S", 0, "nap") * 3
        self.assertEqual(self.totals(text), {"sched:sched_switch": 3})
        self.assertIn("--switch-events", self.notices(text)["no-durations"])

    def test_sleep_statistics_go_to_the_sleeper(self):
        def woken(tid):
            return sample(f"waker 9 [000] 2.0: sched:sched_stat_sleep: comm=t pid={tid} delay=300 [ns]", "wake")
        text = switch("1.0", 5, "S", 0, "nap") + woken(5) + woken(77)
        self.assertEqual(self.groups(text, "thread,method", "--metric=off-cpu"), {"t": 300, "t;nap": 300})
        self.assertIn("Only 1 of 6", self.notices(text + switch("3.0", 5, "S", 0, "nap") * 5)["lost-samples"])

    def test_injected_periods(self):
        text = sample("t 5/5 [000] 4.2: 100000000 sched:sched_switch:", "nap") + sample("t 5/5 [000] 4.3: 9000 sched:sched_switch:", "poll")
        self.assertEqual(list(self.totals(text).items()), [("off-cpu", 100_009_000), ("sched:sched_switch", 2)])

    def test_bpf_totals_stay_off_the_timeline(self):
        text = sample("t 5 1.0: 7 cycles:", "f") + sample("t 5 2.0: 7 cycles:", "f") + sample("t 5 18446744069.414584: 5000 offcpu-time:", "nap")
        self.assertEqual(self.selves(text, "--metric=off-cpu"), {"nap": 5000})
        self.assertEqual(self.ask("info", text)["duration"], 1_000_000_001)

    def test_block_requests(self):
        text = (sample("io 5 [000] 1.0: block:block_rq_issue: 254,0 WS 65536 () 800 + 128 0x2,0,4 [io]", "submit") + sample("io 5 [000] 1.1: block:block_rq_issue: 8,0 R 0 () 800 + 8 [io]", "old")
                + sample("swapper 0 [001] 1.25: block:block_rq_complete: 254,0 WS () 800 + 128 [0]", "done"))
        self.assertEqual(self.selves(text, "--metric=block-bytes"), {"submit": 65536, "old": 4096})
        self.assertEqual(self.groups(text, "detail,method", "--metric=block-latency"), {"254,0 WS": 250_000_000, "254,0 WS;submit": 250_000_000})
        self.assertEqual(self.totals(text)["block:block_rq_issue"], 2)
