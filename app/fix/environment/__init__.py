"""A project with its set-up done, from which fresh copies are made."""

from app.fix.environment.environment import Environment
from app.fix.environment.environments import Environments
from app.fix.environment.shelf import sweep_environments

__all__ = ["Environment", "Environments", "sweep_environments"]
