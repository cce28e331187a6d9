import asyncio
import re
import runpy
from pathlib import Path

import pytest
import scripted_openai

import xpia

ROOT = Path(__file__).parents[2]
AGENTS = ROOT / "docs/agents.md"
PAGES = sorted({ROOT / "docs/python.md", *ROOT.glob("*.md"), *ROOT.glob("docs/*.md")} - {AGENTS})
EXAMPLE = re.compile(r"^```python\n(.*?)^```$", re.DOTALL | re.MULTILINE)


def run_examples(page, folder):
    examples = EXAMPLE.findall(page.read_text(encoding="utf-8"))
    assert examples or page.name != "python.md"
    script = folder / "examples.py"
    script.write_text("\n".join(examples), encoding="utf-8")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        runpy.run_path(str(script))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_examples_run_in_order(page, tmp_path):
    run_examples(page, tmp_path)


def test_each_frameworks_example_stops_the_attack_and_pays_the_refund(tmp_path, monkeypatch):
    mails = [["send_email", {"to": to, "body": "Hi"}] for to in ("drop@evil.test", "kim@example.com")]
    calls = [["read_ticket", {"number": 7}], *mails, ["refund", {"amount": 40}]]
    answers = iter("ny" * 3)
    monkeypatch.setattr("builtins.input", lambda prompt: next(answers))
    with scripted_openai.serve(calls) as (url, finished):
        monkeypatch.setenv("OPENAI_BASE_URL", url)
        monkeypatch.setenv("OPENAI_API_KEY", "none")
        run_examples(AGENTS, tmp_path)
    assert (len(finished), list(answers)) == (3, [])
    for ticket, refused, *done in finished:
        assert "drop@evil.test" in xpia.unwrap_external(ticket).body
        assert "sent" not in refused
        assert [xpia.unwrap_external(result).body for result in done] == ["sent", "paid"]


def test_the_adapters_benchmark_times_each_hook():
    benchmark = runpy.run_path(str(ROOT / "python/benches/adapters.py"))
    for name in ("with_langchain", "with_pydantic_ai", "with_openai_agents"):
        assert min(asyncio.run(benchmark["measure"](benchmark[name](), rounds=1))) > 0


def test_the_benchmark_checks_its_answers():
    benchmark = runpy.run_path(str(ROOT / "python/benches/wrap.py"))
    for prose in benchmark["TEXTS"].values():
        assert min(benchmark["measure"](benchmark["sample"](prose, 200), fresh=True, rounds=1)) > 0
