"""Writes JFR chunks, so that a test can have exactly the events, keys and flaws that it is about."""
import struct

# A field is "name:type"; * marks a key into the type's pool, and [] an array.
TYPES = {
    "boolean": "", "byte": "", "short": "", "int": "", "long": "", "float": "", "java.lang.String": "", "jdk.jfr.Label": "",
    "jdk.types.Symbol": "string:java.lang.String",
    "java.lang.Class": "name:jdk.types.Symbol* modifiers:int",
    "jdk.types.Method": "type:java.lang.Class* name:jdk.types.Symbol* descriptor:jdk.types.Symbol* hidden:boolean",
    "jdk.types.FrameType": "description:java.lang.String",
    "jdk.types.ThreadState": "name:java.lang.String",
    "jdk.types.StackFrame": "method:jdk.types.Method* lineNumber:int bytecodeIndex:int type:jdk.types.FrameType*",
    "jdk.types.StackTrace": "truncated:boolean frames:jdk.types.StackFrame[]",
    "java.lang.Thread": "osName:java.lang.String osThreadId:long javaName:java.lang.String javaThreadId:long virtual:boolean",
}
USUAL = "startTime:long duration:long eventThread:java.lang.Thread* stackTrace:jdk.types.StackTrace* "
SAMPLED = "startTime:long sampledThread:java.lang.Thread* stackTrace:jdk.types.StackTrace* state:jdk.types.ThreadState* "
EVENTS = {
    "jdk.ExecutionSample": SAMPLED, "jdk.NativeMethodSample": SAMPLED, "datadog.ExecutionSample": SAMPLED + "weight:long",
    "profiler.WallClockSample": SAMPLED + "samples:int",
    "jdk.CPUTimeSample": "startTime:long stackTrace:jdk.types.StackTrace* eventThread:java.lang.Thread* failed:boolean samplingPeriod:long",
    "jdk.CPUTimeSamplesLost": "startTime:long lostSamples:int",
    "jdk.ObjectAllocationInNewTLAB": USUAL + "objectClass:java.lang.Class* allocationSize:long tlabSize:long",
    "jdk.ObjectAllocationOutsideTLAB": USUAL + "objectClass:java.lang.Class* allocationSize:long",
    "jdk.ObjectAllocationSample": USUAL + "objectClass:java.lang.Class* weight:long",
    "datadog.ObjectSample": USUAL + "objectClass:java.lang.Class* size:long weight:float",
    "profiler.LiveObject": USUAL + "objectClass:java.lang.Class* allocationSize:long",
    "profiler.Malloc": USUAL + "address:long size:long", "profiler.Free": USUAL + "address:long",
    "jdk.JavaMonitorEnter": USUAL + "monitorClass:java.lang.Class*", "jdk.JavaMonitorWait": USUAL + "monitorClass:java.lang.Class*",
    "jdk.ThreadPark": USUAL + "parkedClass:java.lang.Class* timeout:long", "jdk.ThreadSleep": USUAL,
    "jdk.FileRead": USUAL + "path:java.lang.String bytesRead:long",
    "jdk.SocketWrite": USUAL + "host:java.lang.String address:java.lang.String bytesWritten:long",
    "jdk.JavaExceptionThrow": USUAL + "message:java.lang.String thrownClass:java.lang.Class*",
    "jdk.MethodTrace": USUAL + "method:jdk.types.Method*",
    "jdk.ThreadStart": USUAL + "thread:java.lang.Thread* parentThread:java.lang.Thread*",
    "jdk.ActiveSetting": "startTime:long id:long name:java.lang.String value:java.lang.String",
    "jdk.JVMInformation": "startTime:long jvmArguments:java.lang.String pid:long",
    "jdk.InitialEnvironmentVariable": "startTime:long key:java.lang.String value:java.lang.String",
}


def varint(value):
    value &= 2**64 - 1
    out = bytearray()
    while value > 127 and len(out) < 8:
        out.append(value & 127 | 128)
        value >>= 7
    return bytes(out + bytes([value]))


def string(text):
    """Bytes are taken as they are, with their tag."""
    return text if isinstance(text, bytes) else b"\3" + varint(len(text.encode())) + text.encode() if text else b"\1"


