"""Each member of each request is spoilt in turn. The window and the reader must answer, and live on."""

import contextlib

import numpy as np
import tensorglass as tg
from tensorglass._server import server
from tensorglass._show import _packed
from tensorglass._window import Window

ODD_VALUES = [None, True, -1, 1.5, 2**63 - 1, -(2**63), "", "zz", [], [[]], {}]


def spoilt(value):
    """Copies of it with one thing, at any depth, left out or replaced."""
    yield from ODD_VALUES
    if isinstance(value, dict):
        for key, member in value.items():
            yield {other: value[other] for other in value.keys() - {key}}
            yield from ({**value, key: odd} for odd in spoilt(member))
    elif isinstance(value, list | tuple):
        for place, item in enumerate(value):
            yield [*value[:place], *value[place + 1 :]]
            yield from ([*value[:place], odd, *value[place + 1 :]] for odd in spoilt(item))


def spoilt_requests(request):
    return [each for each in spoilt(request) if isinstance(each, dict)]


def test_the_window_answers_every_spoilt_request(desktop, monkeypatch):
    monkeypatch.chdir(desktop.folder)
    np.save("a.npy", np.eye(3))
    with contextlib.closing(Window(is_offscreen=True)) as window:
        with _packed(np.eye(3), "kept", {}) as (kept, memory):
            window.send(kept, memory)
        with _packed("a.npy", None, {"slice": "1"}) as (show, _):
            source = {key: show[key] for key in ("name", "source", "path")}
        requests = [
            show,
            {**kept, "source": "/comes without its values"},
            {"do": "open", "locations": ["a.npy"], "flags": ["--view=table"]},
            {"do": "selection", **source},
            {"do": "close", **source},
            {"do": "screenshot", **source, "statistics": True},
        ]
        answers = [window.ask(each)[0] for request in requests for each in spoilt_requests(request)]
        assert 0 < sum("error" in answer for answer in answers) < len(answers)
        answer, png = window.ask({**kept, "do": "screenshot"})
    assert "error" not in answer
    assert png.startswith(b"\x89PNG")


def test_the_reader_answers_every_spoilt_request(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    values = np.arange(12).reshape(3, 4)
    np.save("a.npy", values)
    np.save("b.npy", np.zeros(3, [("x", "i4"), ("y", "f4")]))
    array, table = tg.open("a.npy")["data"], tg.open("b.npy")["data"]
    requests, ask = [], server.ask
    with monkeypatch.context() as recording:
        recording.setattr(
            server, "ask", lambda request, *rest: requests.append(request) or ask(request, *rest)
        )
        array[1:, ::2], array[[2, 0]], array.stats(), table["y"][1]

    errors = []
    for request in requests:
        for each in spoilt_requests(request):
            try:
                server.ask(each, lambda _, shape, dtype: np.empty(shape, dtype))
            except tg.Error as error:
                errors.append((str(error), each))
    assert errors
    assert [each for each in errors if "has ended" in each[0]] == []
    assert np.array_equal(array[...], values)
