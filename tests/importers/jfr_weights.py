"""JFR events whose weight depends on the recorder's settings or on other events."""
import os
import subprocess

from support.case import PROGRAM, SANITIZED, Case
from support.jfr import EVENTS, TYPES, USUAL, Chunk, record

MILLISECOND = 10**6
SECOND = 10**9
START_TIME = 10**18
EXTRA_TYPES = {
    "jdk.types.ThreadGroup": "parent:long name:java.lang.String",
    "jdk.types.OldObject": "address:long type:java.lang.Class*",
    "java.lang.Thread": TYPES["java.lang.Thread"] + " group:jdk.types.ThreadGroup*",
}
EXTRA_EVENTS = {
    "jdk.CPUTimeSample": EVENTS["jdk.CPUTimeSample"] + " biased:boolean",
    "jdk.ClassLoad": USUAL,
    "jdk.DeprecatedInvocation": USUAL,
    "jdk.ExceptionStatistics": "startTime:long throwables:long",
    "jdk.JavaErrorThrow": EVENTS["jdk.JavaExceptionThrow"],
    "jdk.OldObjectSample": USUAL + "object:jdk.types.OldObject*",
    "jdk.ThreadAllocationStatistics": "startTime:long allocated:long thread:java.lang.Thread*",
    "datadog.HeapLiveObject": EVENTS["datadog.ObjectSample"],
    "shop.Order": USUAL,
}


def create_chunk(start_seconds: int = 0) -> Chunk:
    """A chunk lasts one second, so chunks with consecutive `start_seconds` belong to one recording."""
    return Chunk(types=EXTRA_TYPES, events=EXTRA_EVENTS, start=START_TIME + start_seconds * SECOND)


def add_setting(chunk: Chunk, event: str, name: str, value: str, time: int = 0) -> Chunk:
    return chunk.add("jdk.ActiveSetting", startTime=time, id=chunk.ids[event], name=name, value=value)


def add_events(chunk: Chunk, event: str, count: int, interval: int = 1, time: int = 0, **fields: int) -> Chunk:
    for index in range(count):
        chunk.add(event, "A.main;A.work", startTime=time + index * interval, **fields)
    return chunk


def add_carrier(chunk: Chunk, thread_id: int) -> int:
    group = chunk.constant("jdk.types.ThreadGroup", {"name": "CarrierThreads"})
    return chunk.constant("java.lang.Thread", {"osThreadId": thread_id, "javaThreadId": thread_id, "javaName": "carrier", "group": group})


def add_baseline(chunk: Chunk, thread: int, allocated_bytes: int, time: int = 0) -> None:
    event = "jdk.ThreadAllocationStatistics"
    chunk.body += record(chunk.ids[event], chunk.encode(event, {"startTime": time, "allocated": allocated_bytes, "thread": thread}))


