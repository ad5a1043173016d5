"""Fills in a file of cases from real CuTe: python3 record.py CUTLASS_INCLUDE CUDA_INCLUDE FILE.jsonl

Each row's "input" is C++ whose last line is an expression. The row gets "expect", what cute::print writes for it,
or "error" if it does not compile or crashes. Rows that have either are left alone.
"""

import concurrent.futures
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

PRELUDE = """#include <cute/tensor.hpp>
#include <cute/atom/copy_atom.hpp>
#include <cute/atom/mma_atom.hpp>
#include <cute/atom/mma_traits_sm90_gmma_sparse.hpp>
#include <cute/atom/mma_traits_sm120_sparse.hpp>
#include <sys/wait.h>
#include <unistd.h>
using namespace cute;
void alone(void (*row)()) { if (fork() == 0) { row(); exit(0); } wait(nullptr); printf("\\f"); fflush(stdout); }
"""


def record(rows: list[dict[str, str]], cutlass: str, cuda: str) -> None:
    """Compiles the rows as one program, a line each, dropping those that the compiler blames until the rest builds."""
    while rows:
        lines = []
        for number, row in enumerate(rows):
            *statements, subject = row["input"].split("\n")
            lines.append(f'void f{number}() {{ {" ".join(statements)} print({subject}); }}')
        calls = "".join(f"alone(f{number});" for number in range(len(rows)))
        flags = ["-std=c++17", "-w", "-DNDEBUG", f"-I{cutlass}", f"-I{cuda}", f"-I{cuda}/cccl"]
        if any("_64x" in row["input"] for row in rows):
            flags.append("-DCUTE_SM90_EXTENDED_MMA_SHAPES_ENABLED")
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "cases.cpp").write_text(PRELUDE + "\n".join(lines) + f"\nint main() {{ {calls} }}\n")
            build = subprocess.run(["g++", *flags, "cases.cpp"], cwd=folder, capture_output=True, text=True, check=False)
            if build.returncode == 0:
                printed = subprocess.run(["./a.out"], cwd=folder, capture_output=True, text=True, check=True).stdout
                for row, text in zip(rows, printed.split("\f")):
                    # A fragment lives on the stack, at an address that means nothing.
                    text = re.sub(r"\(0x7f[0-9a-f]{10}\)", "((nil))", text).rstrip("\n")
                    text = re.sub(r"^ERROR: cast_smem_ptr_to_uint.*\n", "", text, flags=re.MULTILINE)
                    row.update({"expect": text} if text else {"error": "crashes"})
                return
        blamed = re.findall(r"cases\.cpp:(\d+):\d+: +(?:required from here|error)", build.stderr)
        if not blamed:
            sys.exit(build.stderr)
        for line in blamed:
            rows[int(line) - 1 - PRELUDE.count("\n")]["error"] = "does not compile"
        rows = [row for row in rows if "error" not in row]


def main() -> None:
    cutlass, cuda, path = sys.argv[1:]
    rows = [json.loads(line) for line in Path(path).read_text().splitlines()]
    new = [row for row in rows if "expect" not in row and "error" not in row]
    size = max(20, min(len(new) // 2 + 1, 40_000 * len(new) // sum(len(row["input"]) for row in new)))
    with concurrent.futures.ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda first: record(new[first : first + size], cutlass, cuda), range(0, len(new), size)))
    Path(path).write_text("".join(json.dumps(row) + "\n" for row in rows))


if __name__ == "__main__":
    main()
