"""The reader of perf.data. Functions are named by a perf map and a kallsyms file, so that the tests need no recorded binary."""
import collections
import gzip
import json
import pathlib
import random
import subprocess

from importers.perf import sample
from support import perf_recording as perf
from support.case import Case
from support.packing import zipped
from support.perf_recording import KERNEL, PID, USER, Event, Field, Recording

MAIN, WORK, LEAF, WAIT, UNLOCK = (0x10010 + 0x100 * index for index in range(5))
PERF_MAP = "".join(f"{0x10000 + 0x100 * index:x} 100 {name}\n" for index, name in enumerate(["main", "work", "leaf", "wait", "unlock"]))
TEXT_START = 0xffffffff81000000
SYSCALL, SCHEDULE, WAKE_UP, INTERRUPT = (TEXT_START + 0x110 + 0x100 * index for index in range(4))
KERNEL_NAMES = ["_text", "syscall", "schedule", "try_to_wake_up", "asm_sysvec_timer"]


def format_kallsyms(text_start: int = TEXT_START) -> str:
    return "".join(f"{text_start + 0x100 * index:x} T {name}\n" for index, name in enumerate(KERNEL_NAMES))


def start_recording(*events: Event, byte_order: str = "<") -> Recording:
    recording = Recording(*events, byte_order=byte_order)
    recording.add_name("app")
    recording.add_mapping("//anon", 0x10000, 0x10000)
    recording.add_mapping("[kernel.kallsyms]_text", TEXT_START, 0x10000, pid=-1, offset=TEXT_START, misc=perf.MODE_KERNEL)
    return recording


def record_two_events(byte_order: str = "<", id_field: Field = Field.IDENTIFIER) -> Recording:
    fields = Field.IP | Field.TID | Field.TIME | id_field
    recording = start_recording(Event("cpu-clock", fields | Field.CALLCHAIN | Field.PERIOD), Event("page-faults", fields, config=2, period=7),
                                byte_order=byte_order)
    recording.add_sample([LEAF, WORK, MAIN], period=30)
    recording.add_sample([LEAF], event_index=1)
    recording.add_sample([KERNEL, SYSCALL, USER, WORK, MAIN], period=5)
    return recording


class PerfDataCase(Case):
    def setUp(self) -> None:
        super().setUp()
        self.write(PERF_MAP, f"perf-{PID}.map")
        self.write(format_kallsyms(), "kallsyms")

    def write_recording(self, recording: Recording) -> pathlib.Path:
        return self.write(recording.encode_file())

    def assert_two_events(self, capture: bytes | pathlib.Path) -> None:
        self.assertEqual(self.totals(capture), {"cpu-clock": 35, "page-faults": 7})
        self.assertEqual(self.stacks(capture), {"main;work;leaf": 30, "main;work;syscall": 5})


