"""The investigator's messages. Signs stand in for headings, so an answer suits any language."""

from app.domain.chat import Investigation
from app.domain.posts import SlackMessage
from app.report import mrkdwn
from app.report.markdown import clip, counted, paragraphs
from rules.logs.terminal import printable

MOST_EVIDENCE = 8
MOST_CALLS_SHOWN = 20

HELP = SlackMessage(
    markup="Ask me why something is failing, such as `@autofix why is checkout down in UAT?`, "
    "or mention me in a thread and I will read it. In an incident's thread, `@autofix fix this` "
    "starts a fix."
)
NOT_A_MEMBER = SlackMessage(
    markup="Sorry, I only work for full members of this workspace: not for guests, or for people "
    "from other organisations."
)
SHARED_CHANNEL = SlackMessage(
    markup="Another organisation reads this channel, so I look nothing up here. Ask in an "
    "internal channel, or have Autofix's operator set `shared: true` for this one."
)
NO_INCIDENT = SlackMessage(markup="I no longer know what this message is about.")
RERUN_STARTED = SlackMessage(markup="The failed jobs are running again.")
FAULT = "Autofix has a fault. Its log says more."


def unlisted_channel(channel: str) -> SlackMessage:
    return SlackMessage(
        markup="I have no tools in this channel. Autofix's operator can give it some, by listing "
        f"`{mrkdwn.text(channel)}` under `slack.channels`."
    )


def not_granted(user: str, repository: str) -> SlackMessage:
    return SlackMessage(
        markup=f"Sorry {mrkdwn.mention(user)}, you have no grant for {mrkdwn.text(repository)}. "
        "Autofix's operator can add one under `slack.grants`."
    )


def command_reply(markdown: str) -> SlackMessage:
    spoken = markdown.replace("`/autofix`", "`@autofix fix this`").replace("`/autofix", "`@autofix")
    return SlackMessage(markup=mrkdwn.from_markdown(spoken))


def failed(cause: str) -> SlackMessage:
    return SlackMessage(markup="That did not work.", prose=cause)


def progress(looked_at: list[str]) -> SlackMessage:
    return SlackMessage(markup=":mag: Looking into it…", prose=_calls(looked_at))


def answer(investigation: Investigation) -> SlackMessage:
    return SlackMessage(prose=answer_text(investigation), footer=usage_line(investigation))


def simplified(message: SlackMessage) -> SlackMessage:
    """The message in the plainest blocks that Slack has, which hold less."""
    return SlackMessage(markup=message.markup or message.footer, plain=clip(message.prose, 2900))


def answer_text(investigation: Investigation) -> str:
    calls, found = _calls(investigation.looked_at), investigation.conclusion
    if found is None:
        return paragraphs(f"I could not finish. {clip(investigation.stopped, 500)}", calls)
    return paragraphs(
        clip(found.cause.strip(), 1200),
        "\n".join(f"• {clip(fact.strip(), 400)}" for fact in found.evidence[:MOST_EVIDENCE]),
        calls,
        found.next_step and f"➜ {clip(found.next_step.strip(), 1000)}",
    )


def for_terminal(investigation: Investigation) -> str:
    left = hand_over(investigation, None)
    rest = f"{left.markup} {left.prose}".rstrip() if investigation.needs_person else None
    text = paragraphs(answer_text(investigation), rest, usage_line(investigation))
    return "\n".join(map(printable, text.splitlines()))


def usage_line(investigation: Investigation) -> str:
    calls = counted(len(investigation.looked_at), "lookup")
    return f"Written by a model, from {calls} · US${investigation.cost_usd:.2f}"


def hand_over(investigation: Investigation, owner: str | None) -> SlackMessage:
    found = investigation.conclusion
    call = f"{mrkdwn.mention(owner)}, over to you." if owner else "This needs a person."
    return SlackMessage(markup=call, prose=clip(found.hand_over, 1000) if found else "")


def _calls(looked_at: list[str]) -> str:
    shown = list(dict.fromkeys(looked_at))[-MOST_CALLS_SHOWN:]
    return "\n".join("🔎 `{}`".format(clip(call.replace("`", "'"), 110)) for call in shown)
