"""Usage: same_image.py OURS THEIRS

Compares two links of one object. The layouts differ, so every address is first turned into a section and an offset.
"""

import re
import struct
import subprocess
import sys
from pathlib import Path


def run(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True)


def describe(path):
    listing = run("llvm-readelf-22", "-W", "--headers", "--dyn-syms", "--relocs", "--dynamic", path)
    assert not listing.stderr, listing.stderr
    text, data = listing.stdout, Path(path).read_bytes()
    rows = re.findall(r"\] (\.\S+) +\w+ +(\w{16}) (\w+) (\w+) \w\w +(\w*A\w*) ", text)
    sections = {name: (int(at, 16), int(offset, 16), int(size, 16), flags) for name, at, offset, size, flags in rows}
    loads = [[int(n, 16) for n in row[:4]] + [row[4]] for row in re.findall(r"LOAD +(\w+) (\w+) \w+ (\w+) (\w+) (...)", text)]
    for name, (at, offset, size, flags) in sections.items():
        (load,) = [load for load in loads if load[1] <= at and at + size <= load[1] + load[3]]
        assert ("W" in flags, "X" in flags) == ("W" in load[4], "E" in load[4]), name
        assert name in (".bss", ".relro_padding") or at - load[1] == offset - load[0], name

    def place(address):
        (found,) = [(name, address - at) for name, (at, _, size, _) in sections.items() if at <= address < at + size]
        return found

    def read(address, size):
        name, offset = place(address)
        return data[sections[name][1] + offset :][:size]

    facts = [re.findall(r"(?:OS/ABI|ABI Version|Type|Machine|Flags): .*", text), read(*sections[".note"][0:3:2])]
    for value, size, rest, name in sorted(re.findall(r"\d+: (\w{16}) +(\d+) (\w+ +GLOBAL \w+) +\d+ (\S+)", text), key=lambda it: it[3]):
        facts.append((name, place(int(value, 16)), size, rest))
        if name.endswith(".kd"):
            facts.append(place(int(value, 16) + struct.unpack_from("<q", read(int(value, 16), 64), 16)[0]))
    facts += sorted((place(int(at, 16)), place(int(to, 16))) for at, to in re.findall(r"(\w{16}) .*RELATIVE64 +(\w+)", text))
    pattern = r"s_getpc_b64 .*// (\w+):.*\n\ts_add_u32 .*// \w+: \w+ (\w+)\n\ts_addc_u32 .*// \w+: \w+ (\w+)"
    for at, low, high in re.findall(pattern, run("llvm-objdump-22", "-d", path).stdout):
        facts.append(place((int(at, 16) + 4 + int(high + low, 16)) % 2**64))
    return facts


ours, theirs = map(describe, sys.argv[1:])
assert ours == theirs, f"{ours}\n{theirs}"
print(*ours[2:], sep="\n")
