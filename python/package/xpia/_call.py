"""One tool call on its way through a run. The decorator and the adapters only translate for it."""

from collections.abc import Mapping
from contextvars import ContextVar, Token
from typing import Any

from ._content import Rewrite, rewritten
from ._errors import ApprovalNeeded, ToolDenied
from ._exceptions import is_control_flow, whole_text, with_message
from ._native import Run

# The run whose tool is running. An agent that starts in there has its orders from a model, not the user.
enclosing_run: ContextVar[Run | None] = ContextVar("xpia_enclosing_run", default=None)


class Call:
    """Run the tool inside `with call:`."""

    __slots__ = ("_marks", "_token", "arguments", "id", "run", "tool")
    _token: Token[Run | None]

    def __init__(
        self, run: Run, tool: str, arguments: Mapping[str, Any] | str, id: str | None = None, **marks: Any
    ) -> None:
        self.run, self.tool, self.arguments, self.id, self._marks = run, tool, arguments, id, marks

    def __enter__(self) -> None:
        self._token = enclosing_run.set(self.run)

    def __exit__(self, *error: object) -> None:
        enclosing_run.reset(self._token)

    def judge(self) -> ToolDenied | None:
        try:
            self.run.before_tool(self.tool, self.arguments, call_id=self.id, **self._marks)
        except ToolDenied as denial:
            return denial
        return None

    def answer(self, question: ApprovalNeeded, answer: object) -> ToolDenied | None:
        """Only True and "remember" are a yes, so that a "no" from a form is none."""
        if answer is not True and answer != "remember":
            self.run.refuse(question)
            return question
        self.run.approve(question, remember=answer == "remember")
        return self.judge()

    def result(self, result: Any, *, is_blocks: bool = False, has_failed: bool = False) -> Any:
        """What the model gets for `result`. Only a lone text vouches: one of several may be a stranger's."""
        parts: list[Any] = [result]
        if not isinstance(result, str):
            parts = []
            collect = Rewrite(self.run, lambda part: parts.append(part) or "", lambda _: "")  # type: ignore[func-returns-value]
            rewritten(result, collect, is_blocks=is_blocks)
        if len(parts) == 1 and not has_failed:
            text = self.run.after_tool(self.tool, parts[0], call_id=self.id).text
            return rewritten(result, Rewrite(self.run, lambda _: text, self.error_text), is_blocks=is_blocks)
        if not has_failed or not parts:
            self.run.after_tool(self.tool, "", call_id=self.id)
        return rewritten(result, Rewrite(self.run, self.error_text, self.error_text), is_blocks=is_blocks)

    def error_text(self, message: Any) -> str:
        return self.run.after_error(self.tool, message, call_id=self.id).text

    def error(self, error: Exception) -> Exception:
        """What to raise for the tool's `error`."""
        return error if is_control_flow(error) else with_message(error, self.error_text(whole_text(error)))


def hints(annotations: Any) -> dict[str, bool]:
    """The marks in MCP's tool annotations, as a mapping or an object, in any framework's spelling."""
    found = annotations if isinstance(annotations, Mapping) else getattr(annotations, "__dict__", {})
    return {
        "read_only": True in (found.get("readOnlyHint"), found.get("read_only_hint"), found.get("read_only")),
        "destructive": True
        in (found.get("destructiveHint"), found.get("destructive_hint"), found.get("destructive")),
    }
