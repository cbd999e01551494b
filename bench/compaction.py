"""How much smaller saved tool output gets: python -m bench.compaction FOLDER [--show].

FOLDER holds az/*.json, kubectl-json/*.json and kubectl-text/*, where logs are named logs-*.
Sizes are in bytes of the text that the model gets, after the cap.
"""

import json
import statistics
import sys
from pathlib import Path

from app.settings.tools import Cluster
from app.tools.az import Azure
from app.tools.kubectl.tool import Kubectl
from app.tools.tool import ReadTool
from rules.secrets import Redactor


def compacted(path: Path) -> str:
    if path.parent.name == "az":
        tool, call = ReadTool(Azure({}), Redactor()), "resource list"
    else:
        tool = ReadTool(Kubectl({"": Cluster()}), Redactor())
        call = "logs app" if path.name.startswith("logs-") else "get pods"
    return tool.present(tool.check(call), path.read_text())


def main(folder: Path, *, show: bool) -> None:
    saved, saved_of_minified, grown = [], [], 0
    for path in sorted([*folder.glob("az/*"), *folder.glob("kubectl-*/*")]):
        text = compacted(path)
        before, after = path.stat().st_size, len(text.encode())
        grown += after > before
        print(f"{path.name:32} {before:8,} -> {after:6,} {1 - after / before:6.1%}")
        if show:
            print(text, end="\n\n")
        if path.suffix == ".json":
            minified = json.dumps(json.loads(path.read_text()), separators=(",", ":"))
            saved.append(1 - after / before)
            saved_of_minified.append(1 - after / len(minified))
    print(f"Median of {len(saved)} JSON files: {statistics.median(saved):.1%} smaller")
    print(f"Against the same JSON without white space: {statistics.median(saved_of_minified):.1%}")
    print(f"Files that grew: {grown}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), show="--show" in sys.argv)
