"""The catalog: rules, kept as data, that name a failure's cause from the lines of its log."""

from rules.catalog.custom import custom_rule
from rules.catalog.failures import MAX_FINDINGS, limit_failures
from rules.catalog.matching import Matches, match
from rules.catalog.rule import Rank, Rule

__all__ = ["MAX_FINDINGS", "Matches", "Rank", "Rule", "custom_rule", "limit_failures", "match"]
