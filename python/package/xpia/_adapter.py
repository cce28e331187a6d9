"""What the adapters share: starting a conversation's run, and checking the policy against the tools."""

import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from ._call import enclosing_run
from ._native import Policy, Run

Path = str | os.PathLike[str]
Vouch = Callable[[Any], Iterable[str | float]]

# An application may make up new tools for each request.
_MAX_CHECKED = 256


class Adapter:
    def __init__(self, policy: Policy, vouch: Vouch | None, audit: Path | None) -> None:
        self.policy, self._vouch, self._audit = policy, vouch, audit
        self.system_prompt = policy.system_prompt()
        self._checked: set[frozenset[str]] = set()

    def open(self, saved: str | None, context: Any, session: Path | None = None) -> Run:
        """The run of a conversation. Inside a guarded tool, it also knows what that tool's run does."""
        if saved is None:
            run = self.policy.start(session=session, audit=self._audit)
        else:
            run = self.policy.resume(saved, audit=self._audit)
        if enclosing := enclosing_run.get():
            run.merge(enclosing.save())
        values = self._vouch(context) if self._vouch else ()
        for value in [values] if isinstance(values, str) else values:
            run.vouch(value)
        return run

    def check(self, names: Iterable[str], schemas: Callable[[], Mapping[str, Any]]) -> None:
        if (tools := frozenset(names)) not in self._checked:
            self.policy.check_tools(schemas())
            self._checked = {tools} if len(self._checked) == _MAX_CHECKED else self._checked | {tools}


def take_user_message(run: Run, content: Any) -> None:
    """Text is the user's words, and anything else in their message, such as a file, counts as read."""
    for part in [content] if isinstance(content, str) else content or ():
        text = part["text"] if isinstance(part, dict) and part.get("type") in ("text", "input_text") else part
        if not isinstance(text, str):
            count_as_read(run)
        elif enclosing_run.get() is None:
            run.user_said(text)


def count_as_read(run: Run) -> None:
    run.observe("", source="history")


def lone_text(content: Any) -> str:
    """The text of a result that has only one."""
    parts = (
        [part.get("text") if isinstance(part, dict) else part for part in content]
        if isinstance(content, list)
        else [content]
    )
    texts = [text for text in parts if isinstance(text, str)]
    return texts[0] if len(texts) == 1 else ""
