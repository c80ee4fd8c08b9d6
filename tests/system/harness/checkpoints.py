"""Checkpoint files: the daemon's own, and those of each release in tests/golden/checkpoints."""

import contextlib
import ctypes
import re
import struct

from .daemon import STATE
from .replay import GOLDEN

STORED = GOLDEN / "checkpoints"
BOOT_ID = "/proc/sys/kernel/random/boot_id"
SECTION_START = b"CLRTAPCK\2\0\0\0"
HEADER = struct.Struct("<12sQI")


@contextlib.contextmanager
def in_the_stored_boot(machine):
    """A checkpoint is used only in the boot that wrote it."""
    boot_id = machine.folder / "boot_id"
    boot_id.write_text("00000000-0000-4000-8000-000000000001\n")
    machine.run("mount", "--bind", boot_id, BOOT_ID)
    try:
        yield
    finally:
        machine.run("umount", BOOT_ID)  # The next test's mounts begin as a copy of these.


def format_written():
    return int.from_bytes((STATE / "checkpoint").read_bytes()[8:12], "little")


def app_series(daemon):
    """The lines of a scrape, less what depends on this boot's clock and this pid namespace."""
    text = re.sub(r',pid_ns="\d+"', "", daemon.get("/metrics")[1].decode())
    lines = re.findall(r"^dotnet_.*\n", text, re.M)
    return sorted(line for line in lines if not re.search(r"(stamp|start_time)_seconds{", line))


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(tag, content):
    """A protobuf field that holds bytes."""
    return varint(tag << 3 | 2) + varint(len(content)) + content


def section(body):
    xxh3 = ctypes.CDLL("libxxhash.so.0").XXH3_64bits
    xxh3.argtypes, xxh3.restype = [ctypes.c_char_p, ctypes.c_size_t], ctypes.c_uint64
    return HEADER.pack(SECTION_START, xxh3(body, len(body)), len(body)) + body


def read_sections():
    """The bytes of each section of the daemon's checkpoint, by name."""
    rest, sections = (STATE / "checkpoint").read_bytes(), {}
    while rest:
        end = HEADER.size + HEADER.unpack_from(rest)[2]
        name_size = rest[HEADER.size + 1]
        sections[rest[HEADER.size + 2 :][:name_size].decode()] = bytearray(rest[:end])
        rest = rest[end:]
    return sections


def write_sections(sections):
    (STATE / "checkpoint").write_bytes(b"".join(sections))


def fields_of(body):
    """The tag and bytes of each field of a section's body."""
    stream = iter(body)

    def number():
        byte = next(stream)
        return byte if byte < 128 else byte & 127 | number() << 7

    return [(key >> 3, bytes(next(stream) for _ in range(number()))) for key in stream]