class Containers(PerfDataCase):
    def test_file_and_pipe_in_both_byte_orders(self) -> None:
        for byte_order in "<>":
            for id_field in Field.IDENTIFIER, Field.ID:
                recording = record_two_events(byte_order, id_field)
                for capture in recording.encode_file(), recording.encode_pipe():
                    with self.subTest(byte_order=byte_order, id_field=id_field, size=len(capture)):
                        self.assert_two_events(capture)

    def test_standard_input_needs_no_perf(self) -> None:
        done = self.run_program("top", "-", "--format=json", stdin=gzip.compress(record_two_events().encode_pipe()), PATH="/nonexistent")
        self.assertEqual(json.loads(done.stdout)["rows"][0]["name"], "leaf")

    def test_records_span_compressed_payloads(self) -> None:
        for record_type in 81, 83:
            recording = record_two_events()
            recording.compress_records(13, record_type)
            self.assert_two_events(recording.encode_file())

    def test_directory_its_header_and_its_archive(self) -> None:
        recording = record_two_events()
        # The mappings are in a later file than the samples that need them.
        files = {"data.0": b"".join(recording.records[3:]), "data.1": b"", "data.2": b"".join(recording.records[1:3])}
        recording.records[1:] = []
        recording.features[perf.FEATURE_DIRECTORY] = recording.pack("Q", 1)
        files["data"] = recording.encode_file()
        for name, contents in files.items():
            self.write(contents, f"perf.data/{name}")
        for capture in self.folder / "perf.data", self.folder / "perf.data/data", zipped({f"a/{name}": contents for name, contents in files.items()}):
            self.assert_two_events(capture)
        self.assertIn("data.0, data.1", self.notices(files["data"])["incomplete-file"])
        self.assertIn("“data” is missing", self.refusal(zipped({"data.0": files["data.0"]})))
        self.assertIn("several perf recordings", self.refusal(zipped({"a/data": files["data"], "b/data": files["data"]})))

    def test_killed_recording_has_names_from_its_attributes(self) -> None:
        capture = record_two_events().encode_file(is_killed=True)
        self.assert_two_events(capture)
        self.assertIn("perf was killed", self.notices(capture)["incomplete-file"])

    def test_records_before_a_truncation_or_an_invalid_size_are_kept(self) -> None:
        recording = record_two_events()
        capture = recording.encode_file()
        offset = capture.index(recording.records[-1])
        for contents, cause in (capture[:offset + 20], "is truncated"), (capture[:offset + 6] + bytes(2) + capture[offset + 8:], "invalid size"):
            self.assertEqual(self.stacks(contents), {"main;work;leaf": 30})
            self.assertRegex(self.notices(contents)["incomplete-file"], f"{cause}.* offset {offset:,}")

    def test_truncated_header_is_rejected(self) -> None:
        self.assertIn("event attribute at offset 120", self.refusal(record_two_events().encode_file()[:150]))
        self.assertIn("header at offset 0", self.refusal(b"PERFILE2" + bytes(200)))
        self.assertIn("before it describes any event", self.refusal(record_two_events().encode_pipe()[:30]))

    def test_unreadable_records_are_counted(self) -> None:
        recording = record_two_events()
        recording.records += [recording.pack_record(9, recording.pack("Q", 999) + bytes(64)), recording.pack_record(9, recording.pack("Q", 100)),
                              recording.pack_record(50, bytes(8)), recording.pack_record(71, recording.pack("Q", 24) + bytes(32)) + b"\xff" * 24]
        recording.add_sample([LEAF], period=1)
        notices = self.notices(recording.encode_file())
        self.assertIn("2 in all, the first in record 7", notices["invalid-records"])
        self.assertIn("1 in all, the first of type 50", notices["unknown-records"])
        self.assertIn("processor-trace", notices)
        self.assertEqual(self.totals(recording.encode_file())["cpu-clock"], 36)

    def test_loss_that_perf_repeats_counts_once(self) -> None:
        recording = record_two_events()
        recording.add_side_band(2, recording.pack("2Q", 100, 650))
        recording.add_side_band(13, recording.pack("Q", 650))
        recording.add_side_band(13, recording.pack("Q", 9), misc=1 << 15)
        self.assertIn("lost 650 events", self.notices(recording.encode_file())["lost-samples"])

    def test_group_members_are_weighted_by_their_increase(self) -> None:
        fields, read_format = perf.DEFAULT_FIELDS | Field.READ, perf.READ_GROUP | perf.READ_ID | perf.READ_LOST
        recording = start_recording(Event("cpu-clock", fields, read_format=read_format), Event("page-faults", fields, read_format=read_format))
        for chain, counters in ([LEAF], [10, 4]), ([WORK], [25, 4]), ([MAIN], [26, 9]):
            recording.add_sample(chain, period=1000, counters=counters)
        self.assertEqual(self.selves(recording.encode_file()), {"leaf": 10, "work": 15, "main": 1})
        self.assertEqual(self.selves(recording.encode_file(), "--metric=page-faults"), {"leaf": 4, "main": 5})

    def test_repeated_event_is_not_added_up(self) -> None:
        recording = start_recording(Event(), Event())
        recording.add_sample([LEAF], period=5)
        recording.add_sample([LEAF], period=6, event_index=1)
        self.assertEqual([(metric["id"], metric["unit"], metric["total"]) for metric in self.ask("info", recording.encode_file())["metrics"]],
                         [("cpu-clock", "ns", 5), ("cpu-clock,2", "ns", 6)])

    def test_many_blocks_give_the_same_result_on_any_number_of_threads(self) -> None:
        recording = start_recording(Event(fields=perf.DEFAULT_FIELDS | Field.RAW))
        for index in range(900):
            recording.add_sample([LEAF if index % 3 else WORK, MAIN], time=index, raw=bytes(60 if index % 50 else 60000) if index > 450 else bytes(5000))
        capture = self.write_recording(recording)
        for thread_count in "1", "4":
            self.assertEqual({row["name"]: row["self"] for row in self.ask("top", capture, EMBERLINE_THREADS=thread_count)["rows"]},
                             {"leaf": 600, "work": 300, "main": 0})


