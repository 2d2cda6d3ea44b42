"""The events command, and --during on the other commands."""
import json
import pathlib
import random
from typing import Any

from support.case import ROOT, SAMPLE, Case
from support.jfr import USUAL, Chunk, legacy_chunk
from support.requests import MILLISECOND, REQUEST_TYPE, create_recording

FIXTURES = ROOT / "tests/fixtures"


class EventsCase(Case):
    def setUp(self) -> None:
        super().setUp()
        self.capture = self.write(create_recording(), "requests.jfr")

    def get_rows(self, capture: Any, *options: object) -> list[dict[str, Any]]:
        return list(self.ask("events", capture, *options)["rows"])

    def count_requests(self, *options: object) -> int:
        return int(self.ask("events", self.capture, "shop.Request", *options)["count"])

    def assert_usage_error(self, expected: str, *arguments: object) -> None:
        result = self.run_program(*arguments)
        self.assertEqual(result.returncode, 2, result.stderr)
        self.assertIn(expected, result.stderr.decode())


class ListingTest(EventsCase):
    def test_lists_types_with_counts(self) -> None:
        self.assertEqual({row["name"]: row["count"] for row in self.get_rows(self.capture)},
                         {"shop.Request": 200, "jdk.ExecutionSample": 400, "jdk.JavaMonitorEnter": 1, "jdk.GCPhasePause": 1, "jdk.FileRead": 1,
                          "jdk.InitialEnvironmentVariable": 1})

    def test_lists_fields_of_slowest_event(self) -> None:
        self.assertEqual(self.get_rows(self.capture, "request", "--sort=duration")[0],
                         {"startTime": 3000 * MILLISECOND, "duration": 100 * MILLISECOND, "eventThread": "worker-2", "stackTrace": "shop.Server.handle:6",
                          "endpoint": "/checkout", "status": 200})

    def test_selects_member_and_stack_columns(self) -> None:
        self.assertEqual(self.get_rows(self.capture, "JavaMonitorEnter", "--columns=monitorClass,eventThread.javaThreadId,stack"),
                         [{"monitorClass": "shop.Stock", "eventThread.javaThreadId": 12, "stack": ["shop.Server.handle:5"]}])

    def test_decodes_structs_arrays_and_missing_values(self) -> None:
        chunk = Chunk(types={"Space": "size:long used:short"}, events={"app.Heap": "startTime:long space:Space sizes:int[] load:float full:boolean limit:long"})
        chunk.add("app.Heap", startTime=7, space={"size": 2**62 + 1, "used": -2}, sizes=[1, -2], load=0.5, full=1, limit=-2**63)
        self.assertEqual(self.get_rows(chunk.finish(), "app.Heap"),
                         [{"startTime": 7, "space.size": 2**62 + 1, "space.used": -2, "sizes": "[1, -2]", "load": 0.5, "full": True, "limit": None}])

    def test_applies_annotations_of_real_recording(self) -> None:
        fields = {row["name"]: (row["label"], row["kind"], row["unit"]) for row in self.get_rows(SAMPLE, "jdk.GCHeapSummary", "--fields")}
        self.assertEqual([fields[name] for name in ("startTime", "heapSpace.start", "heapUsed")],
                         [("Start Time", "time", "ns"), ("Heap Space: Start Address", "address", None), ("Heap Used", "integer", "bytes")])
        self.assertEqual([row["category"] for row in self.get_rows(SAMPLE) if row["name"] == "jdk.GCHeapSummary"], ["Java Virtual Machine / GC / Heap"])

    def test_follows_cyclic_objects(self) -> None:
        chunk = Chunk(types={"Node": "name:java.lang.String next:Node*"}, events={"app.Link": "startTime:long node:Node*"})
        first = chunk.constant("Node", {"name": "first", "next": chunk.next_key + 1})
        chunk.constant("Node", {"name": "second", "next": first})
        self.assertEqual(self.get_rows(chunk.add("app.Link", node=first).finish(), "app.Link", "--columns=node.next,node.next.next.name"),
                         [{"node.next": "second", "node.next.next.name": "first"}])

    def test_merges_chunks_by_field_name_and_sorts_by_time(self) -> None:
        later = Chunk(events={"app.Job": "startTime:long size:int"}, start=10**18 + 10**9).add("app.Job", size=1).finish()
        earlier = Chunk(events={"app.Job": "startTime:long queue:java.lang.String size:int"}, frequency=1000)
        earlier.add("app.Job", startTime=2, queue="q", size=2)
        self.assertEqual(self.get_rows(later + earlier.finish(), "app.Job"),
                         [{"startTime": 2 * MILLISECOND, "size": 2, "queue": "q"}, {"startTime": 10**9, "size": 1, "queue": None}])

    def test_reads_legacy_format(self) -> None:
        self.assertEqual(self.get_rows(legacy_chunk(), "jdk.JavaMonitorEnter", "--columns=startTime,duration,eventThread,stack"),
                         [{"startTime": 20 * MILLISECOND, "duration": 5 * MILLISECOND, "eventThread": "old-main", "stack": ["Old.work:7"]}])

    def test_reads_standard_input(self) -> None:
        result = self.run_program("events", "-", "shop.Request", "--value=duration", "--format=json", stdin=self.capture.read_bytes())
        self.assertEqual(json.loads(result.stdout)["rows"][0]["count"], 200)

    def test_replaces_control_characters(self) -> None:
        capture = self.write(Chunk(events=REQUEST_TYPE).add("shop.Request", endpoint="=a\x1b[31m\nb").finish())
        self.assertEqual(self.get_rows(capture, "shop.Request")[0]["endpoint"], "=a\ufffd[31m\nb")
        self.assertIn("=a\ufffd[31m b", self.run_program("events", capture, "shop.Request").stdout.decode())
        self.assertIn(b"\"'=a", self.run_program("events", capture, "shop.Request", "--format=csv").stdout)

    def test_reports_corrupt_record(self) -> None:
        chunk = Chunk(events=REQUEST_TYPE).add("shop.Request", endpoint="/a").add("shop.Request", endpoint=b"\x09")
        result = self.run_program("events", self.write(chunk.finish()), "shop.Request", "--format=json")
        self.assertEqual([row["endpoint"] for row in json.loads(result.stdout)["rows"]], ["/a"])
        self.assertIn(b"The record at byte 82 is damaged", result.stderr)

    def test_rejects_too_many_fields(self) -> None:
        chunk = Chunk(events={"app.Wide": " ".join(f"field{index}:int" for index in range(1025))}).add("app.Wide")
        result = self.run_program("events", self.write(chunk.finish()), "app.Wide")
        self.assertEqual(result.returncode, 1)
        self.assertIn(b"more than 1024 fields", result.stderr)

    def test_shows_environment_only_for_its_type(self) -> None:
        self.assertEqual(self.get_rows(self.capture, "jdk.InitialEnvironmentVariable")[0]["value"], "hunter2")
        for command in ("events", "info", "findings"):
            self.assertNotIn(b"hunter2", self.run_program(command, self.capture).stdout)
        for name in ("out.svg", "out.folded"):
            self.assertEqual(self.run_program("export", self.capture, "-o", name).returncode, 0)
            self.assertNotIn(b"hunter2", (self.folder / name).read_bytes())

    def test_lists_spans_of_call_trace(self) -> None:
        self.assertEqual(self.get_rows(FIXTURES / "calls.log-gen", "call", "--where=depth=1", "--columns=method,caller,duration,self,stack"),
                         [{"method": "Shop.load", "caller": "Shop.main", "duration": 700, "self": 300, "stack": ["Shop.main", "Shop.load"]}])

    def test_groups_pprof_samples_by_label(self) -> None:
        self.assertEqual({row["key"]: row["sum"] for row in self.get_rows(FIXTURES / "pprof.pb", "cpu", "--group-by=span")}, {"pay": 30, None: 30})


