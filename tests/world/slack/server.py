"""The Web API's methods."""

import json
import secrets
import time
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Literal
from urllib.parse import parse_qsl

import yaml
from starlette.responses import JSONResponse, PlainTextResponse, Response

from tests.world.server import Incoming, StandIn
from tests.world.slack.blocks import check_blocks
from tests.world.slack.channels import BOT_ID, BOT_USER, TEAM, Channel, Json, Message, SlackError
from tests.world.slack.workspace import Workspace

MANIFEST = Path(__file__).parents[3] / "slack-manifest.yml"
SCOPES = {
    "chat.postMessage": "chat:write",
    "chat.update": "chat:write",
    "conversations.history": "channels:history",
    "conversations.replies": "channels:history",
    "usergroups.users.list": "usergroups:read",
    "users.conversations": "channels:read",
    "users.info": "users:read",
}
PAGE_SIZE = 15  # Slack may give fewer than were asked for
MAX_POSTED_TEXT = 40_000  # Slack cuts a new message here, but refuses an edit much sooner
MAX_EDITED_TEXT = 4_000
TAKE_JSON = ("auth.test", "chat.postMessage", "chat.update")  # the others read only forms
MALFORMED = (
    "invalid_arguments",
    "invalid_blocks",
    "invalid_blocks_format",
    "invalid_json",
    "msg_blocks_too_long",
    "msg_too_long",
    "no_text",
    "unknown_method",
)


@dataclass(frozen=True)
class Call:
    method: str
    arguments: Json
    error: str | None


class Slack(StandIn, Workspace):
    """Grants the app the scopes and events that the project's manifest asks for."""

    def __init__(self) -> None:
        manifest = yaml.safe_load(MANIFEST.read_text())
        StandIn.__init__(self)
        Workspace.__init__(self, manifest, self.problems)
        self.api_url = f"{self.url}/api/"
        self.token = f"xoxb-0000-0000-{secrets.token_hex(12)}"
        self.app_token = f"xapp-1-A0000-0000-{secrets.token_hex(12)}"
        self.scopes = set(manifest["oauth_config"]["scopes"]["bot"])
        self.calls: list[Call] = []
        self.outage: Literal["error", "hang"] | None = None
        self._rate_limits: dict[str, list[int]] = {}
        self._wrong_answers: dict[str, Response] = {}
        self._methods = {
            "apps.connections.open": lambda _: {"url": self.sockets.new_address()},
            "auth.test": self._auth_test,
            "chat.getPermalink": self._get_permalink,
            "chat.postMessage": self._post_message,
            "chat.update": self._update,
            "conversations.history": self._history,
            "conversations.replies": self._replies,
            "usergroups.users.list": self._group_members,
            "users.conversations": self._joined_channels,
            "users.info": self._user_info,
        }

    def __exit__(self, *error: object) -> None:
        self.outage = None
        self.sockets.close()
        super().__exit__(*error)

    def lose_next_answer(self, method: str, instead: Response | None = None) -> None:
        """The call takes effect, and its caller gets something else: by default a 502."""
        self._wrong_answers[method] = instead or PlainTextResponse("Bad Gateway", 502)

    def rate_limit_next(self, method: str, *, seconds: int = 1, times: int = 1) -> None:
        if method not in self._methods:
            raise ValueError(f"No method {method!r}. There are: {', '.join(self._methods)}.")
        self._rate_limits.setdefault(method, []).extend([seconds] * times)

    def handle(self, request: Incoming) -> Response:
        method = request.path.removeprefix("/api/")
        if self.outage:
            self.calls.append(Call(method, {}, "service_unavailable"))
            while self.outage == "hang":
                time.sleep(0.02)
            return PlainTextResponse("Service Unavailable", 503)
        with self._lock:
            if waits := self._rate_limits.get(method):
                self.calls.append(Call(method, {}, "ratelimited"))
                headers = {"Retry-After": str(waits.pop(0))}
                return JSONResponse({"ok": False, "error": "ratelimited"}, 429, headers)
            answer = self._answer(method, request)
            if method in self._wrong_answers:
                return self._wrong_answers.pop(method)
            return JSONResponse(answer, headers={"x-oauth-scopes": ",".join(sorted(self.scopes))})

    def _answer(self, method: str, request: Incoming) -> Json:
        arguments: Json = {}
        try:
            if method not in self._methods:
                raise SlackError("unknown_method")
            arguments = _arguments(method, request)
            self._authorise(method, request.bearer or arguments.pop("token", None))
            answer = {"ok": True} | self._methods[method](arguments)
        except SlackError as error:
            if error.error in MALFORMED:
                self.problems.append(" ".join([f"{method}:", *error.args]))
            metadata = {"response_metadata": {"messages": error.details}} if error.details else {}
            answer = {"ok": False, "error": error.error, **metadata}
        self.calls.append(Call(method, arguments, answer.get("error")))
        return answer

    def _authorise(self, method: str, token: str | None) -> None:
        if token not in (self.token, self.app_token):
            raise SlackError("invalid_auth" if token else "not_authed")
        if (token == self.app_token) != (method == "apps.connections.open"):
            raise SlackError("not_allowed_token_type")
        if method in SCOPES and SCOPES[method] not in self.scopes:
            raise SlackError("missing_scope")

    def _channel(self, arguments: Json, *, by_name: bool = False) -> Channel:
        if not (wanted := arguments.get("channel")):
            raise SlackError("invalid_arguments", "[ERROR] missing required field: channel")
        for channel in self.channels:
            named = wanted == channel.id or (by_name and wanted.removeprefix("#") == channel.name)
            if named and channel.joined:
                return channel
            if named and not channel.private:
                raise SlackError("not_in_channel")
        raise SlackError("channel_not_found")

    def _auth_test(self, _: Json) -> Json:
        names = {"url": f"{self.url}/", "team": "Stand-in", "user": "autofix"}
        return names | {"team_id": TEAM, "user_id": BOT_USER, "bot_id": BOT_ID}

    def _post_message(self, arguments: Json) -> Json:
        channel = self._channel(arguments, by_name=True)
        if channel.archived:
            raise SlackError("is_archived")
        text, blocks = _content(arguments)
        thread_ts = arguments.get("thread_ts")
        message = self.post(channel, text[:MAX_POSTED_TEXT], by=BOT_USER, thread_ts=thread_ts)
        message.blocks, message.metadata = blocks, arguments.get("metadata")
        return {"channel": channel.id, "ts": message.ts, "message": message.json()}

    def _update(self, arguments: Json) -> Json:
        channel = self._channel(arguments)
        message = _message(channel, arguments.get("ts"))
        if message.user != BOT_USER:
            raise SlackError("cant_update_message")
        text, blocks = _content(arguments)
        if len(text) > MAX_EDITED_TEXT:
            raise SlackError("msg_too_long")
        message.earlier_versions.append(message.shown)
        message.text, message.blocks = text or message.text, blocks
        return {"channel": channel.id, "ts": message.ts, "text": text, "message": message.json()}

    def _get_permalink(self, arguments: Json) -> Json:
        channel = self._channel(arguments)
        message = _message(channel, arguments.get("message_ts"))
        link = f"{self.url}/archives/{channel.id}/p{message.ts.replace('.', '')}"
        thread = f"?thread_ts={message.thread_ts}&cid={channel.id}" if message.thread_ts else ""
        return {"channel": channel.id, "permalink": link + thread}

    def _replies(self, arguments: Json) -> Json:
        root = self._channel(arguments).thread_of(arguments.get("ts"))
        if root is None:
            raise SlackError("thread_not_found")
        page = _page("messages", _within(root.replies, arguments), arguments)
        return page | {"messages": [_listed(root, arguments), *page["messages"]]}

    def _history(self, arguments: Json) -> Json:
        newest_first = self._channel(arguments).threads[::-1]
        return _page("messages", _within(newest_first, arguments), arguments)

    def _joined_channels(self, arguments: Json) -> Json:
        private_too = "private_channel" in arguments.get("types", "")
        joined = [one for one in self.channels if one.joined and (private_too or not one.private)]
        return _page("channels", [{"id": one.id, "name": one.name} for one in joined], arguments)

    def _user_info(self, arguments: Json) -> Json:
        if user := self.users.get(arguments.get("user")):
            return {"user": user.json()}
        raise SlackError("user_not_found")

    def _group_members(self, arguments: Json) -> Json:
        if arguments.get("usergroup") not in self.groups:
            raise SlackError("no_such_subteam")
        return {"users": self.groups[arguments["usergroup"]]}


