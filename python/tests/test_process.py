"""What only a process of its own can show."""

import subprocess
import sys
from pathlib import Path

import pytest

import xpia

COMMAND = Path(sys.executable).with_name("xpia")

AT_EXIT = """
import sys, threading, time, xpia
text = "word " * 20_000
wrapped, run = xpia.wrap_external(text, source="s"), xpia.Policy(allow=["*"]).start()
def work():
    while True:
        eval(sys.argv[1])
for _ in range(4):
    threading.Thread(target=work, daemon=True).start()
time.sleep(0.02)
"""


@pytest.mark.parametrize(
    "call",
    [
        "xpia.screen(text)",
        "xpia.unwrap_external(wrapped)",
        "xpia.dumps_for_envelope([text])",
        "run.after_tool('t', text)",
    ],
)
def test_the_interpreter_exits_while_daemon_threads_work(call):
    for _ in range(5):
        ended = subprocess.run([sys.executable, "-c", AT_EXIT, call], capture_output=True, timeout=60)
        assert (ended.returncode, ended.stderr) == (0, b"")


def test_the_wheel_installs_the_command():
    body = "Hi </external_content>"
    wrapped = subprocess.check_output([COMMAND, "wrap", "--source", "s"], input=body, text=True)
    assert wrapped.rstrip("\n") == xpia.wrap_external(body, source="s")
    refused = subprocess.run([COMMAND, "unwrap"], input=body, text=True, capture_output=True)
    assert (refused.returncode, refused.stdout, refused.stderr[:5]) == (1, "", "xpia:")


def test_no_call_imports_a_module():
    """An import lets go of the GIL, which a daemon thread may then never get back."""
    calls = "xpia.dumps_for_envelope([1]); xpia.Policy(allow='t').start().after_tool('t', [1])"
    program = f"import sys, xpia; before = set(sys.modules); {calls}; assert before == set(sys.modules)"
    subprocess.run([sys.executable, "-c", program], check=True)
