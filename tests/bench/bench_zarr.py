"""Opening a Zarr store of many chunks."""

import zarr
from harness import Bench, require_same


def run(bench: Bench) -> None:
    path, count = bench.scratch / "many.zarr", 200_000
    zarr.create_array(path, shape=(count,), chunks=(1,), dtype="uint8", compressors=None, zarr_format=2)
    for number in range(count):
        (path / str(number)).touch()
    run = bench.cli("ls", bench.scratch, "--json")
    require_same("many.zarr" in str(run.answer), True, "the listing")
    bench.report(f"List a folder with a Zarr array of {count:,} chunk files", f"{run.seconds:.3f} s")
