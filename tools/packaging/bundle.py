"""Gathers the shared libraries that programs need, so that they run anywhere and disturb nothing.

Each library gets a private name, and so does each of its symbols. A process may then hold a gRPC, a
protobuf or an OpenSSL of its own, of any version and loaded in any order.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

PREFIX = Path(sys.prefix)
CPP_RUNTIME = "libstdc++.so.6"
# Every Linux has these. There can be only one of each in a process.
SYSTEM = {"libgcc_s.so.1"}
LINKERS_OWN = {"_init", "_fini", "_end", "_edata", "__bss_start"}


def _run(tool: str, *arguments: str | Path) -> str:
    return subprocess.check_output([PREFIX / "bin" / tool, *arguments], text=True)


def _needed(binary: Path) -> list[str]:
    names = _run("patchelf", "--print-needed", binary).split()
    return [name for name in names if name not in SYSTEM and (PREFIX / "lib" / name).exists()]


def _symbols(library: Path) -> set[str]:
    lines = _run("nm", "--dynamic", "--defined-only", library).splitlines()
    # Type A is the name of a symbol version.
    return {name.partition("@")[0] for _, kind, name in map(str.split, lines) if kind != "A"}


def copy(source: Path, target: Path) -> Path:
    """Copies a file, following links, and leaves it writable."""
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, target)
    target.chmod(0o755 if source.stat().st_mode & 0o100 else 0o644)
    return target


def bundle(binaries: list[Path], folder: Path, *, share_cpp_runtime: bool) -> set[str]:
    """Copies into `folder` what `binaries` need, and has them use it. Returns the libraries' names.

    A C++ program passes strings and exceptions to the SDK, so the two must share their runtime.
    """
    names: set[str] = set()
    waiting = [name for binary in binaries for name in _needed(binary)]
    while waiting:
        if (name := waiting.pop()) not in names:
            names.add(name)
            waiting += _needed(PREFIX / "lib" / name)
    public = {CPP_RUNTIME} if share_cpp_runtime else set()
    renamed = {name: name.replace("lib", "liblrd-", 1) for name in names - public}
    copies = [copy(PREFIX / "lib" / name, folder / renamed.get(name, name)) for name in names]

    hidden = set().union(*(_symbols(PREFIX / "lib" / name) for name in renamed)) - LINKERS_OWN
    for name in public | SYSTEM:
        hidden -= _symbols(PREFIX / "lib" / name)
    with tempfile.NamedTemporaryFile("w") as table:
        table.writelines(f"{symbol} lrd_{symbol}\n" for symbol in hidden)
        table.flush()
        for binary in copies + binaries:
            if binary.name not in public:
                _run("strip", "--strip-unneeded", binary)
                _run("patchelf", "--rename-dynamic-symbols", table.name, binary)
            edits = [
                w
                for n in _needed(binary)
                if n in renamed
                for w in ("--replace-needed", n, renamed[n])
            ]
            if binary.name in renamed.values():
                edits += ["--set-soname", binary.name]
            places = dict.fromkeys([folder, *(b.parent for b in binaries if b.name == "liblrd.so")])
            path = ":".join(f"$ORIGIN/{p.relative_to(binary.parent, walk_up=True)}" for p in places)
            _run("patchelf", *edits, "--force-rpath", "--set-rpath", path, binary)
    return names


def write_licences(libraries: Iterable[str], folder: Path) -> None:
    """Copies the licences of the libraries' packages, and of those that are compiled in."""
    files = {f"lib/{name}" for name in libraries}
    lines = []
    for record in sorted((PREFIX / "conda-meta").glob("*.json")):
        package = json.loads(record.read_text())
        name = package["name"]
        if files.isdisjoint(package["files"]) and name not in {
            "cli11",
            "nanobind",
            "nlohmann_json",
        }:
            continue
        lines.append(f"{name} {package['version']}: {package['license']}\n")
        texts = Path(package["extracted_package_dir"]) / "info/licenses"
        if texts.is_dir():
            shutil.copytree(texts, folder / name)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "THIRD_PARTY.txt").write_text("".join(lines))
