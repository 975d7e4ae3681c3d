"""One window: who joins it, and what happens when it lags or dies."""

import os
import pty
import signal
import stat
import subprocess

import numpy as np
import psutil
import pytest
import tensorglass as tg
from windows import WINDOW, eventually, run_python

PLANE = np.arange(12.0).reshape(3, 4)


def test_the_window_outlives_a_script_and_takes_the_next(desktop):
    script = """
import sys, numpy as np, tensorglass as tg
tg.show(np.eye(9), sys.argv[1])
assert not {"pandas", "scipy", "PIL", "xarray", "pyarrow"} & sys.modules.keys()
with open("/proc/self/maps") as maps:
    assert "libQt" not in maps.read()
"""
    run_python(script, "a")
    window = desktop.window()
    run_python(script, "b")
    assert desktop.window() == window
    eventually(lambda: desktop.frames_in(window) == 2)


def test_a_stopped_window_gets_only_the_last_frames(desktop):
    last = desktop.picture(tg.show(PLANE[::-1], "a", view="heatmap"))
    tg.show(PLANE, "b").selection()
    window = desktop.window()
    window.suspend()
    descriptors = psutil.Process().num_fds()
    # A socket holds a few hundred messages, so this would fail if none were taken back.
    for step in range(1000):
        tg.show(PLANE + step, "a")
        tg.show(PLANE, "b")
    view = tg.show(PLANE[::-1], "a")
    assert psutil.Process().num_fds() == descriptors
    window.resume()
    assert np.array_equal(desktop.picture(view), last)
    eventually(lambda: desktop.frames_in(window) == 2)


def test_unnamed_objects_stay_but_not_without_end(desktop):
    views = [tg.show(PLANE + step) for step in range(40)]
    views[-16].selection()
    with pytest.raises(tg.Error, match="has been closed"):
        views[-17].selection()
    eventually(lambda: desktop.frames_in(desktop.window()) == 16)


def test_another_process_spares_what_has_no_name(desktop):
    script = "import numpy as np, tensorglass as tg; tg.show(np.eye(3)).selection()"
    for _ in range(2):
        run_python(script)
    assert desktop.frames_in(desktop.window()) == 2


def test_an_interrupt_loses_no_other_frame(desktop, monkeypatch):
    tg.show(PLANE, "first").selection()
    desktop.window().suspend()
    views = [tg.show(PLANE, name) for name in "abc"]
    with monkeypatch.context() as patches, pytest.raises(KeyboardInterrupt):
        patches.setattr(os, "dup", lambda _: signal.default_int_handler(signal.SIGINT, None))
        tg.show(PLANE, "d")
    desktop.window().resume()
    assert [view.selection().size for view in views] == [0, 0, 0]


def test_a_killed_window_is_told_of_and_replaced(desktop):
    view = tg.show(PLANE, "a")
    first = desktop.window()
    first.kill()
    with pytest.raises(tg.Error, match="closed"):
        view.selection()
    view.close()
    assert list(desktop.runtime.glob("tensorglass/window-*[!k]"))
    assert tg.show(PLANE, "a", view="heatmap", cells=(0, 0, 1, 2)).selection() == np.s_[0:1, 0:2]
    assert desktop.window() != first


def test_closing_the_last_view_closes_the_window(desktop):
    first, second = tg.show(PLANE), tg.show(PLANE)
    first.close()
    with pytest.raises(tg.Error, match="has been closed"):
        first.selection()
    window = desktop.window()
    eventually(lambda: desktop.frames_in(window) == 1)
    second.close()
    assert tg.show(PLANE).selection().size == 0
    assert desktop.window() != window


def test_a_forked_process_shows_in_the_same_window(desktop):
    script = """
import os, numpy as np, tensorglass as tg
view = tg.show(np.eye(3), "parent")
if os.fork() == 0:
    os._exit(tg.show(np.eye(4), "child").selection().size)
assert os.wait()[1] == 0 and view.selection().size == 0
"""
    run_python("import warnings; warnings.simplefilter('ignore', DeprecationWarning)" + script)
    assert desktop.frames_in(desktop.window()) == 2


def test_a_window_that_cannot_open_says_why(desktop, monkeypatch):
    monkeypatch.setenv("QT_QPA_PLATFORM", "no-such-platform")
    with pytest.raises(tg.Error, match=r"did not open.*no-such-platform"):
        tg.show(PLANE)


def test_too_little_memory_is_an_error(desktop):
    script = """
import resource, numpy as np, tensorglass as tg
endless = np.lib.stride_tricks.as_strided(np.zeros(2 << 20), (1 << 20, 1 << 20), (8, 8))
resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))
for values in (endless, np.zeros(1 << 20)):
    try:
        tg.show(values)
    except tg.Error as error:
        print(error)
"""
    first, second = run_python(script).splitlines()
    assert "too little shared memory for a copy of 8,388,608 MiB: only" in first
    assert "too little shared memory for a copy of 8 MiB: File too large" in second


@pytest.fixture
def path(desktop):
    np.save(desktop.folder / "a.npy", PLANE)
    return str(desktop.folder / "a.npy")


def has_open(window, path):
    return any(file.path == path for file in window.open_files())


def test_the_file_manager_joins_the_window(desktop, path):
    tg.show(PLANE)
    window = desktop.window()
    subprocess.run([WINDOW, "--reuse-window", "a.npy"], cwd=desktop.folder, timeout=30, check=True)
    eventually(lambda: has_open(window, path))
    assert stat.S_IMODE((desktop.runtime / "tensorglass").stat().st_mode) == 0o700
    assert not window.net_connections("inet")


@pytest.mark.parametrize("flags", [[], ["--new-window"], ["--reuse-window", "--theme=dark"]])
def test_a_script_gets_a_window_of_its_own(desktop, path, flags):
    tg.show(PLANE)
    window = desktop.window()
    with subprocess.Popen([WINDOW, *flags, path], stdin=subprocess.DEVNULL) as own:
        try:
            eventually(lambda: has_open(psutil.Process(own.pid), path))
        finally:
            own.kill()
    assert not has_open(window, path)


def test_a_command_at_a_prompt_joins_the_window(desktop, path):
    tg.show(PLANE)
    window = desktop.window()
    ours, theirs = pty.openpty()
    # With -m, a shell runs commands as it does at a prompt.
    shell = ["setsid", "--wait", "--ctty", "bash", "-m", "-c", '"$0" "$1"; exit $?', WINDOW, path]
    subprocess.run(shell, stdin=theirs, stdout=theirs, stderr=theirs, timeout=30, check=True)
    for end in (ours, theirs):
        os.close(end)
    assert has_open(window, path)


def test_a_folder_that_others_can_enter_gets_no_socket(desktop, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(desktop.folder))
    for folder in (desktop.runtime / "tensorglass", desktop.folder / f"tensorglass-{os.geteuid()}"):
        folder.mkdir()
        folder.chmod(0o755)
    assert tg.show(PLANE).selection().size == 0
    assert not list(desktop.folder.glob("**/window-*"))
