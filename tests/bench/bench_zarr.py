"""Zarr stores of many chunks, stored or absent."""

import zarr
from harness import Bench, require_same


def nearly_empty(bench: Bench) -> None:
    path = bench.scratch / "empty.zarr"
    array = zarr.create_array(path, shape=(100_000, 100_000), chunks=(100, 100), dtype="float32")
    for number in range(100):
        array[number * 997, number * 7919 % 100_000] = number
    run = bench.cli("stats", path, "--json")
    require_same(run.answer["arrays"][0]["max"], 99, "the largest value")
    bench.report("Statistics of a million chunks, of which 100 are stored", f"{run.seconds:.3f} s")


def run(bench: Bench) -> None:
    path, count = bench.scratch / "many.zarr", 200_000
    zarr.create_array(path, shape=(count,), chunks=(1,), dtype="uint8", compressors=None, zarr_format=2)
    for number in range(count):
        (path / str(number)).touch()
    run = bench.cli("ls", bench.scratch, "--json")
    require_same("many.zarr" in str(run.answer), True, "the listing")
    bench.report(f"List a folder with a Zarr array of {count:,} chunk files", f"{run.seconds:.3f} s")
    nearly_empty(bench)
