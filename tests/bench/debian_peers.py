"""The peers that come from Debian, for Debian's Python to run. It prints lines as bench-window does."""

import json
import sys
import time
import zlib

import indexed_gzip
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


def samples(path, header, size, *indices):
    with indexed_gzip.IndexedGzipFile(path) as file:
        file.build_full_index()

        def read():
            crc = 0
            for index in indices:
                file.seek(int(header) + int(index) * int(size))
                crc = zlib.crc32(file.read(int(size)), crc)
            return crc

        measure("samples", read)


if __name__ == "__main__":
    application = qt.QApplication([])
    {"planes": planes, "expand": expand, "samples": samples}[sys.argv[1]](*sys.argv[2:])
