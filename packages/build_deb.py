#!/usr/bin/env python3
"""Builds oxcl and packs it for Debian: the executable, the driver, a manual page and shell completions."""

import argparse
import gzip
import json
import os
import re
import subprocess
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
EXECUTABLE = "usr/bin/oxcl"
DRIVER = "usr/lib/oxcl/liboxcl_icd.so"
REGISTRATION = "etc/OpenCL/vendors/oxcl.icd"
COMPLETIONS = {
    "oxcl.bash": "usr/share/bash-completion/completions/oxcl",
    "oxcl.zsh": "usr/share/zsh/vendor-completions/_oxcl",
    "oxcl.fish": "usr/share/fish/vendor_completions.d/oxcl.fish",
}
CONTROL = """\
Package: oxcl
Version: {version}
Architecture: {architecture}
Maintainer: {maintainer}
Installed-Size: {kilobytes}
Depends: {libraries}
Recommends: ocl-icd-libopencl1,
 libllvm22 | libllvm21 | libllvm20 | libllvm19 | libllvm18 | libllvm17 | libllvm16 | libllvm15
Suggests: lld
Provides: opencl-icd
Section: devel
Priority: optional
Description: fast OpenCL compiler, with a driver for the CPU
 oxcl compiles OpenCL C and C++ for OpenCL to SPIR-V, LLVM IR and AMD GPU code,
 and takes clang's flags. It comes with a language server, and with an OpenCL
 driver that runs kernels on the CPU.
"""


def output(*command: str | Path, cwd: Path = ROOT) -> str:
    return subprocess.run(command, cwd=cwd, check=True, text=True, stdout=subprocess.PIPE).stdout


def build() -> Path:
    """Returns the folder that holds the executable and the driver."""
    output("cargo", "build", "--release", "--locked", "--package", "oxcl-cli", "--package", "oxcl-icd")
    metadata = json.loads(output("cargo", "metadata", "--format-version=1", "--no-deps"))
    return Path(metadata["target_directory"], "release")


def roff(text: str) -> str:
    escaped = text.replace("\\", r"\e").replace("-", r"\-")
    return re.sub(r"(?m)^(?=[.'])", r"\\&", escaped)


def manual_page(executable: Path, version: str) -> str:
    """Fills the template in from the executable's help, so that the two cannot disagree."""
    usage, _, *sections = output(executable, "--help").strip().split("\n\n")
    flags = []
    for section in sections:
        heading, _, rows = section.partition(":\n")
        flags.append(f".SS {roff(heading)}")
        for flag, description in re.findall(r"(?m)^  (\S+(?: \S+)?)\s+(.*)", rows):
            flags.append(f".TP\n.B {roff(flag)}\n{roff(description)}")
    seconds = int(os.environ.get("SOURCE_DATE_EPOCH", time.time()))
    parts = {
        "DATE": time.strftime("%Y-%m-%d", time.gmtime(seconds)),
        "VERSION": version,
        "USAGE": roff(re.sub(r"(?m)^(Usage:)? +", "", usage)),
        "FLAGS": "\n".join(flags),
        "RUN": roff(output(executable, "run", "--help").strip()),
    }
    return re.sub(r"@([A-Z]+)@", lambda name: parts[name[1]], (HERE / "oxcl.1.in").read_text())


def put(tree: Path, name: str, content: bytes, mode: int = 0o644) -> None:
    path = tree / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    path.chmod(mode)


def needed_libraries(tree: Path) -> str:
    (tree / "DEBIAN").mkdir()
    with tempfile.TemporaryDirectory() as folder:
        # dpkg-shlibdeps wants that folder in the tree, and a source package around itself.
        put(Path(folder), "debian/control", b"Source: oxcl\n")
        found = output("dpkg-shlibdeps", "-O", tree / EXECUTABLE, tree / DRIVER, cwd=Path(folder))
    return found.strip().removeprefix("shlibs:Depends=")


def fill(tree: Path, built: Path, maintainer: str) -> None:
    version = output(built / "oxcl", "-dumpversion").strip()
    for name, mode in [(EXECUTABLE, 0o755), (DRIVER, 0o644)]:
        put(tree, name, (built / Path(name).name).read_bytes(), mode)
        output("strip", "--strip-unneeded", tree / name)
    put(tree, REGISTRATION, f"/{DRIVER}\n".encode())
    put(tree, "usr/share/man/man1/oxcl.1.gz", gzip.compress(manual_page(built / "oxcl", version).encode(), mtime=0))
    for source, name in COMPLETIONS.items():
        put(tree, name, (HERE / "completions" / source).read_bytes())
    for path in [ROOT / "README.md", *ROOT.glob("docs/**/*"), *ROOT.glob("examples/**/*")]:
        if path.is_file():
            put(tree, f"usr/share/doc/oxcl/{path.relative_to(ROOT)}", path.read_bytes())
    choice = b"oxcl is under the Apache 2.0 licence (/usr/share/common-licenses/Apache-2.0) or, as you choose, this:\n\n"
    put(tree, "usr/share/doc/oxcl/copyright", choice + (ROOT / "LICENSE-MIT").read_bytes())

    control = CONTROL.format(
        version=version,
        architecture=output("dpkg", "--print-architecture").strip(),
        maintainer=maintainer,
        kilobytes=sum(path.stat().st_size for path in tree.rglob("*")) // 1024,
        libraries=needed_libraries(tree),
    )
    # The .icd file is no conffile: it must go when the driver does.
    put(tree, "DEBIAN/control", control.encode())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=ROOT / "target/debian", help="the folder to write the package in")
    parser.add_argument("--built", type=Path, help="pack the executable and the driver in this folder, as they are")
    parser.add_argument("--maintainer", default="The oxcl project", help="as 'Name <address>'")
    options = parser.parse_args()
    built = options.built.resolve() if options.built else build()
    options.out.mkdir(parents=True, exist_ok=True)
    os.umask(0o022)
    with tempfile.TemporaryDirectory() as folder:
        tree = Path(folder, "oxcl")
        fill(tree, built, options.maintainer)
        print(output("dpkg-deb", "--root-owner-group", "--build", tree, options.out.resolve()), end="")


if __name__ == "__main__":
    main()
