"""Writes any perf.data, record by record, in either byte order and in each container."""
import dataclasses
import enum
import struct
from collections.abc import Sequence


class Field(enum.IntFlag):
    IP, TID, TIME, ADDR, READ, CALLCHAIN, ID, CPU, PERIOD, STREAM_ID, RAW, BRANCH_STACK, REGS_USER, STACK_USER = (1 << bit for bit in range(14))
    IDENTIFIER = 1 << 16


DEFAULT_FIELDS = Field.IP | Field.TID | Field.TIME | Field.CALLCHAIN | Field.PERIOD | Field.IDENTIFIER
KERNEL, USER, USER_DEFERRED = 2**64 - 128, 2**64 - 512, 2**64 - 640
MODE_KERNEL, MODE_USER = 1, 2
MISC_EXEC = MISC_SWITCH_OUT = MISC_DATA = 1 << 13
MISC_PREEMPTED = 1 << 14
TYPE_SOFTWARE, TYPE_TRACEPOINT = 1, 2
READ_ID, READ_GROUP, READ_LOST = 4, 8, 16
BRANCH_CALL_STACK = 1 << 11
FLAG_FREQUENCY, FLAG_SAMPLE_ID_ALL, FLAG_USE_CLOCK_ID = 10, 18, 25
FEATURE_TRACING_DATA, FEATURE_BUILD_IDS, FEATURE_HOST, FEATURE_ARCHITECTURE, FEATURE_EVENT_NAMES, FEATURE_DIRECTORY = 1, 2, 3, 6, 12, 24
ATTRIBUTE_SIZE, HEADER_SIZE = 136, 104
PID = 7

SCHED_SWITCH = ("char prev_comm[16]", "16s"), ("pid_t prev_pid", "i"), ("long prev_state", "q"), ("pid_t next_pid", "i")
SCHED_WAKING = ("char comm[16]", "16s"), ("pid_t pid", "i")
BLOCK_REQUEST = ("dev_t dev", "I"), ("sector_t sector", "Q"), ("unsigned int nr_sector", "I"), ("unsigned int bytes", "I"), ("char rwbs[8]", "8s")


@dataclasses.dataclass
class Event:
    name: str = "cpu-clock"
    fields: Field = DEFAULT_FIELDS
    type: int = TYPE_SOFTWARE
    config: int = 0
    period: int = 1
    flags: Sequence[int] = (FLAG_SAMPLE_ID_ALL,)
    read_format: int = 0
    branch_type: int = 0
    register_mask: int = 0
    max_stack: int = 0
    tracepoint_fields: Sequence[tuple[str, str]] = ()  # each is a C declaration and its struct format


def create_tracepoint(name: str, config: int, fields: Sequence[tuple[str, str]]) -> Event:
    return Event(name, DEFAULT_FIELDS | Field.RAW | Field.CPU, TYPE_TRACEPOINT, config, tracepoint_fields=(("unsigned char common_flags", "B"), *fields))


def pad_bytes(data: bytes) -> bytes:
    return data + bytes(-len(data) % 8)