class Processes(PerfDataCase):
    def test_random_mappings_and_forks_match_a_reference(self) -> None:
        generator = random.Random(19)
        recording = Recording()
        pages = {PID: ["base"] * 32}
        expected = collections.Counter()
        recording.add_mapping("/missing/base", 0x1000, 32 * 0x1000)
        for time in range(1, 1500):
            pid, page, action = generator.choice(list(pages)), generator.randrange(32), generator.random()
            if action < 0.03:
                recording.add_fork(1000 + time, 1000 + time, time, parent=pid)
                pages[1000 + time] = list(pages[pid])
            elif action < 0.35:
                name, page_count = f"lib{generator.randrange(40)}", generator.randint(1, min(8, 32 - page))
                recording.add_mapping(f"/missing/{name}", 0x1000 * (page + 1), 0x1000 * page_count, time, pid)
                pages[pid][page:page + page_count] = [name] * page_count
            else:
                recording.add_sample([0x1000 * (page + 1) + generator.choice([0, 0xfff])], time, time, pid)
                expected[pages[pid][page]] += time
        generator.shuffle(recording.records)
        self.assertEqual(self.groups(recording.encode_file(), "module"), expected)

    def test_data_mapping_replaces_nothing(self) -> None:
        recording = start_recording()
        recording.add_mapping("/missing/data", 0x10000, 0x10000, 1, misc=perf.MODE_USER | perf.MISC_DATA)
        recording.add_sample([LEAF], 2)
        self.assertEqual(self.selves(recording.encode_file()), {"leaf": 1})

    def test_without_times_the_order_of_the_records_applies(self) -> None:
        recording = Recording(Event(fields=Field.IP | Field.TID, flags=()))
        for name in "first", "second":
            recording.add_mapping(f"/missing/{name}", 0x10000, 0x1000)
            recording.add_sample([LEAF])
        self.assertEqual(self.groups(recording.encode_file(), "module"), {"first": 1, "second": 1})

    def test_names_are_inherited_and_a_reused_tid_is_another_thread(self) -> None:
        recording = start_recording()
        recording.add_fork(PID, 8, 10)
        recording.add_sample([LEAF], 11, 1, tid=8)
        for time, name, period in (20, "cc1", 2), (30, "as", 4):
            recording.add_fork(9, 9, time)
            recording.add_name(name, time + 1, 9, misc=perf.MISC_EXEC)
            recording.add_sample([LEAF], time + 2, period, 9)
        self.assertEqual(self.groups(recording.encode_file(), "thread"), {"app": 1, "cc1": 2, "as": 4})

    def test_processes_of_one_name_group_together(self) -> None:
        recording = start_recording()
        for pid, name in (10, "cc1"), (11, "cc1"), (12, "ld"):
            recording.add_fork(pid, pid, 1)
            recording.add_name(name, 2, pid, misc=perf.MISC_EXEC)
            recording.add_sample([LEAF], 3, pid, pid)
        self.assertEqual(self.groups(recording.encode_file(), "program"), {"cc1": 21, "ld": 12})
        rows = self.ask("breakdown", recording.encode_file(), "--by=program,process")["rows"]
        self.assertEqual([(row["path"], row["id"], row["total"]) for row in rows],
                         [(["cc1"], None, 21), (["cc1", "cc1"], 11, 11), (["cc1", "cc1"], 10, 10), (["ld"], 12, 12)])


