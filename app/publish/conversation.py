"""Renders a pull request's or an issue's comment, and a pull request's check."""

from app.context import RepoContext
from app.domain.ids import digest
from app.domain.incidents import PullState, Scope
from app.domain.posts import Post
from app.publish.disclosure import Disclosure
from app.publish.posts import keep_comment, upsert
from app.queue.jobs import JobKind
from app.report import conversation as report
from app.report.conversation import Conversation

CHECK_NAME = "Autofix"


async def publish_conversation(repo: RepoContext, number: int) -> Post | None:
    async with repo.store.lease(f"conversation:{number}"):
        await repo.jobs.begin(JobKind.CONVERSATION, str(number))
        conversation = await _read_conversation(repo, number)
        text = report.comment(conversation)
        if text is None:
            return None
        comment = await keep_comment(repo, number, "status", text)
        if conversation.board.pull:
            await _keep_check(repo, number, conversation, conversation.board.pull)
        return comment


async def _read_conversation(repo: RepoContext, number: int) -> Conversation:
    store = repo.store
    board = await store.incidents.board(Scope.pull_request(number))
    return Conversation(
        repo.repository,
        board,
        await store.open_cases(board),
        await Disclosure(repo).runs(await store.runs.of_conversation(number)),
        is_own_fix=await store.runs.behind_pull(number) is not None,
    )


async def _keep_check(
    repo: RepoContext, number: int, conversation: Conversation, pull: PullState
) -> None:
    """Adds a neutral check to a commit when it first fails, and updates it afterwards."""
    github, key = repo.github, f"check:{number}:{pull.head}"
    if not conversation.failing and await repo.store.posts.get(key) is None:
        return
    output = report.check_output(conversation, pull)
    buttons = report.check_buttons(conversation)
    annotations = {digest(each): each for each in report.check_annotations(conversation)}

    def fields(sent: list[str]) -> dict[str, object]:
        unsent = [each for name, each in annotations.items() if name not in sent]
        return {
            "conclusion": "neutral",
            "output": output | {"annotations": unsent},
            "actions": buttons,
        }

    async def find() -> Post | None:
        app = await github.app.identity()
        for check in await github.read.checks(pull.head, check_name=CHECK_NAME, app_id=app.id):
            if check.external_id == str(number):
                sent = list(annotations)[: check.output.annotations_count]
                return Post(ref=str(check.id), parts=sent)
        return None

    async def create() -> Post:
        check = await github.post.create_check(
            name=CHECK_NAME, head_sha=pull.head, external_id=str(number), **fields([])
        )
        return Post(ref=str(check.id), parts=list(annotations))

    async def edit(post: Post) -> Post:
        await github.post.edit_check(post.ref, **fields(post.parts))
        return Post(ref=post.ref, parts=sorted({*post.parts, *annotations}))

    content = (output, buttons, list(annotations))
    await upsert(repo, key, content, find=find, create=create, edit=edit)
