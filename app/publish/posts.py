"""Writes something to GitHub once, and edits it ever after."""

from collections.abc import Awaitable, Callable
from contextlib import suppress

from app.context import RepoContext
from app.domain.ids import digest
from app.domain.posts import Post
from app.github.api import NotFoundError
from app.github.models import Comment
from app.report.markdown import marked, marker_of


async def upsert(
    repo: RepoContext,
    key: str,
    content: object,
    *,
    find: Callable[[], Awaitable[Post | None]],
    create: Callable[[], Awaitable[Post | None]],
    edit: Callable[[Post], Awaitable[Post]],
) -> Post | None:
    """Creates or edits a post so that it has this content. The caller holds a lease on `key`.

    With no sure record of a post, GitHub is asked first: a write can succeed and still answer 502,
    a worker can die before it stores the answer, and the store can be lost.
    """
    known = await repo.store.posts.get(key)
    if not (known and known.content):
        known = await find() or known
    if known and known.content == digest(content):
        await repo.store.posts.put(key, known)
        return known
    written = None
    if known:
        await repo.store.posts.put(key, known.model_copy(update={"content": ""}))
        with suppress(NotFoundError):  # Somebody has deleted it.
            written = await edit(known)
    if written is None:
        await repo.store.posts.delete(key)
        written = await create()
    if written:
        written.content = digest(content)
        await repo.store.posts.put(key, written)
    return written


def redact_and_mark(repo: RepoContext, text: str, name: str) -> str:
    """The text redacted, and then marked and cut to size: redaction can make it longer."""
    return marked(repo.redactor.redact(text), name)


async def keep_comment(repo: RepoContext, number: int, name: str, text: str) -> Post | None:
    """Creates or edits the conversation's one comment of this name."""
    github, body = repo.github, redact_and_mark(repo, text, name)

    async def find() -> Post | None:
        login = await github.app.login()
        async for comment in github.read.comments(number):
            if comment.user and comment.user.login == login and marker_of(comment.body) == name:
                return _post_of(comment)
        return None

    async def create() -> Post:
        return _post_of(await github.post.comment(number, body))

    async def edit(post: Post) -> Post:
        return _post_of(await github.post.edit_comment(post.ref, body))

    key = f"comment:{number}:{name}"
    return await upsert(repo, key, body, find=find, create=create, edit=edit)


async def reply(repo: RepoContext, number: int, occasion: str, text: str) -> None:
    name = f"reply:{digest(occasion)}"
    async with repo.store.lease(f"{name}:{number}"):
        await keep_comment(repo, number, name, text)


def _post_of(comment: Comment) -> Post:
    return Post(ref=str(comment.id), url=comment.html_url, content=digest(comment.body))