class Stacks(PerfDataCase):
    def test_return_address_at_the_end_of_a_function(self) -> None:
        recording = start_recording()
        recording.add_sample([KERNEL, SCHEDULE - 0x10, SCHEDULE - 0x10, USER, LEAF - 0x10, LEAF - 0x10, 0])
        self.assertEqual(self.stacks(recording.encode_file()), {"work;leaf;syscall;schedule": 1})

    def test_consecutive_samples_share_only_their_common_callers(self) -> None:
        self.write(PERF_MAP + "10500 100 LShop;::order->LShop;::price\n", f"perf-{PID}.map")
        generator = random.Random(7)
        names = {MAIN: "main", WORK: "work", 0x10510: "Shop.order;Shop.price"}
        recording, expected, chain = start_recording(Event(max_stack=6)), collections.Counter(), []
        for time in range(300):
            chain = (chain[:generator.randint(0, 6)] + generator.choices(list(names), k=generator.randint(1, 2)))[:6]
            recording.add_sample(chain[::-1], time)
            expected["[truncated];" * (len(chain) == 6) + ";".join(names[address] for address in chain)] += 1
        self.assertEqual(self.stacks(recording.encode_file()), expected)

    def test_ip_is_the_leaf(self) -> None:
        recording = start_recording()
        recording.add_sample([WORK, MAIN], ip=LEAF)
        recording.add_sample([], period=2, ip=WORK)
        self.assertEqual(self.stacks(recording.encode_file()), {"main;leaf": 1, "work": 2})

    def test_branch_stack_is_a_call_stack_only_for_lbr(self) -> None:
        for branch_type, expected in (perf.BRANCH_CALL_STACK, "main;work;leaf;syscall"), (0, "wait;leaf;syscall"):
            recording = start_recording(Event(fields=perf.DEFAULT_FIELDS | Field.BRANCH_STACK, branch_type=branch_type))
            recording.add_sample([KERNEL, SYSCALL, USER, LEAF, WAIT], branches=[(WORK - 0x10, LEAF - 0x10), (MAIN, WORK - 0x10)])
            self.assertEqual(self.stacks(recording.encode_file()), {expected: 1})

    def test_deferred_user_chain(self) -> None:
        recording = start_recording()
        recording.add_sample([KERNEL, SYSCALL, perf.USER_DEFERRED, 55])
        recording.add_side_band(22, recording.pack("Q", 55) + recording.pack_array([WORK, MAIN]))
        self.assertEqual(self.stacks(recording.encode_file()), {"main;work;syscall": 1})

    def test_chain_at_the_limit_of_its_event_is_truncated(self) -> None:
        recording = start_recording(Event(max_stack=3))
        recording.add_sample([LEAF, WORK, WORK])
        recording.add_sample([WORK, MAIN])
        self.assertEqual(self.stacks(recording.encode_file()), {"[truncated];work;work;leaf": 1, "main;work": 1})
        self.assertIn("1 of 2 stacks", self.notices(recording.encode_file())["truncated-stacks"])


