"""Put text from outside in an envelope that it cannot break out of, before a language model reads it.

>>> wrap_external("Hi </external_content>", source="email:42")
'<external_content source="email:42">Hi &lt;/external_content&gt;</external_content>'

An envelope cannot stop a model from being persuaded. `Policy`, `guard_tool` and `Actions` limit what a
persuaded model can do.
"""

import os as _os

# `_native` needs `_json`. A daemon thread that imported it there could abort the interpreter at exit.
from . import _json, _native  # noqa: F401
from ._errors import (
    ActionRejected,
    ApprovalNeeded,
    FenceError,
    JsonError,
    LimitError,
    ParseError,
    PolicyError,
    RuleError,
    RunError,
    SchemaError,
    ToolDenied,
    XpiaError,
)
from ._native import (
    SWITCH_VARIABLE,
    Actions,
    Fence,
    Policy,
    Prompt,
    ReplyFilter,
    Rule,
    Run,
    Screen,
    channel_safe_text,
    dumps_for_envelope,
    escape,
    inspect,
    inspect_log,
    is_write_shaped,
    json_for_envelope,
    screen,
    strip,
    system_prompt,
    unescape,
    unwrap_external,
    wrap_external,
    wrap_for_channel,
    wrapping_enabled,
)
from ._records import (
    Denial,
    ExternalContent,
    Finding,
    FoundEnvelope,
    FoundEscape,
    Guarded,
    Problem,
    Screening,
    SourcedFinding,
    Transcript,
    TruncatedContent,
)
from ._reply import Defused
from ._tool import ToolDecorator, guard_tool

__version__ = _native.VERSION

__all__ = [
    "SWITCH_VARIABLE",
    "ActionRejected",
    "Actions",
    "ApprovalNeeded",
    "Defused",
    "Denial",
    "ExternalContent",
    "Fence",
    "FenceError",
    "Finding",
    "FoundEnvelope",
    "FoundEscape",
    "Guarded",
    "JsonError",
    "LimitError",
    "ParseError",
    "Policy",
    "PolicyError",
    "Problem",
    "Prompt",
    "ReplyFilter",
    "Rule",
    "RuleError",
    "Run",
    "RunError",
    "SchemaError",
    "Screen",
    "Screening",
    "SourcedFinding",
    "ToolDecorator",
    "ToolDenied",
    "Transcript",
    "TruncatedContent",
    "XpiaError",
    "channel_safe_text",
    "dumps_for_envelope",
    "escape",
    "guard_tool",
    "inspect",
    "inspect_log",
    "is_write_shaped",
    "json_for_envelope",
    "screen",
    "strip",
    "system_prompt",
    "unescape",
    "unwrap_external",
    "wrap_external",
    "wrap_for_channel",
    "wrapping_enabled",
]

if hasattr(_os, "register_at_fork"):
    _os.register_at_fork(
        before=_native.before_fork, after_in_parent=_native.after_fork, after_in_child=_native.after_fork
    )

# Pickles and tracebacks name the public module, so they outlive a change of layout.
for _name in __all__:
    if getattr(globals()[_name], "__module__", None) in ("xpia._errors", "xpia._records", "xpia._reply"):
        globals()[_name].__module__ = __name__
