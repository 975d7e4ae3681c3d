"""silx's side of bench_window.py. Debian's Python runs it, and it prints lines as bench-window does."""

import json
import sys
import time

import numpy as np
from silx.gui import hdf5, plot, qt


def measure(what, work):
    began, cpu_began = time.perf_counter(), time.process_time()
    answer = work()
    qt.QApplication.processEvents()
    taken = {"seconds": time.perf_counter() - began, "cpu_seconds": time.process_time() - cpu_began}
    print(json.dumps({"what": what, "answer": answer, **taken}))


def planes(path, *numbers):
    """The values are in memory beforehand, as silx view has them."""
    values = np.load(path)
    widget = plot.Plot2D()
    widget.resize(700, 620)
    widget.show()

    def show(number):
        widget.addImage(values[number], legend="plane", resetzoom=number == 0, copy=False)
        widget.replot()
        widget.repaint()
        image = widget.getImage("plane")
        return [number, [float(end) for end in image.getColormap().getColormapRange(image)]]

    measure("open", lambda: show(0))
    for number in map(int, numbers):
        measure("plane", lambda number=number: show(number))


def expand(path):
    tree = hdf5.Hdf5TreeView()
    tree.findHdf5TreeModel().appendFile(path)
    tree.resize(380, 700)
    tree.show()
    model = tree.model()
    root = model.index(0, 0)
    tree.expand(root)
    qt.QApplication.processEvents()
    group = model.index(model.rowCount(root) - 1, 0, root)

    def work():
        tree.expand(group)
        qt.QApplication.processEvents()
        return model.index(0, 0, group).data()

    measure("expand", work)


if __name__ == "__main__":
    application = qt.QApplication([])
    {"planes": planes, "expand": expand}[sys.argv[1]](*sys.argv[2:])