def record(type_id, payload):
    size = 4 + len(varint(type_id)) + len(payload)
    return bytes([size & 127 | 128, size >> 7 & 127 | 128, size >> 14 & 127 | 128, size >> 21]) + varint(type_id) + payload


class Chunk:
    def __init__(self, types=(), events=(), first_key=1, start=10**18, frequency=10**9, version=(2, 1), labels=(), annotations=()):
        self.events = {**EVENTS, **dict(events)}
        self.types = {name: [field.split(":") for field in fields.split()] for name, fields in {**TYPES, **dict(types), **self.events}.items()}
        self.ids = {name: 20 + index for index, name in enumerate(self.types)}
        self.next_key, self.start, self.frequency, self.version, self.labels = first_key, start, frequency, version, dict(labels)
        self.annotations = dict(annotations)
        self.keys, self.pools, self.body = {}, {}, bytearray()
        self.last_checkpoint = self.last_metadata = 0

    def encode(self, kind, value):
        if kind.endswith("[]"):
            return varint(len(value)) + b"".join(self.encode(kind[:-2], item) for item in value)
        if kind.endswith("*") or kind in ("short", "int", "long"):
            return varint(value or 0)
        if kind in ("boolean", "byte", "float"):
            return struct.pack(">f" if kind == "float" else "B", value or 0)
        if kind == "java.lang.String":
            return string(value)
        return b"".join(self.encode(field_kind, value.get(name)) for name, field_kind in self.types[kind])

    def constant(self, kind, value):
        encoded = self.encode(kind, value)
        if (kind, encoded) not in self.keys:
            self.keys[kind, encoded] = self.next_key
            self.pools.setdefault(kind, []).append(varint(self.next_key) + encoded)
            self.next_key += 1
        return self.keys[kind, encoded]

    def symbol(self, text):
        return self.constant("jdk.types.Symbol", {"string": text})

    def klass(self, name):
        return self.constant("java.lang.Class", {"name": self.symbol(name)})

    def method(self, owner, name, descriptor="()V"):
        return self.constant("jdk.types.Method", {"type": self.klass(owner), "name": self.symbol(name), "descriptor": self.symbol(descriptor)})

    def frame(self, method, line=0, kind="JIT compiled"):
        return {"method": method, "lineNumber": line, "type": self.constant("jdk.types.FrameType", {"description": kind})}

    def stack(self, *frames, truncated=False):
        """Frames come root first, each from frame() or as "Class.method"."""
        frames = [self.frame(self.method(*frame.rsplit(".", 1))) if isinstance(frame, str) else frame for frame in frames]
        return self.constant("jdk.types.StackTrace", {"truncated": truncated, "frames": frames[::-1]})

    def thread(self, name="main", tid=1, virtual=False):
        return self.constant("java.lang.Thread", {"osThreadId": 0 if virtual else tid, "javaName": name, "javaThreadId": tid, "virtual": virtual})

    def state(self, name):
        return self.constant("jdk.types.ThreadState", {"name": name})

    def add(self, event, stack=0, thread=None, **fields):
        stack = self.stack(*stack.split(";")) if isinstance(stack, str) else stack
        thread = self.thread() if thread is None else thread
        self.body += record(self.ids[event], self.encode(event, {"stackTrace": stack, "eventThread": thread, "sampledThread": thread, **fields}))
        return self

    def sample(self, stack, **fields):
        return self.add("jdk.ExecutionSample", stack, **fields)

    def checkpoint(self, kind=0):
        offset = 68 + len(self.body)
        pools = b"".join(varint(self.ids[name]) + varint(len(entries)) + b"".join(entries) for name, entries in self.pools.items())
        self.body += record(1, b"\0\0" + varint(self.last_checkpoint and self.last_checkpoint - offset) + bytes([kind]) + varint(len(self.pools)) + pools)
        self.last_checkpoint, self.pools = offset, {}

    def metadata(self):
        strings = {}

        def element(tag, attributes, children=()):
            words = [strings.setdefault(str(word), len(strings)) for word in (tag, *(part for pair in attributes.items() for part in pair))]
            return varint(words[0]) + varint(len(attributes)) + b"".join(map(varint, words[1:])) + varint(len(children)) + b"".join(children)

        def describe(name):
            children = [element("field", {"name": field, "class": self.ids[kind.rstrip("*[]")], **({"constantPool": "true"} if "*" in kind else {}),
                                          **({"dimension": 1} if "[" in kind else {})},
                                [element("annotation", {"class": self.ids[self.annotations[name, field]]})] if (name, field) in self.annotations else [])
                        for field, kind in self.types[name]]
            children += [element("annotation", {"class": self.ids["jdk.jfr.Label"], "value": self.labels[name]})] if name in self.labels else []
            spelled = name.replace("jdk.types.", "com.oracle.jfr.types.").replace("jdk.E", "com.oracle.jdk.E") if self.version == (1, 0) else name
            return element("class", {"name": spelled, "id": self.ids[name], **({"superType": "jdk.jfr.Event"} if name in self.events else {})}, children)

        tree = element("root", {}, [element("metadata", {}, [describe(name) for name in self.types])])
        self.last_metadata = 68 + len(self.body)
        self.body += record(0, b"\0\0\0" + varint(len(strings)) + b"".join(map(string, strings)) + tree)

    def flush(self):
        self.metadata()
        self.checkpoint(kind=1)

    def finish(self, state=0, duration=10**9):
        self.flush()
        header = struct.pack(">4sHH7qB2xB", b"FLR\0", *self.version, 68 + len(self.body), self.last_checkpoint, self.last_metadata,
                             self.start, duration, 0, self.frequency, state, 1)
        return header + bytes(self.body)


