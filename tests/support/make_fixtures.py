"""Writes the JFR fixtures. Run it in the folder "tests": python3 -m support.make_fixtures"""
import pathlib

from support.jfr import EVENTS, SAMPLED, USUAL, Chunk, legacy_chunk, varint

FOLDER = pathlib.Path(__file__).resolve().parents[1] / "fixtures"
SURVEYED = {
    "jdk.GCPhasePause": "startTime:long duration:long name:java.lang.String", "jdk.CPULoad": "startTime:long jvmUser:float jvmSystem:float machineTotal:float",
    "jdk.GCHeapSummary": "startTime:long heapUsed:long", "jdk.DataLoss": "startTime:long amount:long", "jdk.OSInformation": "startTime:long osVersion:java.lang.String",
}


def every_event() -> bytes:
    chunk = Chunk(events={**SURVEYED, "shop.Order": USUAL}, labels={"shop.Order": "Order"})
    item, run = chunk.klass("shop/Item"), chunk.method("shop/Shop", "run", "(I[Ljava/lang/String;)V")
    stack = chunk.stack("shop/Shop.main", chunk.frame(run, 7, "Inlined"), "shop/Item.<init>")
    for time, event in enumerate(chunk.events):
        chunk.add(event, stack, startTime=time * 100, duration=50, objectClass=item, monitorClass=item, parkedClass=item, thrownClass=item, method=run,
                  weight=3, samples=2, size=16, allocationSize=16, tlabSize=64, address="host" if "Socket" in event else time, path="/a", bytesRead=5, bytesWritten=5,
                  samplingPeriod=9, lostSamples=1, amount=8, pid=7, name="event", value="cpu", jvmUser=0.5, heapUsed=99, osVersion="uname: Linux", parentThread=1)
    return chunk.finish()


def flushed() -> bytes:
    """Two small chunks with several flushes, pooled frames and each kind of string."""
    chunks = []
    for types in {}, {"jdk.types.StackTrace": "frames:jdk.types.StackFrame*[] truncated:boolean", "Inner": "a:short b:byte[]", "Odd": "inner:Inner f:float"}:
        chunk = Chunk(types=types, events={"jdk.ExecutionSample": SAMPLED})
        for event in set(EVENTS) - {"jdk.ExecutionSample"}:
            del chunk.types[event]
        if types:
            chunk.constant("Odd", {"inner": {"a": 300, "b": [200, 255]}, "f": 1.5})
        for time, name in enumerate((b"\2" + varint(chunk.constant("java.lang.String", "pooled")), b"\4\2a\xe9\1", b"\5\2a\xe9", "größe")):
            frames = [chunk.frame(chunk.method("A$$Lambda/0x7f", name), time), chunk.frame(chunk.method("libc.so.6", "_ZN2ns1fEi", "()L;"), 0, "Native")]
            chunk.sample(chunk.stack(*(chunk.constant("jdk.types.StackFrame", frame) if types else frame for frame in frames), truncated=time == 1), startTime=time)
            if time == 1:
                chunk.flush()
        chunks.append(chunk.finish())
    return b"".join(chunks)


if __name__ == "__main__":
    for file_name, contents in {"events.jfr": every_event(), "flushed.jfr": flushed(), "legacy.jfr": legacy_chunk()}.items():
        (FOLDER / file_name).write_bytes(contents)