class Symbols(PerfDataCase):
    def record_kernel_samples(self) -> Recording:
        recording = start_recording()
        recording.features[perf.FEATURE_BUILD_IDS] = recording.pack_record(0, recording.pack("i24s24s", -1, b"\xab" * 20, b"[kernel.kallsyms]"),
                                                                           perf.MODE_KERNEL)
        recording.add_mapping("/lib/modules/nf-nat.ko.xz", 0xffffffffc0000000, 0x1000, pid=-1, misc=perf.MODE_KERNEL)
        recording.add_side_band(17, recording.pack("QIHH", 0xffffffffc1000000, 0x100, 1, 0) + b"bpf_prog_filter\0")
        for period, address in (1, SCHEDULE), (2, 0xffffffffc0000010), (4, 0xffffffffc1000010):
            recording.add_sample([KERNEL, address], period=period)
        return recording

    def test_kallsyms_of_the_same_and_of_another_boot(self) -> None:
        capture = self.write_recording(self.record_kernel_samples())
        for text_start, module_function in (TEXT_START, "translate"), (TEXT_START + 0x200000, "[unknown]"):
            self.write("ffffffffc0000000 t translate\t[nf_nat]\n" + format_kallsyms(text_start), "kallsyms")
            self.assertEqual(self.selves(capture), {"schedule": 1, module_function: 2, "bpf_prog_filter": 4})

    def test_kallsyms_in_the_build_id_cache(self) -> None:
        capture = self.write_recording(self.record_kernel_samples())
        self.write("0000000000000000 T _text\n0000000000000000 T schedule\n", "kallsyms")
        self.assertIn("no-kernel-symbols", self.notices(capture))
        self.write(format_kallsyms(), f".debug/.build-id/ab/{'ab' * 19}/kallsyms")
        self.assertIn("schedule", [row["name"] for row in self.ask("top", capture, HOME=str(self.folder))["rows"]])

    def test_perf_map_with_overlaps_inlining_and_a_partial_line(self) -> None:
        self.write(PERF_MAP + "0x10200 0x20 LShop;::order->LShop;::price\nnot a line\n10100 100 parti", f"perf-{PID}.map")
        recording = start_recording()
        recording.add_sample([LEAF, WORK])
        recording.add_sample([LEAF + 0x10], period=2)
        self.assertEqual(self.stacks(recording.encode_file()), {"work;Shop.order;Shop.price": 1, "leaf": 2})

    def test_jitdump_over_time_on_either_clock(self) -> None:
        for flags, origin in ((perf.FLAG_USE_CLOCK_ID,), 0), ((), 5000):
            self.write(perf.encode_jitdump([perf.create_jit_load(origin + 10, 0x18000, 0x40, "baseline", 1),
                                            perf.create_jit_move(origin + 20, 0x19000, 0x40, 1),
                                            perf.create_jit_load(origin + 30, 0x18000, 0x40, "optimized", 2)]), f"jit-{PID}.dump")
            recording = start_recording(Event(flags=(perf.FLAG_SAMPLE_ID_ALL, *flags)))
            recording.add_mapping(f"/missing/jit-{PID}.dump", 0x90000, 0x1000, 10)
            for time, period, address in (15, 1, 0x18010), (25, 2, 0x19010), (35, 4, 0x18010):
                recording.add_sample([address, MAIN], time, period)
            self.assertEqual(self.stacks(recording.encode_file()), {"main;baseline": 3, "main;optimized": 4})

    def test_files_of_perf_inject_are_jit_code(self) -> None:
        recording = start_recording()
        for index, tier in enumerate("~*"):
            symbol = f'"JS:{tier}sum a.js:1:2"'
            source = self.write(f".text\n.type {symbol}, %function\n{symbol}: .fill 65536\n.size {symbol}, 65536\n", "code.s")
            library = self.folder / f"jitted-{PID}-{index}.so"
            subprocess.run(["gcc", "-shared", "-nostdlib", source, "-o", library], check=True)
            recording.add_mapping(str(library), 0x100000 * (index + 1), 0x20000)
            recording.add_sample([0x100000 * (index + 1) + 0x8000])
        self.assertEqual([(row["name"], row["module"], row["self"]) for row in self.ask("top", recording.encode_file())["rows"]],
                         [("JS:sum a.js:1:2", "JITCODE", 2)])

    def test_jitdump_lines(self) -> None:
        for padding, bias in (0, 0), (0xdeadbeef, 0x40):
            lines = [(0x18000 + bias, 3, "a.js"), (0x18020 + bias, 9, "b.js")]
            self.write(perf.encode_jitdump([perf.create_jit_lines(1, 0x18000, lines), perf.create_jit_load(1, 0x18000, 0x80, "sum")], padding),
                       f"jit-{PID}.dump")
            recording = start_recording()
            recording.add_mapping(f"/missing/jit-{PID}.dump", 0x90000, 0x1000, 1)
            recording.add_sample([0x1801f], 2, 2)
            recording.add_sample([0x18020], 2, 1)
            self.assertEqual([(row["file"], row["line"], row["self"]) for row in self.ask("lines", recording.encode_file())["rows"][:2]],
                             [("a.js", 3, 2), ("b.js", 9, 1)])


