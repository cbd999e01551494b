"""A local repository that holds exact commits from GitHub, and no remote or credential."""

import asyncio
import re
from base64 import b64encode
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urljoin, urlsplit

from app.errors import RefusedError, UnavailableError
from app.github.api import TOKEN_REJECTED, Credential
from app.github.staging import FileChange, list_entries, stage
from rules.patch import parse_patch
from sandbox.git import GitError, git, split_paths

SUBMODULE_DEPTH = 3
_COMMIT_GONE = r"not our ref|couldn't find remote ref|unadvertised"
_UNKNOWN_TOKEN = r"error: 401|HTTP 401|could not read Username|Authentication failed"
_NO_ACCESS = r"error: 40[34]|HTTP 40[34]|[Rr]epository (.* )?not found"


@dataclass(frozen=True)
class Checkout:
    folder: Path
    url: str
    credential: Credential
    is_submodule: bool = False
    """The token was not minted for a submodule, so it is no fault if it has no access."""

    async def initialise(self) -> None:
        await asyncio.to_thread(self.folder.mkdir, exist_ok=True)
        await git(self.folder, "init", "--quiet")

    async def check_out(self, commit: str) -> None:
        await self._fetch("--depth=1", "--no-tags", wanted=[commit])
        await git(self.folder, "checkout", "--quiet", "--detach", commit)

    async def add_history(self, commit: str, branch: str) -> None:
        """Fetches history and tags, and `branch` as origin's, for tools that need a merge base."""
        shallow = await git(self.folder, "rev-parse", "--is-shallow-repository")
        deeper = ["--unshallow"] if shallow.strip() == b"true" else []
        tracking = f"+refs/heads/{branch}:refs/remotes/origin/{branch}"
        await self._fetch("--tags", *deeper, wanted=[commit, tracking])

    async def add_submodules(self, depth: int = SUBMODULE_DEPTH) -> list[str]:
        """Checks out the submodules. Gives the paths of those that this token cannot fetch."""
        urls, missing = await self._submodule_urls(), []
        for _, kind, commit, path in await list_entries(self.folder, "HEAD"):
            if kind != "commit":
                continue
            url = self._on_this_host(urls.get(path, ""))
            if url is None or depth == 0:
                missing.append(path)
                continue
            submodule = Checkout(self.folder / path, url, self.credential, is_submodule=True)
            try:
                await submodule.initialise()
                await submodule.check_out(commit)
                missing += [
                    f"{path}/{inner}" for inner in await submodule.add_submodules(depth - 1)
                ]
            except RefusedError:
                missing.append(path)
        return missing

    async def changes(self, patch: str, commit: str) -> list[FileChange]:
        """What git would commit from a patched checkout. Raises GitError where it does not apply.

        Only the commit's folders, the patched files and the attributes are fetched.
        """
        paths = {path for file in parse_patch(patch) for path in file.paths}
        without_files = ("--no-tags", "--filter=blob:none")
        await self._fetch("--depth=1", *without_files, wanted=[commit])
        entries = await list_entries(self.folder, commit)
        for submodule in (entry.path for entry in entries if entry.kind == "commit"):
            if any(f"{path}/".startswith(f"{submodule}/") for path in paths):
                raise RefusedError(
                    f"The patch changes the submodule `{submodule}`, which is another repository."
                )
        originals = [entry for entry in entries if entry.path in paths]
        attributes = [entry for entry in entries if entry.path.endswith(".gitattributes")]
        if blobs := {entry.id for entry in (*originals, *attributes) if entry.kind == "blob"}:
            # Told of the commit, GitHub would take it that its files are here too.
            await self._fetch(*without_files, wanted=sorted(blobs), offers_commits=False)
        return await stage(self.folder, commit, patch, paths, originals)

    async def _fetch(self, *options: str, wanted: list[str], offers_commits: bool = True) -> None:
        basic = b64encode(f"x-access-token:{self.credential.token}".encode()).decode()
        config = {f"http.{self.url}.extraHeader": f"Authorization: Basic {basic}"}
        if not offers_commits:
            config["fetch.negotiationAlgorithm"] = "noop"
        arguments = ("--quiet", "--no-write-fetch-head", "--no-recurse-submodules", *options)
        while True:
            try:
                await git(self.folder, "fetch", *arguments, "--", self.url, *wanted, config=config)
                return
            except GitError as error:
                message = str(error)
            if re.search(_COMMIT_GONE, message):
                raise RefusedError(
                    f"GitHub no longer has commit {wanted[0][:7]}: "
                    "its branch may have been deleted or rewritten."
                )
            if not re.search(f"{_UNKNOWN_TOKEN}|{_NO_ACCESS}", message):
                raise UnavailableError(f"Fetching from GitHub failed: {message}")
            is_private = self.is_submodule and re.search(_NO_ACCESS, message)
            if is_private or not await self.credential.wait_if_new():
                # If the App has lost its own repository, asking for the next token says so.
                raise (RefusedError if self.is_submodule else UnavailableError)(TOKEN_REJECTED)

    async def _submodule_urls(self) -> dict[str, str]:
        arguments = ("config", "-z", "--no-includes", "--blob", "HEAD:.gitmodules", "--list")
        listing = split_paths(await git(self.folder, *arguments, accept=(0, 128)))
        settings = dict(entry.partition("\n")[::2] for entry in listing)
        return {
            path: settings.get(key.removesuffix("path") + "url", "")
            for key, path in settings.items()
            if key.endswith(".path")
        }

    def _on_this_host(self, url: str) -> str | None:
        """The submodule's address, or None for another host, where the worker must not go."""
        own = urlsplit(self.url)
        if url.startswith(("./", "../")):
            url = urljoin(self.url + "/", url)
        host = re.escape(own.hostname or "")
        address = rf"(?:\w+://)?(?:git@)?{host}(?::\d+)?[:/](\w[\w-]*/[\w.-]*\w)/?"
        found = re.fullmatch(address, url)
        return f"{own.scheme}://{own.netloc}/{found[1]}" if found else None
