"""Fails if a folder includes one that includes it, directly or through others.

The rule holds at every depth: among `core`, `gpu` and `app`, among the folders of `core`, among those of `core/lang`,
and so on. Files that stand beside folders count as one more folder.
"""

import collections
import graphlib
import itertools
import re
import sys
from pathlib import Path, PurePath

ROOT = Path(__file__).resolve().parent.parent
INCLUDE = re.compile(r'^#include "((?:core|gpu|app)/[^"]+)"', re.MULTILINE)


def parting_folders(one: PurePath, other: PurePath) -> tuple[str, str] | None:
    """The two sibling folders at which the paths of two files part, or None if they are in one folder."""
    first, second = (*one.parent.parts, "*"), (*other.parent.parts, "*")
    for depth, (left, right) in enumerate(zip(first, second), start=1):
        if left != right:
            return "/".join(first[:depth]), "/".join(second[:depth])
    return None


def main() -> int:
    # For each folder, the folders that it includes, each with one #include as an example.
    uses: dict[str, dict[str, str]] = collections.defaultdict(dict)
    for path in sorted(path for top in ("core", "gpu", "app") for path in (ROOT / top).rglob("*.[ch]pp")):
        source = path.relative_to(ROOT)
        for header in INCLUDE.findall(path.read_text(encoding="utf-8")):
            if folders := parting_folders(source, PurePath(header)):
                uses[folders[0]].setdefault(folders[1], f"{source} includes {header}")
    try:
        graphlib.TopologicalSorter(uses).prepare()
    except graphlib.CycleError as error:
        cycle = error.args[1][::-1]
        steps = [uses[user][used] for user, used in itertools.pairwise(cycle)]
        print("These folders include each other: " + " -> ".join(cycle), *steps, sep="\n  ")
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
