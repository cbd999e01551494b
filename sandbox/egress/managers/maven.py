"""Maven's mirrors."""

from xml.etree import ElementTree
from xml.sax.saxutils import escape

from sandbox.egress.managers.worker import Worker
from sandbox.egress.ports import PROXY_PORT
from sandbox.egress.sources import Sources


def read_maven(worker: Worker) -> Sources:
    settings = ElementTree.fromstring(worker.text(worker.home / ".m2/settings.xml") or "<none/>")
    mirrors = [
        (registry, mirror.findtext("{*}mirrorOf", ""))
        for mirror in settings.iterfind(".//{*}mirror")
        for registry in worker.without_passwords(mirror.findtext("{*}url", "").strip())
    ]
    registries = [registry for registry, _ in mirrors]
    if not any(_covers_central(mirrored) for _, mirrored in mirrors):
        registries += worker.without_passwords("https://repo.maven.apache.org/")
    written = "".join(
        f"<mirror><id>mirror-{number}</id><url>{escape(registry.url)}</url>"
        f"<mirrorOf>{escape(mirrored)}</mirrorOf></mirror>"
        for number, (registry, mirrored) in enumerate(mirrors)
    )
    # Maven takes no notice of HTTPS_PROXY.
    proxies = "".join(
        f"<proxy><id>{scheme}</id><protocol>{scheme}</protocol>"
        f"<host>127.0.0.1</host><port>{PROXY_PORT}</port></proxy>"
        for scheme in ("https", "http")
    )
    text = f"<settings><mirrors>{written}</mirrors><proxies>{proxies}</proxies></settings>\n"
    return Sources(registries, {".m2/settings.xml": text})


def _covers_central(mirrored: str) -> bool:
    names = {name.strip() for name in mirrored.split(",")}
    return "!central" not in names and bool(names & {"*", "external:*", "central"})
