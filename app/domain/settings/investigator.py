"""The limits of one investigation, and where the team keeps its knowledge."""

from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, Field

from app.domain.settings.section import Section
from app.domain.settings.tools import at_home


class InvestigatorSettings(Section):
    usd: float = Field(0.5, ge=0)
    calls: int = Field(20, ge=1)
    minutes: float = Field(10, gt=0, le=120)
    at_once: int = Field(8, ge=1)
    """How many questions one process answers at once."""
    model: str | None = None
    """One of the operator's list, in place of the default."""
    knowledge: Annotated[Path, AfterValidator(at_home)] = Path("knowledge")
    """A folder of Markdown files. A relative path starts at the data folder."""
    audit_days: int = Field(365, ge=1, le=36_500)

    def knowledge_in(self, data_dir: Path) -> Path:
        return data_dir / self.knowledge