def add_virtual_allocations(chunk: Chunk, weights: list[int]) -> Chunk:
    for index, weight in enumerate(weights):
        chunk.add("jdk.ObjectAllocationSample", "A.work", chunk.thread("", 100 + index // 2, virtual=True), startTime=10 + index, weight=weight)
    return chunk


class WeightCase(Case):
    def get_notices(self, capture: bytes, kind: str) -> dict[str, str]:
        """Returns the messages of `kind` by metric id."""
        return {notice["metric"]: notice["message"] for notice in self.ask("info", capture)["notices"] if notice["kind"] == kind}


class Throttles(WeightCase):
    def get_throttled_metrics(self, *chunks: Chunk) -> set[str]:
        return set(self.get_notices(b"".join(chunk.finish() for chunk in chunks), "throttled-events"))

    def test_notice_only_if_a_window_reached_its_quota(self) -> None:
        for rate, count, interval, expected in (("100/s", 20, 1, True), ("100/s", 19, 1, False), ("100/s", 60, 15 * MILLISECOND, False),
                                                ("off", 500, 1, False), ("5/s", 5, 100 * MILLISECOND, True), ("5/s", 4, 1, False),
                                                ("30/m", 30, SECOND, True), ("1/ms", 199, 1, False), ("5000/s", 3000, 1, True), ("x/y", 50, 1, False)):
            with self.subTest(rate=rate, count=count):
                chunk = add_setting(create_chunk(), "jdk.JavaExceptionThrow", "throttle", rate)
                add_events(chunk, "jdk.JavaExceptionThrow", count, interval)
                self.assertEqual(self.get_throttled_metrics(chunk), {"exceptions"} if expected else set())

    def test_notice_is_for_the_metrics_of_the_throttled_event(self) -> None:
        chunk = create_chunk()
        for event in "jdk.FileRead", "shop.Order", "jdk.ObjectAllocationSample", "jdk.CPUTimeSample":
            add_events(add_setting(chunk, event, "throttle", "10/s"), event, 5, duration=1, bytesRead=1, weight=1, samplingPeriod=1)
        add_events(chunk, "jdk.SocketWrite", 5, duration=1, bytesWritten=1)
        self.assertEqual(self.get_throttled_metrics(chunk), {"file-io", "file-bytes", "shop.Order"})

    def test_rate_changes_within_a_chunk(self) -> None:
        for burst_time, expected in (0, {"exceptions"}), (600 * MILLISECOND, set()):
            chunk = add_setting(create_chunk(), "jdk.JavaExceptionThrow", "throttle", "off", 500 * MILLISECOND)
            add_events(add_setting(chunk, "jdk.JavaExceptionThrow", "throttle", "100/s"), "jdk.JavaExceptionThrow", 20, time=burst_time)
            self.assertEqual(self.get_throttled_metrics(chunk), expected)

    def test_window_spans_two_chunks(self) -> None:
        chunks = [add_events(add_setting(create_chunk(index), "jdk.JavaExceptionThrow", "throttle", "100/s"), "jdk.JavaExceptionThrow", 10, time=time)
                  for index, time in enumerate((SECOND - 100, 0))]
        self.assertEqual(self.get_throttled_metrics(*chunks), {"exceptions"})

    def test_exception_counter_is_cumulative(self) -> None:
        first, second = add_events(create_chunk(), "jdk.JavaExceptionThrow", 20), create_chunk(1)
        first.add("jdk.ExceptionStatistics", throwables=500).add("jdk.ExceptionStatistics", throwables=600)
        second.add("jdk.ExceptionStatistics", throwables=1200)
        self.assertIn("counted 700 ", self.get_notices(first.finish() + second.finish(), "throttled-events")["exceptions"])


class Settings(WeightCase):
    def test_threshold_makes_byte_counts_partial(self) -> None:
        for threshold, expected in ("20 ms", ["file-bytes"]), ("1ms", ["file-bytes"]), ("0 ns", []):
            chunk = add_events(add_setting(create_chunk(), "jdk.FileRead", "threshold", threshold), "jdk.FileRead", 1, duration=SECOND, bytesRead=5)
            self.assertEqual(list(self.get_notices(chunk.finish(), "event-threshold")), expected)

    def test_intervals_of_async_profiler(self) -> None:
        for interval, expected in ("1000000", {"native-alloc", "park"}), ("0", set()):
            chunk = add_setting(add_setting(create_chunk(), "profiler.Malloc", "nativemem", interval), "jdk.JavaMonitorEnter", "lock", interval)
            chunk.add("profiler.Malloc", "A.work", size=8).add("jdk.ThreadPark", "A.work", duration=5)
            self.assertEqual(set(self.get_notices(chunk.finish(), "sampled-events")), expected)

    def test_live_objects_are_a_sample(self) -> None:
        self.assertIn("live", self.get_notices(create_chunk().add("profiler.LiveObject", "A.work", allocationSize=24).finish(), "sampled-events"))

    def test_sampling_period_changes(self) -> None:
        for periods, expected in (("20 ms", "10 ms"), ["cpu"]), (("20 ms", "20ms"), []):
            chunks = [add_setting(create_chunk(index), "jdk.ExecutionSample", "period", period).sample("A.work") for index, period in enumerate(periods)]
            self.assertEqual(list(self.get_notices(b"".join(chunk.finish() for chunk in chunks), "mixed-periods")), expected)

    def test_biased_cpu_time_samples(self) -> None:
        for biased_count, expected in (5, ["cpu-time"]), (1, []):
            chunk = add_events(create_chunk(), "jdk.CPUTimeSample", 5, samplingPeriod=10)
            add_events(chunk, "jdk.CPUTimeSample", biased_count, samplingPeriod=10, biased=True)
            self.assertEqual(list(self.get_notices(chunk.finish(), "biased-samples")), expected)


class Allocations(WeightCase):
    def get_allocated_bytes(self, *chunks: Chunk) -> int:
        return self.totals(b"".join(chunk.finish() for chunk in chunks))["alloc-sampled"]

    def test_baseline_is_subtracted_from_the_first_sample(self) -> None:
        first, second = create_chunk(), create_chunk(1)
        add_baseline(first, first.thread(), 1_000_000)
        add_baseline(first, first.thread(), 1_004_000, time=SECOND - 1)
        add_baseline(second, second.thread(), 1_004_000)
        second.add("jdk.ObjectAllocationSample", "A.work", startTime=5, weight=1_009_000).add("jdk.ObjectAllocationSample", "A.work", startTime=6, weight=100)
        second.add("jdk.ObjectAllocationSample", "A.work", second.thread("new", 2), startTime=7, weight=50_000)
        self.assertEqual(self.get_allocated_bytes(first, second), 59_100)

    def test_each_joined_recording_has_a_first_sample(self) -> None:
        chunks = [create_chunk(start_seconds) for start_seconds in (0, 60)]
        for chunk in chunks:
            chunk.add("jdk.ObjectAllocationSample", "A.work", weight=10**9).add("jdk.ObjectAllocationSample", "A.work", startTime=1, weight=100)
        self.assertEqual(self.get_allocated_bytes(*chunks), 400)

    def test_first_sample_of_each_carrier_without_baselines(self) -> None:
        first, second = create_chunk(), create_chunk(1)
        for chunk, weights in (first, [10**9, 100, 100, 2 * 10**9, 100, 100]), (second, [100, 100, 100, 5 * 10**6, 100]):
            for thread_id in 10, 11, 12:
                add_carrier(chunk, thread_id)
            add_virtual_allocations(chunk, weights)
        self.assertEqual(self.get_allocated_bytes(first, second), 1100)

    def test_carrier_baselines_keep_a_large_allocation(self) -> None:
        chunk = create_chunk()
        for thread_id, allocated_bytes in (10, 900_000), (11, 500_000), (12, 2_000_000):
            add_baseline(chunk, add_carrier(chunk, thread_id), allocated_bytes)
        self.assertEqual(self.get_allocated_bytes(add_virtual_allocations(chunk, [499_000, 100, 900_300, 100, 70_000, 100])), 70_600)

    def test_idle_carrier_has_no_first_sample(self) -> None:
        first, second = create_chunk(), create_chunk(1)
        for chunk, time, active_bytes in (first, 0, 1000), (second, SECOND - 1, 903_000):
            add_baseline(chunk, add_carrier(chunk, 10), 890_000, time)
            add_baseline(chunk, add_carrier(chunk, 11), active_bytes, time)
        self.assertEqual(self.get_allocated_bytes(add_virtual_allocations(first, [1100, 100, 900_000, 100]), second), 900_300)

    def test_carriers_that_start_during_the_recording(self) -> None:
        chunk = create_chunk()
        add_baseline(chunk, chunk.thread(), 1000)
        add_carrier(chunk, 10)
        self.assertEqual(self.get_allocated_bytes(add_virtual_allocations(chunk, [10**9, 100, 100, 100])), 10**9 + 300)


class Nesting(WeightCase):
    def test_calls_nest_within_each_virtual_thread(self) -> None:
        first, second = create_chunk(), create_chunk(1)
        for thread_id in 100, 101:
            first.add("jdk.MethodTrace", "A.main;A.outer", first.thread("", thread_id, virtual=True), startTime=SECOND - 50, duration=30,
                      method=first.method("A", "inner"))
        for thread_id in 101, 100:
            second.add("jdk.MethodTrace", "A.main", second.thread("", thread_id, virtual=True), startTime=-thread_id, duration=200,
                       method=second.method("A", "outer"))
        self.assertEqual(self.stacks(first.finish() + second.finish()), {"A.main;A.outer": 340, "A.main;A.outer;A.inner": 60})

    def test_class_loads_nest_apart_from_traced_calls(self) -> None:
        chunk = create_chunk().add("jdk.ClassLoad", "A.main;A.load", startTime=20, duration=30).add("jdk.ClassLoad", "A.main", startTime=10, duration=70)
        chunk.add("jdk.MethodTrace", "A.main", duration=100)
        self.assertEqual(self.totals(chunk.finish()), {"method-trace": 100, "jdk.ClassLoad": 70})

    def test_error_without_stack_counts_once(self) -> None:
        chunk = create_chunk()
        for event, time in ("jdk.JavaExceptionThrow", 1), ("jdk.JavaErrorThrow", 2), ("jdk.JavaExceptionThrow", 2), ("jdk.JavaExceptionThrow", 3):
            chunk.add(event, startTime=time, thrownClass=chunk.klass("Bad"))
        self.assertEqual(self.totals(chunk.finish()), {"exceptions": 2})

    def test_error_is_attributed_to_its_creator(self) -> None:
        chunk = create_chunk()
        chunk.add("jdk.JavaErrorThrow", "A.main;Bad.<init>;java/lang/Error.<init>", thrownClass=chunk.klass("Bad"))
        self.assertEqual(self.stacks(chunk.finish(), "--metric=jdk.JavaErrorThrow"), {"A.main": 1})


class Memory(WeightCase):
    def measure_peak_kibibytes(self, capture: bytes) -> int:
        # Under AddressSanitizer, freed memory would otherwise stay in quarantine.
        environment = {**os.environ, "EMBERLINE_THREADS": "2", "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":quarantine_size_mb=0"}
        with subprocess.Popen([PROGRAM, "top", self.write(capture)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, env=environment) as process:
            _, status, usage = os.wait4(process.pid, 0)
        self.assertEqual(status, 0)
        return usage.ru_maxrss

    def test_memory_per_chunk(self) -> None:
        chunk = create_chunk().sample("A.main;A.work").finish()
        small, large = (self.measure_peak_kibibytes(chunk * count) for count in (500, 2500))
        self.assertLess((large - small) / 2000, 20 if SANITIZED else 10)


class Snapshots(WeightCase):
    def test_only_the_last_dump_counts(self) -> None:
        first = add_events(create_chunk(), "jdk.OldObjectSample", 9, interval=0)
        second = add_events(create_chunk(1), "jdk.OldObjectSample", 5, interval=0, time=100)
        add_events(second, "jdk.OldObjectSample", 3, interval=0, time=200)
        self.assertEqual(self.totals(second.finish() + first.finish() + create_chunk(2).finish()), {"old-objects": 3})

    def test_dumps_of_different_jvms_are_added(self) -> None:
        for pids in (10, 20), (1, 1):
            chunks = [add_events(create_chunk(60 * index).add("jdk.JVMInformation", pid=pid), "jdk.OldObjectSample", 4, interval=0)
                      for index, pid in enumerate(pids)]
            self.assertEqual(self.totals(b"".join(chunk.finish() for chunk in chunks)), {"old-objects": 8})

    def test_events_that_repeat_in_every_chunk(self) -> None:
        chunks = [create_chunk(index) for index in range(3)]
        for chunk in chunks:
            add_events(add_events(chunk, "jdk.DeprecatedInvocation", 2), "datadog.HeapLiveObject", 4, size=10, weight=2)
        self.assertEqual(self.totals(b"".join(chunk.finish() for chunk in chunks)), {"live": 80, "jdk.DeprecatedInvocation": 2})

    def test_share_of_stackless_objects_is_that_of_the_last_dump(self) -> None:
        capture = b"".join(create_chunk(index).add("jdk.OldObjectSample").finish() for index in range(3))
        self.assertIn("100.0 %", self.get_notices(capture, "no-stacks")["old-objects"])
