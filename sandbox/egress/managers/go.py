"""Go's module proxies."""

import re

from sandbox.egress.managers.worker import Worker, read_assignments, write_assignments
from sandbox.egress.sources import Sources


def read_go(worker: Worker) -> Sources:
    options = read_assignments(worker.text(worker.settings / "go/env")) | worker.variables
    proxies = worker.without_passwords(
        *re.split("[,|]", options.get("GOPROXY", "https://proxy.golang.org"))
    )
    written = {"GOPROXY": ",".join(proxy.url for proxy in proxies) or "off"}
    if "GOSUMDB" in options:
        # An address after the name may hold credentials, and Go asks the proxies first anyway.
        written["GOSUMDB"] = options["GOSUMDB"].partition(" ")[0]
    # GOPRIVATE itself would also send Go past the proxies, to hosts that it cannot reach.
    if unchecked := options.get("GONOSUMDB") or options.get("GOPRIVATE"):
        written["GONOSUMDB"] = unchecked
    return Sources(proxies, {".config/go/env": write_assignments(written)})
