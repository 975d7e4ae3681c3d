"""Remakes tests/fixtures/mnist: a zip of IDX files that idx2numpy wrote, named as people name them."""

import gzip
import io
import zipfile

import idx2numpy
from make_fixtures import sample, write
from support import FIXTURES


def main() -> None:
    members = {
        "train/images": ("raw/train-images-idx3-ubyte.gz", sample("uint8", (5, 4, 3))),
        "train/labels": ("raw/train-labels-idx2-int", sample("int32", (5, 8))),
        "test/images": ("raw/T10K-IMAGES.IDX3-UBYTE", sample("uint8", (3, 4, 3))),
        "test/labels": ("raw/t10k-labels.idx1-ubyte.gz", sample("uint8", (3,))),
    }
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, values in members.values():
            plain = idx2numpy.convert_to_string(values)
            archive.writestr(zipfile.ZipInfo(name), gzip.compress(plain, mtime=0) if ".gz" in name else plain)
    (FIXTURES / "mnist").mkdir(exist_ok=True)
    arrays = {name: values for name, (_, values) in members.items()}
    write(FIXTURES / "mnist/raw.zip", content.getvalue(), "idx", arrays)


if __name__ == "__main__":
    main()
