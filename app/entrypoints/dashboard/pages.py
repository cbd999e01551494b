"""Renders pages, each with the headers that keep it to this site."""

from http import HTTPStatus

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from starlette.responses import HTMLResponse
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles

from app.entrypoints.dashboard.filters import filters

PACKAGE = "app.entrypoints.dashboard"


def security_headers(*form_targets: str) -> dict[str, str]:
    """`form_targets` are the other sites that a form on the page may be sent to."""
    policy = (
        "default-src 'none'",
        *(f"{kind}-src 'self'" for kind in ("script", "style", "img", "connect")),
        " ".join(("form-action 'self'", *form_targets)),
        "base-uri 'none'",
        "frame-ancestors 'none'",
    )
    return {
        "Content-Security-Policy": "; ".join(policy),
        "X-Content-Type-Options": "nosniff",
        "Referrer-Policy": "same-origin",
        "Cross-Origin-Opener-Policy": "same-origin",
        "Cache-Control": "no-store",
    }


def static_files() -> Mount:
    return Mount("/static", StaticFiles(packages=[(PACKAGE, "static")]))


class Pages:
    """The templates of `packages`, and the dashboard's own, such as base.html."""

    def __init__(self, *packages: str, form_targets: tuple[str, ...] = ()) -> None:
        self._headers = security_headers(*form_targets)
        self.templates = Environment(
            loader=ChoiceLoader([PackageLoader(name) for name in (*packages, PACKAGE)]),
            autoescape=True,
            undefined=StrictUndefined,
            auto_reload=False,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        self.templates.filters.update(filters())

    def render(self, name: str, status: int = HTTPStatus.OK, /, **values: object) -> HTMLResponse:
        return HTMLResponse(self.templates.get_template(name).render(values), status, self._headers)
