"""Runs clang-tidy on every source, or on those named, skipping what passed before unchanged.

Each source is checked by itself, with the commands of the `dev` preset. That also shows that none relies on the others
of its unit. A pass is remembered outside the checkout, under a hash of the tool's version, its configuration, the
compile command, the source and the project's headers that it reaches.
"""

import concurrent.futures
import functools
import hashlib
import json
import os
import re
import subprocess
import sys
from pathlib import Path

TIDY = os.environ.get("CLANG_TIDY", "clang-tidy")
ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build-dev"
INCLUDE = re.compile(r'^#include "([^"]+)"', re.MULTILINE)
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "warplens" / "tidy"


def output_of(*command: str) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


@functools.cache
def digest_of(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


@functools.cache
def files_read(path: Path) -> frozenset[Path]:
    """The file, and the project's headers that it reaches."""
    headers = [ROOT / name for name in INCLUDE.findall(path.read_text(encoding="utf-8"))]
    return frozenset([path]).union(*(files_read(header) for header in headers if header.exists()))


def configure() -> None:
    """Writes the compile commands, for the CUDA Toolkit that ./run has found."""
    cache = ROOT / "build" / "CMakeCache.txt"
    toolkit = re.findall(r"^WARPLENS_CUDA_ROOT:.*", cache.read_text(), re.MULTILINE) if cache.exists() else []
    output_of("cmake", "-S", str(ROOT), "--preset", "dev", *("-D" + setting for setting in toolkit))


def check(source: Path, command: str, version: str) -> bool:
    configurations = [folder / ".clang-tidy" for folder in source.parents if (folder / ".clang-tidy").exists()]
    digests = sorted(digest_of(path) for path in [*files_read(source), *configurations])
    key = "\n".join([version, command.replace(str(ROOT), ""), *digests])
    stamp = CACHE / hashlib.sha256(key.encode()).hexdigest()
    if stamp.exists():
        return True
    run = subprocess.run(
        [TIDY, "-p", str(BUILD), "--quiet", str(source)],
        check=False,
        capture_output=True,
        text=True,
    )
    if run.returncode == 0:
        stamp.touch()
    else:
        print(run.stdout or run.stderr, flush=True)
    return run.returncode == 0


def main() -> int:
    CACHE.mkdir(parents=True, exist_ok=True)
    version = next(line for line in output_of(TIDY, "--version").splitlines() if "version" in line)
    configure()
    named = [Path(name).resolve() for name in sys.argv[1:]]
    commands = {
        source: entry["command"]
        for entry in json.loads((BUILD / "compile_commands.json").read_text())
        if BUILD not in (source := Path(entry["file"]).resolve()).parents
        and (not named or any(source.is_relative_to(name) for name in named))
    }
    with concurrent.futures.ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(lambda source: check(source, commands[source], version), commands))
    print(f"clang-tidy: {results.count(True)} files clean, {results.count(False)} with findings")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
