import pytest
import tensorglass._show
from windows import Desktop


@pytest.fixture
def desktop(tmp_path, monkeypatch):
    """A desktop of its own, off screen. Its windows are ended afterwards."""
    for variable in ("XDG_RUNTIME_DIR", "XDG_CONFIG_HOME", "XDG_DATA_HOME"):
        (tmp_path / variable).mkdir(0o700)
        monkeypatch.setenv(variable, str(tmp_path / variable))
    monkeypatch.setenv("QT_QPA_PLATFORM", "offscreen")
    own = Desktop(tmp_path)
    yield own
    tensorglass._show._link.drop()
    for window in own.windows():
        window.kill()