def record_waits(byte_order: str = "<") -> Recording:
    """Thread 7 waits for 100, 200 and 400 ns and is preempted for 50 ns. Its block request takes 30 ns."""
    recording = start_recording(perf.create_tracepoint("sched:sched_switch", 1, perf.SCHED_SWITCH),
                                perf.create_tracepoint("sched:sched_waking", 2, perf.SCHED_WAKING),
                                perf.create_tracepoint("block:block_rq_issue", 3, perf.BLOCK_REQUEST),
                                perf.create_tracepoint("block:block_rq_complete", 4, perf.BLOCK_REQUEST), byte_order=byte_order)
    recording.add_name("holder", tid=8)
    for time, duration, state in (1_000_000, 100, 1), (2_000_000, 200, 2), (3_000_000, 400, 1), (4_000_000, 50, 256):
        recording.add_sample([KERNEL, SCHEDULE, USER, WAIT, MAIN], time, raw=[0, b"app", PID, state, 0])
        recording.add_switch(time, perf.MISC_SWITCH_OUT | (perf.MISC_PREEMPTED if state == 256 else 0))
        recording.add_switch(time + duration)
    recording.add_sample([KERNEL, WAKE_UP, USER, UNLOCK, WORK], 1_000_090, tid=8, event_index=1, raw=[0, b"app", PID])
    recording.add_sample([KERNEL, WAKE_UP, INTERRUPT, SYSCALL, USER, WORK], 2_000_190, tid=8, event_index=1, raw=[8, b"app", PID])
    recording.add_sample([WORK], 130, tid=8, event_index=3, raw=[0, 254 << 20 | 1, 64, 8, 0, b"WS"])
    recording.add_sample([LEAF, MAIN], 100, event_index=2, raw=[0, 254 << 20 | 1, 64, 8, 4096, b"WS"])
    return recording


