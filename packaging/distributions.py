"""Makes the archive and the wheel: `distributions.py BUILD [FOLDER]`. It is also pip's build backend (PEP 517).

It uses only the standard library, since pip would fetch any other backend from the network.
"""
import base64
import hashlib
import io
import os
import platform
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VERSION = re.findall(r"project\(vervet VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text("utf-8"))[0]
NAME = f"vervet-{VERSION}"
MACHINE = platform.machine()
METADATA = f"""Metadata-Version: 2.1
Name: vervet
Version: {VERSION}
Summary: An explicit-state model checker and test generator, with a plugin for pytest
License: MIT
Requires-Python: >=3.10
Provides-Extra: pytest
Requires-Dist: pytest>=7; extra == "pytest"
"""
# The Debian packages whose code is in the static program.
LINKED = ("libc6", "libstdc++6", "llvm-*[0-9]-dev", "libboost[0-9]*-dev", "libfmt-dev", "libxxhash-dev",
          "libpugixml-dev", "libedit-dev", "libtinfo6", "libbsd0", "libmd0", "zlib1g", "libzstd1")
SOURCES = ("CHANGELOG.md", "CMakeLists.txt", "CMakePresets.json", "LICENSE", "README.md", "pyproject.toml", "checker",
           "cmake", "docs", "editors", "models", "packaging", "python", "specs")
CANNOT_BUILD = """vervet: the program could not be built; the message above says why. The README lists what it needs.
Install a release's wheel instead, or set VERVET_PROGRAM to the path of a vervet that is already built."""


def cmake(*arguments: object) -> None:
    subprocess.run(["cmake", *map(str, arguments)], cwd=ROOT, check=True)


def notices() -> bytes:
    """The licences of what is linked into the static program, as far as this system has them."""
    files = [file for package in LINKED for file in sorted(Path("/usr/share/doc").glob(f"{package}/copyright"))]
    files += sorted(Path("/usr/share/common-licenses").glob("[AL]*-2.[01]"))
    return b"".join(f"==== {file} ====\n".encode() + file.read_bytes() + b"\n" for file in files)


def without_owner(member: tarfile.TarInfo) -> tarfile.TarInfo | None:
    member.uid = member.gid = 0
    member.uname = member.gname = ""
    return None if member.name.endswith("__pycache__") else member


def write_archive(build: Path, program: Path, folder: Path) -> Path:
    name = f"{NAME}-linux-{MACHINE}"
    path = folder / f"{name}.tar.gz"
    with tempfile.TemporaryDirectory() as staging, tarfile.open(path, "w:gz", compresslevel=6) as archive:
        prefix = Path(staging, name)
        subprocess.run(["cmake", "--install", build, "--component", "program", "--prefix", prefix], check=True,
                       stdout=subprocess.DEVNULL)
        shutil.copy(program, prefix / "bin/vervet")
        (prefix / "share/doc/vervet/NOTICES").write_bytes(notices())
        archive.add(prefix, name, filter=without_owner)
    return path


def write_wheel(program: Path, folder: Path, is_static: bool) -> Path:
    systems = ["manylinux_2_17", "musllinux_1_1"] if is_static else ["linux"]
    platforms = [f"{system}_{MACHINE}" for system in systems]
    info, script = f"{NAME}.dist-info", f"{NAME}.data/scripts/vervet"
    package = [path for path in sorted((ROOT / "python/vervet").iterdir()) if path.is_file()]
    files = {f"vervet/{path.name}": path.read_bytes() for path in package}
    files[script] = program.read_bytes()
    files[f"{info}/LICENSE"] = (ROOT / "LICENSE").read_bytes()
    if is_static:
        files[f"{info}/NOTICES"] = notices()
    files[f"{info}/METADATA"] = METADATA.encode()
    files[f"{info}/entry_points.txt"] = b"[pytest11]\nvervet.plugin = vervet.plugin\n"
    tags = "".join(f"Tag: py3-none-{each}\n" for each in platforms)
    files[f"{info}/WHEEL"] = f"Wheel-Version: 1.0\nGenerator: vervet\nRoot-Is-Purelib: false\n{tags}".encode()
    record = ""
    for name, data in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
        record += f"{name},sha256={digest},{len(data)}\n"
    files[f"{info}/RECORD"] = f"{record}{info}/RECORD,,\n".encode()

    path = folder / f"{NAME}-py3-none-{'.'.join(platforms)}.whl"
    with zipfile.ZipFile(path, "w") as wheel:
        for name, data in files.items():
            member = zipfile.ZipInfo(name)
            member.external_attr = (0o100755 if name == script else 0o100644) << 16
            wheel.writestr(member, data, zipfile.ZIP_DEFLATED)
    return path


def build_program() -> Path:
    """Builds with what the system has. A checkout's own build is brought up to date, if there is one."""
    build = ROOT / "build/release"
    try:
        if not (build / "build.ninja").exists():
            build = ROOT / "build/pip"
            cmake("--preset", "release", "-B", build, "-DVERVET_BUILD_TESTS=OFF", "-DVERVET_WARNINGS_AS_ERRORS=OFF")
        cmake("--build", build, "--target", "vervet_program")
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"{error}\n{CANNOT_BUILD}")
    return build / "vervet"


def given_program(path: str) -> Path:
    """The package passes options to the program, so both must be of one version."""
    try:
        said = subprocess.run([path, "--version"], capture_output=True, text=True, check=False).stdout.strip()
    except OSError as error:
        sys.exit(f"vervet: VERVET_PROGRAM must be the full path of the program: {error}")
    if said != f"vervet {VERSION}":
        sys.exit(f"vervet: this is version {VERSION}, and VERVET_PROGRAM says {said!r}")
    return Path(shutil.which(path) or path)


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    given = os.environ.get("VERVET_PROGRAM")
    return write_wheel(given_program(given) if given else build_program(), Path(wheel_directory), is_static=False).name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    path = Path(sdist_directory, f"{NAME}.tar.gz")
    with tarfile.open(path, "w:gz") as archive:
        for name in SOURCES:
            archive.add(ROOT / name, f"{NAME}/{name}", filter=without_owner)
        member = tarfile.TarInfo(f"{NAME}/PKG-INFO")
        member.size = len(METADATA)
        archive.addfile(member, io.BytesIO(METADATA.encode()))
    return path.name


def main(arguments: list[str]) -> None:
    if len(arguments) not in (1, 2):
        sys.exit(__doc__)
    build, folder = Path(arguments[0]), Path(arguments[-1])
    program = build / "static/vervet"
    if not program.exists():
        sys.exit(f"there is no {program}; build the target vervet_static")
    print(write_archive(build, program, folder))
    print(write_wheel(program, folder, is_static=True))


if __name__ == "__main__":
    main(sys.argv[1:])
