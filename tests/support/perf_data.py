"""Writes perf.data files without build ids, so that tests need no permission to record."""
import fcntl
import os
import pathlib
import struct

RECORD_COMM, RECORD_SAMPLE, RECORD_MMAP2 = 3, 9, 10
MISC_USER = 2
CONTEXT_USER = -512
SAMPLE_IP, SAMPLE_TID, SAMPLE_TIME, SAMPLE_CALLCHAIN, SAMPLE_PERIOD = 1, 2, 4, 32, 256
FS_IOC_GETVERSION = 0x80087601
HEADER_SIZE, ATTRIBUTE_SIZE = 104, 144
LOAD_ADDRESS = 0x5500_0000_0000
PID = 7


def encode_record(record_type: int, *fields: bytes) -> bytes:
    payload = b"".join(fields)
    size = (len(payload) + 15) // 8 * 8
    return (struct.pack("<IHH", record_type, MISC_USER, size) + payload).ljust(size, b"\0")


def read_inode_generation(path: pathlib.Path) -> int:
    """Returns 0 on a file system that has no generations."""
    with path.open("rb") as file:
        try:
            return int.from_bytes(fcntl.ioctl(file, FS_IOC_GETVERSION, bytes(8)), "little")
        except OSError:
            return 0


def encode_perf_data(binary: pathlib.Path, call_chains: list[list[int]]) -> bytes:
    """Each call chain is one sample. It lists offsets into the file `binary`, leaf first."""
    status = binary.stat()
    task = struct.pack("<2I", PID, PID)
    identity = struct.pack("<2I2Q", os.major(status.st_dev), os.minor(status.st_dev), status.st_ino, read_inode_generation(binary))
    records = [encode_record(RECORD_COMM, task, b"spin\0"),
               encode_record(RECORD_MMAP2, task, struct.pack("<3Q", LOAD_ADDRESS, status.st_size, 0), identity, struct.pack("<2I", 5, 2), bytes(binary), b"\0")]
    for time, chain in enumerate(call_chains, 1):
        addresses = [struct.pack("<Q", LOAD_ADDRESS + offset) for offset in chain]
        records.append(encode_record(RECORD_SAMPLE, addresses[0], task, struct.pack("<3Qq", time * 1000, 1, len(chain) + 1, CONTEXT_USER), *addresses))
    data = b"".join(records)
    sample_type = SAMPLE_IP | SAMPLE_TID | SAMPLE_TIME | SAMPLE_CALLCHAIN | SAMPLE_PERIOD
    cpu_clock = struct.pack("<2I3Q", 1, ATTRIBUTE_SIZE - 16, 0, 1, sample_type)
    header = b"PERFILE2" + struct.pack("<6Q", HEADER_SIZE, ATTRIBUTE_SIZE, HEADER_SIZE, ATTRIBUTE_SIZE, HEADER_SIZE + ATTRIBUTE_SIZE, len(data))
    return header.ljust(HEADER_SIZE, b"\0") + cpu_clock.ljust(ATTRIBUTE_SIZE, b"\0") + data