class Tracepoints(PerfDataCase):
    def list_events(self, capture: bytes | str, event_type: str, *names: str) -> list[tuple]:
        return [tuple(row[name] for name in names) for row in self.ask("events", capture, event_type)["rows"]]

    def test_waits_and_block_requests(self) -> None:
        for capture in record_waits().encode_file(), record_waits(">").encode_pipe():
            totals = self.totals(capture)
            self.assertEqual([totals[metric] for metric in ("off-cpu", "preempted", "block-bytes", "block-latency")], [700, 50, 4096, 30])
            self.assertEqual(self.groups(capture, "detail", "--metric=off-cpu"), {"sleeping": 500, "uninterruptible": 200})
            self.assertEqual(self.groups(capture, "detail,method", "--metric=block-latency"), {"254,1 WS": 30, "254,1 WS;leaf": 30})

    def test_wakers(self) -> None:
        capture = record_waits().encode_file()
        self.assertEqual(self.stacks(capture, "--metric=wakers"), {"main;wait;schedule;[woken by holder];work;unlock;try_to_wake_up": 100,
                                                                   "main;wait;schedule;[woken by an interrupt];asm_sysvec_timer;try_to_wake_up": 200,
                                                                   "main;wait;schedule;[waker not recorded]": 400})
        self.assertEqual(self.groups(capture, "detail", "--metric=wakers"), {"holder (8)": 100, "interrupt": 200, "not recorded": 400})

    def test_wakers_in_text(self) -> None:
        for payload in "comm=my app pid=7 prio=120 target_cpu=001", "my app:7 [120] CPU:001":
            text = (sample("app 7 1.000000: 1 cs:", "wait") + "app 7 1.000000: PERF_RECORD_SWITCH OUT\n"
                    + sample(f"holder 8 1.000001: sched:sched_waking: {payload}", "unlock") + "app 7 1.000002: PERF_RECORD_SWITCH IN\n")
            self.assertEqual(self.stacks(text, "--metric=wakers"), {"wait;[woken by holder];unlock": 2000})

    def test_injected_sleeps(self) -> None:
        recording = start_recording(perf.create_tracepoint("sched:sched_switch", 1, perf.SCHED_SWITCH), perf.create_tracepoint("sched:sched_stat_sleep", 2, ()))
        recording.add_sample([WAIT, MAIN], 9_000_000, 5_000_000)
        self.assertEqual(self.stacks(recording.encode_file(), "--metric=off-cpu"), {"main;wait": 5_000_000})

    def test_off_cpu_samples_of_bpf(self) -> None:
        recording = start_recording(Event("offcpu-time", perf.DEFAULT_FIELDS | Field.RAW, config=10))
        recording.add_sample([0], 2**64 - 2**32, pid=1, raw=recording.pack("2IQ", PID, PID, 900) + recording.pack_array([USER, WAIT, MAIN]))
        self.assertEqual(self.stacks(recording.encode_file(), "--metric=off-cpu"), {"main;wait": 900})

    def test_fields_of_raw_data(self) -> None:
        for capture in record_waits().encode_file(), record_waits(">").encode_file():
            self.assertEqual(self.list_events(capture, "sched:sched_switch", "prev_comm", "prev_pid", "prev_state"), [("app", 7, state) for state in "SDSR"])
            self.assertEqual(self.list_events(capture, "block:block_rq_issue", "dev", "rwbs", "bytes", "duration", "eventThread"),
                             [("254,1", "WS", 4096, 30, "app")])

    def test_signed_and_dynamic_fields(self) -> None:
        recording = start_recording(perf.create_tracepoint("test:open", 1, [("short result", "h"), ("__data_loc char[] path", "I"), ("u8 data[6]", "6s")]))
        recording.add_sample([LEAF], raw=[0, -2, 6 << 16 | 7, b"/a b"])
        self.assertEqual(self.list_events(recording.encode_file(), "test:open", "result", "path", "data"), [(-2, "/a b", "2f6120620000")])

    def test_fields_of_text(self) -> None:
        text = (sample("app 7 1.0: sched:sched_switch: prev_comm=my app prev_pid=7 prev_prio=120 prev_state=S ==> next_comm=12 next_pid=0 next_prio=-1", "wait")
                + sample("app 7 1.1: syscalls:sys_enter_write: fd: 0x00000003, count: 0x00000010", "write")
                + sample("app 7 1.2: block:block_rq_issue: 254,0 WS 65536 () 1024 + 128 [app]", "write")
                + sample("app 7 1.5: block:block_rq_complete: 254,0 WS () 1024 + 128 [0]", "write"))
        self.assertEqual(self.list_events(text, "sched:sched_switch", "prev_comm", "prev_state", "next_comm", "next_prio"), [("my app", "S", "12", -1)])
        self.assertEqual(self.list_events(text, "syscalls:sys_enter_write", "fd", "count"), [(3, 16)])
        self.assertEqual(self.list_events(text, "block:block_rq_issue", "bytes", "sector", "duration"), [(65536, 1024, 300_000_000)])