class FilterTest(EventsCase):
    def test_applies_each_operator(self) -> None:
        expected_counts = {"status=500": 4, "status!=500": 196, "status<200.5": 196, "status>=200.5": 4, "duration>1.1ms": 99, "duration >= 1100us": 100,
                           "duration<1001000": 1, "endpoint=/cart": 99, "endpoint~^/c": 100, "endpoint!~cart|search": 1, "endpoint=": 0, "endpoint!=": 200,
                           "endpoint>/cart": 101, "startTime>=1.5": 50, "eventThread=worker-2": 1, "eventThread.javaThreadId=11": 199, "status~^5": 4}
        for condition, expected in expected_counts.items():
            with self.subTest(condition):
                self.assertEqual(self.count_requests("--where", condition), expected)

    def test_combines_conditions_with_thread_and_time(self) -> None:
        self.assertEqual(self.count_requests("--where=status=500", "--where=duration>1ms"), 3)
        self.assertEqual(self.count_requests("--thread=worker-1", "--from=0.5ms", "--to=30ms"), 3)
        self.assertEqual(self.count_requests("--slowest=1.1"), 3)

    def test_lists_events_during_others(self) -> None:
        for event_type in ("jdk.FileRead", "jdk.GCPhasePause"):
            for endpoint, expected in (("/checkout", 1), ("/cart", 0)):
                self.assertEqual(len(self.get_rows(self.capture, event_type, "--during=shop.Request", f"--where=endpoint={endpoint}")), expected)

    def test_reports_usage_errors(self) -> None:
        for expected, *options in (("Choose from startTime, duration", "shop.Request", "--where=state=1"),
                                   ("eventThread.javaName", "shop.Request", "--group-by=eventThread.id"),
                                   ("is not a condition", "shop.Request", "--where=status"), ("such as 250ms", "shop.Request", "--where=duration>1kB"),
                                   ("regular expression", "shop.Request", "--where=endpoint~("), ("not a quantity", "shop.Request", "--value=endpoint"),
                                   ("Similar types:\n  shop.Request", "Reqest"), ("need an event type", "--group-by=status"),
                                   ("not a percentage", "shop.Request", "--slowest=0"), ("no interval", "jdk.ExecutionSample", "--time-spent")):
            with self.subTest(options):
                self.assert_usage_error(expected, "events", self.capture, *options)
        self.assert_usage_error("need --during", "top", self.capture, "--where=status=200")
        self.assert_usage_error("no start and duration", "top", self.capture, "--during=jdk.ExecutionSample")


