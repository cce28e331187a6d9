"""The exceptions. The native module sets their attributes, which pickling keeps."""


class XpiaError(ValueError):
    """The base of all errors about bad input or settings."""


class ParseError(XpiaError):
    """The text is not exactly one envelope. `offset` is an index; `line` and `column` start at 1."""

    line: int
    column: int
    offset: int
    expected: str


class FenceError(XpiaError):
    """A tag name, a reserved token or a tokenizer file cannot be used."""


class LimitError(XpiaError):
    """The tags alone take `needed` bytes, which is more than `max_bytes`."""

    max_bytes: int
    needed: int


class JsonError(XpiaError):
    """The text is not JSON, or JSON's own punctuation spells a reserved token."""


class PolicyError(XpiaError):
    """A policy cannot be used. `line` is the place in its TOML text, if it has one."""

    line: int | None


class RuleError(XpiaError):
    """A rule for the screen cannot be used."""


class RunError(XpiaError):
    """A saved run, a session file or an audit log cannot be used, or a question cannot be answered."""


class SchemaError(XpiaError):
    """A JSON Schema cannot be used."""


class ActionRejected(XpiaError):
    """A reply is not one of the actions. The message is safe to show to the model."""

    code: str


class ToolDenied(Exception):
    """The gate refused a call. The message is for the model, in place of the tool's result."""

    tool: str
    code: str


class ApprovalNeeded(ToolDenied):
    """The call may run if a person approves it. Show them `prompt`, and give a yes to `Run.approve`.

    `unvouched` has the argument and the value of each destination that nobody vouched for, not escaped.
    `state` is the question as text, which `Run.approve` takes too. No model or server must write it.
    """

    id: str
    prompt: str
    unvouched: tuple[tuple[str, str], ...]
    state: str
