"""A project with its set-up done, from which fresh copies are made."""

from app.fix.environment.cache import sweep_environments
from app.fix.environment.environment import Environment, EnvironmentFactory

__all__ = ["Environment", "EnvironmentFactory", "sweep_environments"]
