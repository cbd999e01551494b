"""What the operator has chosen, and the manifest that follows from it."""

import re
from dataclasses import dataclass
from secrets import token_hex
from typing import Any, Self
from urllib.parse import urlsplit

from app.github.registration import SIGN_IN_CALLBACK, WEBHOOK_PATH, read_manifest
from app.settings.operator import origin

MOST_NAME_CHARS = 34


@dataclass(frozen=True)
class AppOptions:
    organisation: str
    """Empty for a personal account."""
    public_url: str | None

    @classmethod
    def read(cls, organisation: str, public_url: str) -> Self:
        """Takes them as they were typed or pasted. Raises ValueError."""
        login = organisation.strip().rstrip("/").rpartition("/")[2].removeprefix("@")
        if not re.fullmatch(r"[\w-]{0,39}", login, re.ASCII):
            raise ValueError("Write the organisation as it stands in its address on GitHub.")
        typed = public_url.strip().removesuffix(WEBHOOK_PATH)
        try:
            address = origin(typed) if typed else None
        except ValueError as error:
            raise ValueError(f"For the public address, {error}.") from None
        if urlsplit(address or "").hostname in ("localhost", "127.0.0.1", "::1", "0.0.0.0"):
            raise ValueError(f"GitHub cannot reach {address}. Use a tunnel, or leave it empty.")
        return cls(login, address)

    def manifest(self, here: str, return_path: str, configured: str | None) -> dict[str, Any]:
        """`here` is where the operator's browser reaches this server.

        `configured` is the settings' public address, which signing in prefers to the typed one.
        """
        manifest = read_manifest()
        addresses = dict.fromkeys(filter(None, (configured, self.public_url, here)))
        manifest |= {
            # No two Apps on GitHub may have the same name.
            "name": f"{manifest['name']} {self.organisation or token_hex(2)}"[:MOST_NAME_CHARS],
            "redirect_url": here + return_path,
            "callback_urls": [address + SIGN_IN_CALLBACK for address in addresses],
        }
        if self.public_url:
            webhook = {"url": self.public_url + WEBHOOK_PATH, "active": True}
            return manifest | {"url": self.public_url, "hook_attributes": webhook}
        return manifest | {"hook_attributes": manifest["hook_attributes"] | {"active": False}}