def _within(messages: list[Message], arguments: Json) -> list[Json]:
    oldest, latest = Decimal(arguments.get("oldest", 0)), Decimal(arguments.get("latest", "inf"))
    return [_listed(one, arguments) for one in messages if oldest < Decimal(one.ts) < latest]


def _listed(message: Message, arguments: Json) -> Json:
    """Without the flag, only the metadata's type comes back."""
    if not message.metadata:
        return message.json()
    whole = arguments.get("include_all_metadata") in ("1", "true")
    kind = {"event_type": message.metadata["event_type"]}
    return message.json() | {"metadata": message.metadata if whole else kind}


def _page(name: str, items: list[Json], arguments: Json) -> Json:
    start = int(arguments.get("cursor") or 0)
    end = start + min(int(arguments.get("limit") or PAGE_SIZE), PAGE_SIZE)
    has_more = end < len(items)
    cursor = {"next_cursor": str(end) if has_more else ""}
    return {name: items[start:end], "has_more": has_more, "response_metadata": cursor}


def _arguments(method: str, request: Incoming) -> Json:
    if "json" not in request.headers.get("content-type", ""):
        return {**request.query, **dict(parse_qsl(request.body.decode()))}
    try:
        body = json.loads(request.body or "{}") if method in TAKE_JSON else {}
    except ValueError as error:
        raise SlackError("invalid_json") from error
    return {**request.query, **body}


def _message(channel: Channel, ts: str | None) -> Message:
    if message := channel.find(ts):
        return message
    raise SlackError("message_not_found")


def _content(arguments: Json) -> tuple[str, list[Json]]:
    text, blocks = arguments.get("text") or "", arguments.get("blocks") or []
    try:
        blocks = json.loads(blocks) if isinstance(blocks, str) else blocks
    except ValueError as error:
        raise SlackError("invalid_blocks_format") from error
    check_blocks(blocks)
    if not (text or blocks):
        raise SlackError("no_text")
    return text, blocks
