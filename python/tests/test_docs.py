import re
import runpy
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = sorted({ROOT / "docs/python.md", *ROOT.glob("*.md"), *ROOT.glob("docs/*.md")})
EXAMPLE = re.compile(r"^```python\n(.*?)^```$", re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_examples_run_in_order(page, tmp_path, monkeypatch):
    examples = EXAMPLE.findall(page.read_text(encoding="utf-8"))
    assert examples or page.name != "python.md"
    script = tmp_path / "examples.py"
    script.write_text("\n".join(examples), encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(script))


def test_the_benchmark_checks_its_answers():
    benchmark = runpy.run_path(str(ROOT / "python/benches/wrap.py"))
    for prose in benchmark["TEXTS"].values():
        assert min(benchmark["measure"](benchmark["sample"](prose, 200), fresh=True, rounds=1)) > 0
