"""perf.data files with made-up samples in real binaries, whose addresses must equal their file offsets."""
import pathlib
import re
import subprocess
from collections.abc import Sequence

from cli.programs import frame
from support.perf_recording import FEATURE_BUILD_IDS, MODE_USER, Recording, pad_bytes

LOAD_ADDRESS = 0x5500_0000
MISC_BUILD_ID_SIZE = 1 << 15


def find_instruction(program: pathlib.Path, function: str, pattern: str, is_return_address: bool = False) -> int:
    return int(frame(program, function, pattern, is_return_address).split()[0], 16) & 0xffffff


def read_symbol_addresses(program: pathlib.Path) -> dict[str, int]:
    return {name: int(address, 16) for address, name in re.findall(r"^(\w+) \w (.+)$", subprocess.check_output(["nm", program], text=True), re.MULTILINE)}


def read_build_id(program: pathlib.Path) -> str:
    return re.findall(r"Build ID: (\w+)", subprocess.check_output(["readelf", "-n", program], text=True))[0]


def map_program(recording: Recording, program: pathlib.Path, recorded_path: str | None = None) -> None:
    """Adds a mapping of `program` at LOAD_ADDRESS, and its build id."""
    path, build_id = recorded_path or str(program), bytes.fromhex(read_build_id(program))
    recording.add_mapping(path, LOAD_ADDRESS, 0x10_0000)
    entry = pad_bytes(recording.pack("i20sB3x", -1, build_id, len(build_id)) + path.encode() + b"\0")
    recording.features[FEATURE_BUILD_IDS] = recording.pack_record(0, entry, MODE_USER | MISC_BUILD_ID_SIZE)


def encode_samples(program: pathlib.Path, call_chains: Sequence[Sequence[int]], recorded_path: str | None = None) -> bytes:
    """Each call chain is one sample, and lists addresses in `program`, leaf first."""
    recording = Recording()
    map_program(recording, program, recorded_path)
    for chain in call_chains:
        recording.add_sample([LOAD_ADDRESS + address for address in chain])
    return recording.encode_file()