class Recording:
    """The id of each event is its index plus 100. Each add_ method appends a record to `records`."""

    def __init__(self, *events: Event, byte_order: str = "<") -> None:
        self.events = events or (Event(),)
        self.byte_order = byte_order
        self.records: list[bytes] = []
        self.features = {FEATURE_HOST: self.pack_string("host"), FEATURE_EVENT_NAMES: self.pack_event_names()}
        if any(event.tracepoint_fields for event in self.events):
            self.features[FEATURE_TRACING_DATA] = self.pack_tracing_data()

    def pack(self, layout: str, *values: int | bytes) -> bytes:
        return struct.pack(self.byte_order + layout, *values)

    def pack_array(self, values: Sequence[int]) -> bytes:
        return self.pack(f"{len(values) + 1}Q", len(values), *values)

    def pack_string(self, text: str) -> bytes:
        padded = pad_bytes(text.encode() + b"\0")
        return self.pack("I", len(padded)) + padded

    def pack_record(self, record_type: int, body: bytes, misc: int = 0) -> bytes:
        return self.pack("IHH", record_type, misc, len(body) + 8) + body

    def pack_attribute(self, event: Event) -> bytes:
        flags = bytearray(8)
        for flag in event.flags:
            flags[flag // 8] |= 1 << (flag % 8 if self.byte_order == "<" else 7 - flag % 8)
        return self.pack("2I4Q8s24x2Q20xH", event.type, ATTRIBUTE_SIZE, event.config, event.period, event.fields, event.read_format, bytes(flags),
                         event.branch_type, event.register_mask, event.max_stack).ljust(ATTRIBUTE_SIZE, b"\0")

    def pack_event_names(self) -> bytes:
        return self.pack("2I", len(self.events), ATTRIBUTE_SIZE) + b"".join(
            self.pack_attribute(event) + self.pack("I", 1) + self.pack_string(event.name) + self.pack("Q", 100 + index)
            for index, event in enumerate(self.events))

    def pack_tracing_data(self) -> bytes:
        tracepoints = [event for event in self.events if event.tracepoint_fields]
        data = b"\x17\x08Dtracing0.6\0" + self.pack("2BI", self.byte_order == ">", 8, 4096)
        data += b"header_page\0" + bytes(8) + b"header_event\0" + bytes(8) + self.pack("2I", 0, len(tracepoints))
        for event in tracepoints:
            system, name = event.name.split(":")
            text, offset = f"name: {name}\nID: {event.config}\nformat:\n", 0
            for declaration, layout in event.tracepoint_fields:
                size = struct.calcsize("<" + layout)
                text += f"\tfield:{declaration};\toffset:{offset};\tsize:{size};\tsigned:{int(layout in 'bhiq')};\n"
                offset += size
            data += system.encode() + b"\0" + self.pack("IQ", 1, len(text)) + text.encode()
        return data

    def add_side_band(self, record_type: int, body: bytes, misc: int = MODE_USER, time: int = 0, pid: int = PID, tid: int | None = None) -> None:
        values = {Field.TID: self.pack("2i", pid, tid or pid), Field.TIME: self.pack("Q", time), Field.ID: self.pack("Q", 100), Field.CPU: bytes(8),
                  Field.IDENTIFIER: self.pack("Q", 100)}
        trailer = b"".join(value for field, value in values.items() if field in self.events[0].fields and FLAG_SAMPLE_ID_ALL in self.events[0].flags)
        self.records.append(self.pack_record(record_type, pad_bytes(body) + trailer, misc))

    def add_name(self, name: str, time: int = 0, pid: int = PID, tid: int | None = None, misc: int = 0) -> None:
        self.add_side_band(3, self.pack("2i", pid, tid or pid) + name.encode() + b"\0", misc, time)

    def add_fork(self, pid: int, tid: int, time: int, parent: int = PID) -> None:
        self.add_side_band(7, self.pack("4iQ", pid, parent, tid, parent, time), 0, time)

    def add_mapping(self, path: str, start: int, size: int, time: int = 0, pid: int = PID, offset: int = 0, misc: int = MODE_USER) -> None:
        self.add_side_band(10, self.pack("2i3Q24x2I", pid, pid, start, size, offset, 5, 2) + path.encode() + b"\0", misc, time)

    def add_switch(self, time: int, misc: int = 0, tid: int = PID) -> None:
        self.add_side_band(14, b"", misc, time, tid=tid)

    def add_sample(self, chain: Sequence[int], time: int = 1, period: int = 1, pid: int = PID, tid: int | None = None, event_index: int = 0,
                   ip: int | None = None, counters: Sequence[int] = (), raw: Sequence[int | bytes] | bytes = (), branches: Sequence[tuple[int, int]] = (),
                   registers: Sequence[int] = (), stack: bytes = b"") -> None:
        """`chain` is leaf first, and is a user chain unless it starts with a marker. `counters` has a value for each event."""
        event = self.events[event_index]
        if not chain or chain[0] not in (KERNEL, USER):
            chain = [USER, *chain]
        if not isinstance(raw, bytes):
            raw = self.pack("".join(layout for _, layout in event.tracepoint_fields), *raw) if raw else b""
        raw = pad_bytes(bytes(4) + raw)[4:]
        values = {
            Field.IDENTIFIER: self.pack("Q", 100 + event_index), Field.IP: self.pack("Q", chain[1] if ip is None else ip),
            Field.TID: self.pack("2i", pid, tid or pid), Field.TIME: self.pack("Q", time), Field.ADDR: bytes(8),
            Field.ID: self.pack("Q", 100 + event_index), Field.STREAM_ID: bytes(8), Field.CPU: self.pack("2I", 3, 0), Field.PERIOD: self.pack("Q", period),
            Field.READ: self.pack("Q", len(counters)) + b"".join(self.pack("3Q", value, 100 + index, 0) for index, value in enumerate(counters)),
            Field.CALLCHAIN: self.pack_array(chain), Field.RAW: self.pack("I", len(raw)) + raw,
            Field.BRANCH_STACK: self.pack("Q", len(branches)) + b"".join(self.pack("3Q", *branch, 0) for branch in branches),
            Field.REGS_USER: self.pack(f"{len(registers) + 1}Q", 2 if registers else 0, *registers),
            Field.STACK_USER: self.pack("Q", len(stack)) + stack + (self.pack("Q", len(stack)) if stack else b""),
        }
        body = b"".join(value for field, value in values.items() if field in event.fields)
        self.records.append(self.pack_record(9, body, MODE_KERNEL if chain[0] == KERNEL else MODE_USER))

    def compress_records(self, payload_size: int, record_type: int = 81) -> None:
        """Replaces the records with pieces of one unfinished zstd frame, which has a single raw block."""
        data = b"".join(self.records)
        frame = b"\x28\xb5\x2f\xfd\x00\x58" + (len(data) << 3).to_bytes(3, "little") + data
        payloads = [frame[start:start + payload_size] for start in range(0, len(frame), payload_size)]
        self.records = [self.pack_record(record_type, payload if record_type == 81 else self.pack("Q", len(payload)) + pad_bytes(payload))
                        for payload in payloads]

    def encode_file(self, is_killed: bool = False) -> bytes:
        data = b"".join(self.records)
        ids = b"".join(self.pack("Q", 100 + index) for index in range(len(self.events)))
        attributes = b"".join(self.pack_attribute(event) + self.pack("2Q", HEADER_SIZE + 8 * index, 8) for index, event in enumerate(self.events))
        data_offset = HEADER_SIZE + len(ids) + len(attributes)
        bitmap = sum(1 << feature for feature in self.features)
        header = self.pack("13Q", int.from_bytes(b"PERFILE2", "little"), HEADER_SIZE, ATTRIBUTE_SIZE + 16, HEADER_SIZE + len(ids), len(attributes), data_offset,
                           0 if is_killed else len(data), 0, 0, *(bitmap >> shift & 2**64 - 1 for shift in range(0, 256, 64)))
        table, contents = b"", b""
        for _, feature in sorted(self.features.items()):
            table += self.pack("2Q", data_offset + len(data) + 16 * len(self.features) + len(contents), len(feature))
            contents += feature
        return header + ids + attributes + data + (b"" if is_killed else table + contents)

    def encode_pipe(self) -> bytes:
        stream = self.pack("2Q", int.from_bytes(b"PERFILE2", "little"), 16)
        stream += b"".join(self.pack_record(64, self.pack_attribute(event) + self.pack("Q", 100 + index)) for index, event in enumerate(self.events))
        for number, feature in self.features.items():
            if number == FEATURE_TRACING_DATA:
                stream += self.pack_record(66, self.pack("2I", len(pad_bytes(feature)), 0)) + pad_bytes(feature)
            else:
                stream += self.pack_record(80, self.pack("Q", number) + pad_bytes(feature))
        return stream + b"".join(self.records)


def encode_jitdump(records: Sequence[tuple[int, int, bytes]], padding: int = 0) -> bytes:
    """Each record is its type, its time and its body."""
    return struct.pack("<6I2Q", 0x4A695444, 1, 40, 62, padding, PID, 0, 0) + b"".join(
        struct.pack("<2IQ", record_type, 16 + len(body), time) + body for record_type, time, body in records)


def create_jit_load(time: int, start: int, size: int, name: str, index: int = 0) -> tuple[int, int, bytes]:
    return 0, time, struct.pack("<2I4Q", PID, PID, start, start, size, index) + name.encode() + b"\0" + bytes(size)


def create_jit_move(time: int, start: int, size: int, index: int) -> tuple[int, int, bytes]:
    return 1, time, struct.pack("<2I5Q", PID, PID, start, 0, start, size, index)


def create_jit_lines(time: int, start: int, lines: Sequence[tuple[int, int, str]]) -> tuple[int, int, bytes]:
    return 2, time, struct.pack("<2Q", start, len(lines)) + b"".join(struct.pack("<Q2I", address, line, 0) + file.encode() + b"\0"
                                                                     for address, line, file in lines)
