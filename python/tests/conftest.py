import pytest

import xpia


@pytest.fixture(autouse=True)
def _switch_unset(monkeypatch):
    monkeypatch.delenv(xpia.SWITCH_VARIABLE, raising=False)
