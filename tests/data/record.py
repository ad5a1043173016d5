"""Fills in a file of cases from real CuTe: python3 record.py CUTLASS_INCLUDE CUDA_INCLUDE FILE.jsonl

A row's "input", or its "cpp" where the input is not C++ as it stands, is compiled. Its last line is an expression or
ends a declaration. What stands before a line `// body` goes outside the function that prints that.
The row gets "expect", what cute::print writes, or "error" if it does not compile or crashes. Rows that have either
are left alone.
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
#include <tuple>
#include <sys/wait.h>
#include <unistd.h>
using namespace cute;
void alone(void (*row)()) { if (fork() == 0) { row(); exit(0); } wait(nullptr); printf("\\f"); fflush(stdout); }
"""
SELECTORS = """uint3 threadIdx, blockIdx, blockDim, gridDim;
void __syncthreads();
void __syncwarp();
#include <cutlass/gemm/collective/collective_builder_decl.hpp>
#include <cutlass/gemm/collective/builders/sm100_common.inl>
"""


def source_of(row: dict[str, str]) -> str:
    return row.get("cpp", row["input"])


def function_for(row: dict[str, str], number: int) -> str:
    outside, _, body = source_of(row).rpartition("// body\n")
    statements, _, subject = body.rpartition("\n")
    if subject.endswith(";"):
        is_alias, name = re.findall(r"(using )?(\w+)\s+= ", body)[-1]
        statements, subject = body, name + ("{}" if is_alias else "")
    macros = "".join(f"#undef {name}\n" for name in re.findall(r"#define (\w+)", source_of(row)))
    function = f"void f() {{\n{statements}\nprint({subject}); }}"
    if "namespace cute" in outside.replace("using namespace", ""):
        return f'#line 1 "row{number}"\n{outside}namespace row{number} {{ {function} }}\n{macros}'
    return f'#line 1 "row{number}"\nnamespace row{number} {{\n{outside}{function} }}\n{macros}'


def flags_for(row: dict[str, str]) -> tuple[str, ...]:
    """These change what CuTe selects and what compiles, so rows that differ in them are compiled apart."""
    flags = ["-DCUTE_SM90_EXTENDED_MMA_SHAPES_ENABLED"] if re.search("_64x|EXTENDED_MMA", source_of(row)) else []
    if "cutlass::gemm" in source_of(row):
        # CUTLASS's builders mention device functions and the CUDA runtime.
        flags += ["-fpermissive", "-ffunction-sections", "-Wl,--gc-sections"]
    return tuple(flags)


def record(rows: list[dict[str, str]], cutlass: str, cuda: str) -> None:
    """Compiles the rows as one program, dropping those that the compiler blames until the rest builds."""
    while rows:
        program = PRELUDE + (SELECTORS if any("cutlass::gemm" in source_of(row) for row in rows) else "")
        program += "".join(function_for(row, number) for number, row in enumerate(rows))
        calls = "".join(f"alone(row{number}::f);" for number in range(len(rows)))
        flags = ["-std=c++17", "-w", "-DNDEBUG", f"-I{cutlass}", f"-I{cuda}", f"-I{cuda}/cccl", *flags_for(rows[0])]
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "cases.cpp").write_text(program + f'#line 1 "main"\nint main() {{ {calls} }}\n')
            build = subprocess.run(["g++", *flags, "cases.cpp"], cwd=folder, capture_output=True, text=True, check=False)
            if build.returncode == 0:
                printed = subprocess.run(["./a.out"], cwd=folder, capture_output=True, text=True, check=True).stdout
                for row, text in zip(rows, printed.split("\f")):
                    # A fragment lives on the stack, at an address that means nothing.
                    text = re.sub(r"\(0x7f[0-9a-f]{10}\)", "((nil))", text).rstrip("\n")
                    text = re.sub(r"^ERROR: cast_smem_ptr_to_uint.*\n", "", text, flags=re.MULTILINE)
                    row.update({"expect": text} if text else {"error": "crashes"})
                return
        blamed = re.findall(r"row(\d+):\d+:\d+: +(?:required from here|error)", build.stderr)
        if not blamed:
            sys.exit(build.stderr[:4000])
        for number in blamed:
            rows[int(number)]["error"] = "does not compile"
        rows = [row for row in rows if "error" not in row]


def run_python(row: dict[str, str]) -> None:
    """Runs a row of plain Python, and writes the value of its last line as CuTe writes static integers."""

    def printed(value: int | tuple) -> str:
        return f"({','.join(map(printed, value))})" if isinstance(value, tuple) else f"_{value}"

    statements, _, subject = row["input"].rpartition("\n")
    names = {"__name__": "__main__"}
    exec(statements, names)
    row["expect"] = printed(eval(subject, names))


def batches(rows: list[dict[str, str]]) -> list[list[dict[str, str]]]:
    size = max(20, min(len(rows) // 2 + 1, 40_000 * len(rows) // (1 + sum(len(source_of(row)) for row in rows))))
    return [rows[first : first + size] for first in range(0, len(rows), size)]


def main() -> None:
    cutlass, cuda, path = sys.argv[1:]
    rows = [json.loads(line) for line in Path(path).read_text().splitlines()]
    new = [row for row in rows if "expect" not in row and "error" not in row]
    for row in new:
        if row.get("dialect") == "python" and "cpp" not in row:
            run_python(row)
    new = [row for row in new if "expect" not in row]
    groups = [[row for row in new if flags_for(row) == flags] for flags in set(map(flags_for, new))]
    work = [batch for group in groups for batch in batches(group)]
    with concurrent.futures.ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda batch: record(batch, cutlass, cuda), work))
    Path(path).write_text("".join(json.dumps(row) + "\n" for row in rows))


if __name__ == "__main__":
    main()
