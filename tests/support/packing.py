"""The wrappers that Python has no single call for."""
import io
import subprocess
import tarfile
import zipfile
from collections.abc import Callable, Mapping


def zipped(members: Mapping[str, bytes | str]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return packed.getvalue()


def tarred(data: bytes) -> bytes:
    packed, member = io.BytesIO(), tarfile.TarInfo("capture")
    member.size = len(data)
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        archive.addfile(member, io.BytesIO(data))
    return packed.getvalue()


def through(program: str) -> Callable[[bytes], bytes]:
    return lambda data: subprocess.run([program, "-c"], input=data, capture_output=True, check=True).stdout