def legacy_chunk():
    """Format 0.9: two CPU samples in Old.work at line 7, and 5 ms of contention on Old."""
    def utf(text):
        return struct.pack(">H", len(text)) + text.encode()

    def items(*parts):
        return struct.pack(">i", len(parts)) + b"".join(parts)

    def value(name, data_type, content=0, index=0):
        return utf(name) + utf("") * 2 + struct.pack(">BBiii", 0, data_type, content, index, 0)

    def entry(type_id, payload):
        return struct.pack(">ii", 8 + len(payload), type_id) + payload

    structs = [items(value("name", 11)), items(value("truncated", 0), value("frames", 15, 0, 2)), items(value("method", 8, 30), value("line", 5)),
               items(value("class", 8, 10), value("name", 8, 31), value("signature", 8, 31)), items(value("name", 8, 31)), items(value("utf8", 11)),
               items(value("sampledThread", 6, 7), value("stackTrace", 8, 9)), items(value("klass", 8, 10))]
    events = [struct.pack(">i", number) + utf("") * 2 + utf(path) + flags + struct.pack(">ii", shape, 0)
              for number, path, flags, shape in ((20, "vm/prof/execution_sample", bytes(4), 6), (21, "java/monitor_enter", b"\1\1\1\0", 7))]
    contents = [struct.pack(">i", number) + utf("") * 2 + struct.pack(">Bi", key, shape) for number, key, shape in ((7, 6, 0), (9, 8, 1), (30, 8, 3), (10, 8, 4), (31, 8, 5))]
    body = entry(20, struct.pack(">qIQ", 10, 77, 1)) * 2 + entry(21, struct.pack(">qqIQQ", 25, 20, 77, 1, 1))
    checkpoint = 16 + len(body)
    body += entry(1, struct.pack(">qq", 0, 0) + struct.pack(">iiI", 7, 1, 77) + utf("old-main") + struct.pack(">iiQBiQi", 9, 1, 1, 0, 1, 1, 7)
                  + struct.pack(">ii4Q", 30, 1, 1, 1, 2, 3) + struct.pack(">ii2Q", 10, 1, 1, 1) + struct.pack(">ii", 31, 3)
                  + b"".join(struct.pack(">Q", key + 1) + utf(text) for key, text in enumerate(("Old", "work", "(I)V"))))
    producer = struct.pack(">i", 1) + utf("") * 3 + items() + items(*structs) + items(*events) + items(*contents)
    return b"FLR\0" + struct.pack(">HHq", 0, 9, 16 + len(body)) + body + entry(0, items(producer) + struct.pack(">5q", 1000, 2000, 0, 1000, checkpoint))
