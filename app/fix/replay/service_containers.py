"""Turns a job's service containers into servers on the loopback address."""

import re
from typing import Literal

from app.domain.recipe import Recipe, Script, ServiceContainer
from app.fix.replay.expressions import fill
from app.fix.replay.matrix import MatrixJob
from app.fix.replay.versions import split_image

_IMAGES: dict[str, tuple[Literal["postgres", "redis"], int]] = {
    "postgres": ("postgres", 5432),
    "postgresql": ("postgres", 5432),
    "redis": ("redis", 6379),
    "valkey": ("redis", 6379),
}


def add_services(recipe: Recipe, job: MatrixJob) -> None:
    """Adds each service container to the recipe, or a note that it cannot be started."""
    contexts = {**job.contexts, "env": recipe.environment}
    for label, container in job.definition.services.items():
        image = fill(container.image, contexts)
        if image == "":  # how a workflow turns a service off
            continue
        name, version = split_image(image or container.image)
        if name not in _IMAGES:
            recipe.not_replayed.append(f"The service container {image or label} was not started.")
            continue
        kind, port = _IMAGES[name]
        ports = " ".join(fill(mapping, contexts) or "" for mapping in container.ports)
        published = re.search(rf"\b(\d{{4,5}}):{port}\b", ports)
        service = ServiceContainer(
            name=kind,
            port=int(published[1]) if published and not job.definition.container.image else port,
            version=version.partition(".")[0] if name != "valkey" else "",
            environment={key: fill(value, contexts) or "" for key, value in container.env.items()},
        )
        recipe.services.append(service)


def point_at_loopback(recipe: Recipe, job: MatrixJob) -> Recipe:
    """Replaces the labels by which a job in a container reaches its service containers."""
    if not (job.definition.container.image and job.definition.services):
        return recipe
    label = f"(?:{'|'.join(map(re.escape, job.definition.services))})"
    host = re.compile(rf"(@|//|-h |--host[ =]|host=){label}(?![\w.@-]|:\w*@)")

    def variables(values: dict[str, str]) -> dict[str, str]:
        return {
            key: "localhost"
            if "HOST" in key and value in job.definition.services
            else host.sub(r"\1localhost", value)
            for key, value in values.items()
        }

    def moved(script: Script) -> Script:
        run = host.sub(r"\1localhost", script.run)
        return script.model_copy(update={"run": run, "environment": variables(script.environment)})

    recipe.environment = variables(recipe.environment)
    return recipe.with_scripts(moved)
