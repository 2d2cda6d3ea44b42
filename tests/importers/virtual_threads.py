"""Virtual threads in JFR: their identity, their pool, their carriers and pinning."""
from support.case import Case
from support.jfr import TYPES, USUAL, Chunk


def create_chunk(first_key: int = 1) -> Chunk:
    return Chunk(types={"jdk.types.ThreadGroup": "name:java.lang.String",
                        "java.lang.Thread": TYPES["java.lang.Thread"] + " group:jdk.types.ThreadGroup*"},
                 events={"jdk.VirtualThreadPinned": USUAL + "pinnedReason:java.lang.String"}, first_key=first_key)


def create_recording() -> bytes:
    """The virtual thread 7 has the id of a platform thread, and samples in both chunks."""
    first, second = create_chunk(), create_chunk(first_key=500)
    first.sample("A.platform", thread=first.thread("main", 7))
    first.sample("A.seventh", thread=first.thread("", 7, virtual=True))
    first.sample("A.eighth", thread=first.thread("", 8, virtual=True))
    first.sample("A.named", thread=first.thread("handler-1", 9, virtual=True))
    second.sample("A.seventh", thread=second.thread("", 7, virtual=True))
    return first.finish() + second.finish()


class VirtualThreads(Case):
    def test_they_are_listed_only_below_their_pool(self) -> None:
        self.assertEqual(self.groups(create_recording(), "thread"), {"[virtual threads]": 4, "main": 1})
        rows = self.ask("breakdown", create_recording(), "--by", "pool,thread")["rows"]
        self.assertEqual([(row["path"][-1], row["id"], row["total"]) for row in rows],
                         [("[virtual threads]", None, 4), ("[virtual thread]", 7, 2), ("[virtual thread]", 8, 1), ("handler-1", 9, 1), ("main", 7, 1)])

    def test_each_can_be_selected(self) -> None:
        for pattern, expected in (("7", {"A.platform": 1}), ("#7", {"A.seventh": 2}), ("8", {"A.eighth": 1}), ("handler-*", {"A.named": 1}),
                                  ("[virtual threads]", {"A.seventh": 2, "A.eighth": 1, "A.named": 1})):
            with self.subTest(pattern):
                self.assertEqual(self.selves(create_recording(), "--thread", pattern), expected)

    def test_comparisons_and_pprof_exports_merge_them(self) -> None:
        recording, exported = self.write(create_recording()), self.folder / "exported.pb.gz"
        self.assertEqual(self.run_program("export", recording, "-o", exported).returncode, 0)
        self.assertEqual(self.groups(exported, "pool,thread"), {"[virtual threads]": 4, "main": 1})
        self.assertEqual(self.groups(recording, "pool,thread", "--baseline", recording), {"[virtual threads]": 4, "main": 1})

    def test_carriers_are_a_pool(self) -> None:
        chunk = create_chunk()
        group = chunk.constant("jdk.types.ThreadGroup", {"name": "CarrierThreads"})
        chunk.sample("A.schedule", thread=chunk.constant("java.lang.Thread", {"osThreadId": 31, "javaName": "worker-1", "javaThreadId": 3, "group": group}))
        chunk.sample("A.main")
        recording = chunk.finish()
        self.assertEqual(self.groups(recording, "pool,thread"), {"[carrier threads]": 1, "[carrier threads];worker-1": 1, "main": 1})
        self.assertEqual(self.selves(recording, "--thread", "[carrier threads]"), {"A.schedule": 1})

    def test_pinning_has_its_reason_and_line(self) -> None:
        chunk = create_chunk()
        for thread_id, line, reason, duration in ((20, 11, "Native frame on stack", 300), (21, 11, "Native frame on stack", 200), (22, 40, "In <clinit>", 70)):
            chunk.add("jdk.VirtualThreadPinned", chunk.stack(chunk.frame(chunk.method("A", "block"), line)), chunk.thread("", thread_id, virtual=True),
                      duration=duration, pinnedReason=reason)
        recording = chunk.finish()
        self.assertEqual(self.groups(recording, "detail"), {"Native frame on stack": 500, "In <clinit>": 70})
        self.assertEqual([(row["line"], row["self"]) for row in self.ask("lines", recording, "--detail", "In <clinit>")["rows"]], [(40, 70)])