class GroupingTest(EventsCase):
    def test_matches_naive_statistics(self) -> None:
        rng = random.Random(18)
        chunk = Chunk(events={"app.Job": USUAL + "queue:int size:long load:float"})
        events = [{"queue": rng.randrange(7) ** 2, "size": rng.randrange(-2**50, 2**50), "load": rng.randrange(-999, 999) / 8} for _ in range(1500)]
        for event in events:
            chunk.add("app.Job", startTime=rng.randrange(10**9), **event)
        capture = self.write(chunk.finish())
        for field in ("size", "load"):
            rows = self.get_rows(capture, "app.Job", "--group-by=queue", "--value", field)
            self.assertEqual(len(rows), 7)
            for row in rows:
                values = sorted(event[field] for event in events if str(event["queue"]) == row["key"])
                self.assertAlmostEqual(row.pop("mean") / (sum(values) / len(values)), 1)
                self.assertEqual(row, {"key": row["key"], "count": len(values), "sum": sum(values), "min": values[0], "max": values[-1],
                                       **{f"p{percent}": values[-(-percent * len(values) // 100) - 1] for percent in (50, 90, 99)}})

    def test_groups_by_duration_by_default(self) -> None:
        self.assertEqual([(row["key"], row["count"], row["max"]) for row in self.get_rows(self.capture, "shop.Request", "--group-by=endpoint")],
                         [("/search", 100, 1198000), ("/cart", 99, 1197000), ("/checkout", 1, 100 * MILLISECOND)])

    def test_orders_unsigned_values(self) -> None:
        chunk = Chunk(types={"jdk.jfr.Unsigned": ""}, events={"app.Flag": "startTime:long value:long"}, annotations={("app.Flag", "value"): "jdk.jfr.Unsigned"})
        capture = self.write(chunk.add("app.Flag", value=2**64 - 3).add("app.Flag", value=1).finish())
        self.assertEqual([row["value"] for row in self.get_rows(capture, "app.Flag", "--where=value>1")], [2**64 - 3])
        [row] = self.get_rows(capture, "app.Flag", "--value=value")
        self.assertEqual((row["min"], row["max"], row["sum"]), (1, 2**64 - 3, 2**64 - 2))

    def test_saturates_sum_and_skips_missing_values(self) -> None:
        chunk = Chunk()
        for timeout in (2**63 - 1, 2**63 - 1, -2**63):
            chunk.add("jdk.ThreadPark", timeout=timeout)
        [row] = self.get_rows(chunk.finish(), "jdk.ThreadPark", "--value=timeout")
        self.assertEqual((row["key"], row["count"], row["sum"], row["min"]), (None, 3, 2**63 - 1, 2**63 - 1))


class RequestsTest(EventsCase):
    def create_virtual_recording(self) -> pathlib.Path:
        chunk = Chunk(events=REQUEST_TYPE)
        for thread_id, endpoint in ((21, "/a"), (22, "/b")):
            thread = chunk.thread("", thread_id, virtual=True)
            chunk.add("shop.Request", thread=thread, startTime=100, duration=100, endpoint=endpoint)
            for time in (99, 100, 200, 201):
                chunk.sample(f"shop/Handler.run{thread_id}", thread=thread, startTime=time)
        return pathlib.Path(self.write(chunk.finish(), "virtual.jfr"))

    def test_keeps_samples_on_event_thread(self) -> None:
        self.assertEqual(self.selves(self.capture, "--during=shop.Request"), {"shop.Server.handle": 199, "shop.Receipt.print": 1})
        self.assertEqual(self.selves(self.capture, "--where=status=500", "--during=shop.Request"), {"shop.Server.handle": 4})

    def test_clips_waits(self) -> None:
        self.assertEqual(self.ask("top", self.capture, "--metric=file-io", "--during=shop.Request")["total"], 10 * MILLISECOND + 1)

    def test_matches_virtual_threads_individually_and_includes_both_ends(self) -> None:
        self.assertEqual(self.selves(self.create_virtual_recording(), "--during=shop.Request", "--where=endpoint=/b"), {"shop.Handler.run22": 2})

    def test_gc_events_apply_to_all_threads(self) -> None:
        self.assertEqual(self.selves(self.capture, "--during=jdk.GCPhasePause"), {"shop.Batch.run": 1})

    def test_compares_slowest_with_rest(self) -> None:
        result = self.ask("diff", self.capture, "--during=shop.Request", "--slowest=1")
        self.assertEqual({row["name"]: (row["before"], row["after"]) for row in result["rows"]}, {"shop.Server.handle": (198, 1), "shop.Receipt.print": (0, 1)})

    def test_each_capture_uses_its_own_events(self) -> None:
        chunk = Chunk(events=REQUEST_TYPE).add("shop.Request", startTime=500, duration=10, status=500)
        for time in (0, 505, 506):
            chunk.sample("shop/Server.handle", startTime=time)
        result = self.ask("diff", self.write(chunk.finish()), self.capture, "--during=shop.Request", "--where=status=500")
        self.assertEqual((result["before_total"], result["total"]), (2, 4))
        virtual = self.create_virtual_recording()
        self.assert_usage_error("compared by thread name", "diff", virtual, virtual, "--during=shop.Request")

    def test_splits_time_by_activity(self) -> None:
        rows = self.get_rows(self.capture, "shop.Request", "--where=endpoint=/checkout", "--time-spent")
        self.assertEqual({row["activity"]: row["time"] / MILLISECOND for row in rows},
                         {"lock": 60, "io": 10, "gc-pause": 5, "running": 10, "unaccounted": 15, "sleep": 0, "park": 0})

    def test_counts_lock_park_once_and_limits_running_time(self) -> None:
        chunk = Chunk(events=REQUEST_TYPE).add("shop.Request", duration=100).sample("shop/Server.handle", startTime=99)
        chunk.add("jdk.ThreadPark", "shop/Server.handle", duration=30, parkedClass=chunk.klass("java/util/concurrent/locks/ReentrantLock$NonfairSync"))
        chunk.add("jdk.ThreadPark", "shop/Server.handle", startTime=40, duration=20).add("jdk.ThreadSleep", "shop/Server.handle", startTime=60, duration=7)
        self.assertEqual({row["activity"]: row["time"] for row in self.get_rows(chunk.finish(), "shop.Request", "--time-spent") if row["time"]},
                         {"lock": 30, "park": 20, "sleep": 7, "running": 43})
