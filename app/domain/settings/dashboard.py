"""Who operates Autofix from the dashboard, and how long GitHub's word on access is trusted."""

from typing import Annotated

from pydantic import BeforeValidator, Field, WithJsonSchema

from app.domain.settings.section import Section, one_or_many

_Account = Annotated[str, WithJsonSchema({"type": ["string", "integer"]})]


class DashboardSettings(Section):
    operators: Annotated[list[_Account], BeforeValidator(one_or_many)] = []
    """GitHub logins, or account IDs, which nobody else can take after a rename."""
    session_minutes: float = Field(60, ge=10, le=30 * 24 * 60)
    """After this long, GitHub is asked again what a person may read."""

    def is_operator(self, login: str, account: int) -> bool:
        """Digits alone are an ID, even where somebody has them as a login."""
        return any(
            named == str(account)
            if named.isdecimal()
            else named.lstrip("@").lower() == login.lower()
            for named in self.operators
        )
