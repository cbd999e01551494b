"""The proof for a fault in a service's build or start-up: build it, start it, ask its health."""

from app.fix.launch.prover import launching

__all__ = ["launching"]
