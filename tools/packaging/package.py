"""Makes the archive and the wheel in dist/ from what has been built. Run it as `./dev package`."""

import shutil
import subprocess
import sys
import tarfile
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from bundle import bundle, copy, write_licences

ROOT = Path(__file__).resolve().parents[2]
BUILT = ROOT / "bazel-bin"
KIT = BUILT / "federates/sdk/kit"
DIST = ROOT / "dist"
VERSION = subprocess.check_output([BUILT / "cli/lrd", "--version"], text=True).split()[1]

METADATA = f"""Metadata-Version: 2.1
Name: lrd
Version: {VERSION}
Summary: A lightweight run-time for distributed simulation
License: Apache-2.0
Requires-Python: >=3.10
Provides-Extra: arrays
Requires-Dist: numpy; extra == "arrays"
"""
# It has an extension for each version of Python, and the glibc is that of the toolchain.
WHEEL = """Wheel-Version: 1.0
Generator: lrd
Root-Is-Purelib: false
Tag: py3-none-manylinux_2_34_x86_64
"""


def copy_all(source: Path, pattern: str, target: Path) -> list[Path]:
    """Copies the files that match, keeping their relative paths."""
    files = [path for path in sorted(source.glob(pattern)) if path.is_file()]
    if not files:
        raise FileNotFoundError(source / pattern)
    return [copy(path, target / path.relative_to(source)) for path in files]


def anonymous(entry: tarfile.TarInfo) -> tarfile.TarInfo:
    """Leaves out who built it."""
    return entry.replace(uid=0, gid=0, uname="", gname="", deep=False)


def make_archive(scratch: Path) -> None:
    """The command, the C++ SDK, the contracts, the combat case and the manual."""
    top = scratch / f"lrd-{VERSION}"
    share = top / "share/lrd"
    binaries = [copy(BUILT / "cli/lrd", top / "bin/lrd"), *copy_all(KIT, "lib/liblrd.so", top)]
    for program in ("attackers", "battery", "command_post", "radar", "umpire"):
        binaries += copy_all(BUILT / "federates/combat", program, share / "combat")
    copy_all(ROOT / "federates/combat", "*.yaml", share / "combat")
    copy_all(ROOT / "federates", "*/*.xml", share)
    copy_all(ROOT / "federates/examples", "hello*", share / "examples")
    copy_all(KIT, "include/lrd/*.h", top)
    copy_all(ROOT / "tools", "deploy/*", share)
    for pattern in ("README.md", "LICENSE", "docs/*", "proto/*.proto"):
        copy_all(ROOT, pattern, share)
    for name, folder, runtime in [
        ("lrd.pc", "pkgconfig", "${prefix}/lib/lrd"),
        ("lrdConfig.cmake", "cmake/lrd", "${lrd_PREFIX}/lib/lrd"),
    ]:
        path = copy(ROOT / f"federates/sdk/{name}.in", top / "lib" / folder / name)
        path.write_text(path.read_text().replace("@RUNTIME@", runtime))
    write_licences(bundle(binaries, top / "lib/lrd", share_cpp_runtime=True), share / "licences")
    with tarfile.open(DIST / f"{top.name}.tar.gz", "w:gz", compresslevel=6) as archive:
        archive.add(top, top.name, filter=anonymous)


def make_wheel(scratch: Path) -> None:
    """The Python package and the command."""
    top = scratch / "wheel"
    package = top / "lrd"
    info = top / f"lrd-{VERSION}.dist-info"
    for pattern in ("lrd/*.py", "lrd/py.typed", "lrd_command.py"):
        copy_all(ROOT / "federates/python", pattern, top)
    copy_all(BUILT / "federates/python", "lrd/*.pyi", top)
    binaries = copy_all(BUILT / "federates/python", "lrd/*.so", top)
    binaries += [
        copy(BUILT / "cli/lrd", package / "bin/lrd"),
        *copy_all(KIT, "lib/liblrd.so", package),
    ]
    write_licences(bundle(binaries, package / "lib", share_cpp_runtime=False), info / "licenses")
    copy_all(ROOT, "LICENSE", info / "licenses")
    (info / "METADATA").write_text(METADATA)
    (info / "WHEEL").write_text(WHEEL)
    (info / "entry_points.txt").write_text("[console_scripts]\nlrd = lrd_command:main\n")
    pack = [sys.executable, "-m", "wheel", "pack", str(top), "--dest-dir", str(DIST)]
    subprocess.run(pack, check=True, stdout=subprocess.DEVNULL)


def main() -> None:
    """Replaces what was in dist/."""
    shutil.rmtree(DIST, ignore_errors=True)
    DIST.mkdir()
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor() as pool:
        for made in [pool.submit(make, Path(scratch)) for make in (make_archive, make_wheel)]:
            made.result()
    for path in sorted(DIST.iterdir()):
        print(f"{path} ({path.stat().st_size >> 20} MiB)")


if __name__ == "__main__":
    main()
