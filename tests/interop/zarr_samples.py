"""Arrays that zarr-python writes in every way that it can, for the fixtures and for test_zarr.py."""

import lzma
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field

import numcodecs
import numpy as np
import zarr
from make_fixtures import sample
from support import NUMPY_DTYPES
from zarr import codecs
from zarr.codecs import numcodecs as wrapped
from zarr.core.dtype import VariableLengthBytes

# zarr-python warns of each feature that the specification of version 3 lacks.
warnings.simplefilter("ignore", zarr.errors.ZarrUserWarning)
warnings.simplefilter("ignore", zarr.errors.UnstableSpecificationWarning)

SHAPE = (7, 9)
CHUNKS = (4, 5)


@dataclass
class Case:
    name: str
    values: np.ndarray
    options: dict = field(default_factory=dict)

    def write(self, group: zarr.Group) -> zarr.Array:
        """Leaves the far corner unwritten, so that some chunks are absent."""
        options = {"chunks": CHUNKS, "dtype": self.values.dtype} | self.options
        array = group.create_array(self.name, shape=self.values.shape, **options)
        if self.values.ndim < 2:
            array[...] = self.values
        else:
            array[:4] = self.values[:4]
            array[4:, :5] = self.values[4:, :5]
        return array


def words() -> np.ndarray:
    return np.array(["größe重み🙂"[: n % 9] + "x" * (n % 3) for n in range(63)]).reshape(SHAPE)


def records() -> np.ndarray:
    values = np.zeros(SHAPE, [("id", "<i2"), ("at", [("x", "<f4"), ("t", "<M8[s]")]), ("name", "<U10")])
    values["id"], values["name"] = sample("int16", SHAPE), words()
    values["at"]["x"], values["at"]["t"] = sample("float32", SHAPE), sample("int64", SHAPE)
    return values


def dtype_cases(version: int) -> Iterator[Case]:
    fills = {"b": True, "i": -7, "f": np.nan, "c": complex(-np.inf, 0.1)}
    for dtype in map(np.dtype, NUMPY_DTYPES):
        fill = np.iinfo(dtype).max if dtype.kind == "u" else fills[dtype.kind]
        yield Case(dtype.name, sample(dtype.name, SHAPE), {"fill_value": fill})
    for name, fill in (("tenth", 0.1), ("minus_zero", -0.0), ("infinity", np.inf)):
        yield Case(f"fill_{name}", sample("float16", SHAPE), {"fill_value": fill})
    big = {"serializer": codecs.BytesCodec(endian="big")} if version == 3 else {}
    yield Case("big_endian", sample("complex64", SHAPE).astype(">c8"), {"fill_value": 1 + 2j} | big)
    yield Case("unicode", words(), {"fill_value": "né"})
    yield Case("unicode_big_endian", words().astype(">U10"), {"fill_value": "né"} | big)
    encoded = np.char.encode(words())
    yield Case("bytes", encoded, {"fill_value": b"\xff!"})
    yield Case("vlen_bytes", encoded.astype(object), {"dtype": VariableLengthBytes(), "fill_value": b"\1"})
    yield Case("vlen_utf8", words().astype("T"), {"fill_value": "né"})
    yield Case("raw", sample("int32", SHAPE).view("V4"), {"fill_value": b"abcd"})
    ticks = sample("int64", SHAPE)
    yield Case("datetime", ticks.view("M8[ns]"))
    yield Case("timedelta", ticks.view("m8[D]"), {"fill_value": np.timedelta64(-3, "D")})
    yield Case("time_steps", (ticks // 100).view("M8[10s]"), {"fill_value": np.datetime64(7, "10s")})
    yield Case("records", records(), {"fill_value": records()[1, 1], "compressors": None})
    yield Case("scalar", np.array(2.5), {"chunks": ()})
    yield Case("empty", np.zeros((0, 3), "int8"), {"chunks": "auto"})


RAW_LZMA = [{"id": lzma.FILTER_DELTA, "dist": 4}, {"id": lzma.FILTER_LZMA2, "preset": 1}]
COMPRESSORS = {
    **{
        f"blosc_{name}": ("Blosc", {"cname": name, "shuffle": shuffle % 3})
        for shuffle, name in enumerate(["blosclz", "lz4", "zstd", "zlib", "lz4hc"])
    },
    **{name.lower(): (name, {}) for name in ["Zstd", "GZip", "Zlib", "LZ4", "BZ2"]},
    **{name.lower(): (name, {}) for name in ["CRC32", "CRC32C", "Adler32", "Fletcher32"]},
    "xz": ("LZMA", {"preset": 0}),
    "lzma_alone": ("LZMA", {"format": lzma.FORMAT_ALONE, "preset": 0}),
    "lzma_raw": ("LZMA", {"format": lzma.FORMAT_RAW, "filters": RAW_LZMA}),
    "crc32_at_end": ("CRC32", {"location": "end"}),
    "shuffle": ("Shuffle", {"elementsize": 4}),
}
FILTERS = {
    "delta": ("int32", "Delta", {"dtype": "<i4"}),
    "delta_narrow": ("int64", "Delta", {"dtype": "<i8", "astype": "<i2"}),
    "delta_float": ("float32", "Delta", {"dtype": "<f4"}),
    "scale": ("float32", "FixedScaleOffset", {"offset": -90, "scale": 7, "dtype": "<f4", "astype": "<u2"}),
    "scale_float": ("float32", "FixedScaleOffset", {"offset": 0.1, "scale": 3.3, "dtype": "<f4"}),
    "quantize": ("float64", "Quantize", {"digits": 1, "dtype": "<f8"}),
    "astype": ("float64", "AsType", {"encode_dtype": "<f2", "decode_dtype": "<f8"}),
    "bitround": ("float32", "BitRound", {"keepbits": 5}),
    "packbits": ("bool", "PackBits", {}),
}


def codec_cases(version: int) -> Iterator[Case]:
    library = numcodecs if version == 2 else wrapped
    # Large enough for Blosc to compress, where it would copy less.
    values, chunks = np.arange(7 * 40, dtype="int32").reshape(7, 40) // 3, (4, 25)
    for name, (codec, settings) in COMPRESSORS.items():
        yield Case(name, values, {"compressors": getattr(library, codec)(**settings), "chunks": chunks})
    for codec in ["Blosc", "GZip", "LZ4", "BZ2"]:
        yield Case(f"vlen_{codec}", words().astype("T"), {"compressors": getattr(library, codec)()})
    for name, (dtype, codec, settings) in FILTERS.items():
        numbers = np.arange(63).reshape(SHAPE) % 11 * 17.3 - 86.5
        yield Case(name, numbers.astype(dtype), {"filters": [getattr(library, codec)(**settings)]})
    yield Case("plain", values, {"compressors": None})
    if version == 3:
        chain = [
            codecs.GzipCodec(),
            codecs.Crc32cCodec(),
            codecs.BloscCodec(),
            codecs.ZstdCodec(checksum=True),
        ]
        yield Case("chain", values, {"compressors": chain})


def layout_cases(version: int) -> Iterator[Case]:
    cube = sample("int16", (7, 9, 5))
    common = {"chunks": (4, 5, 2), "fill_value": 99}
    if version == 2:
        yield Case("fortran", cube, common | {"order": "F"})
        yield Case("fortran_strings", words().astype("T"), {"order": "F"})
        yield Case("slashes", cube, common | {"chunk_key_encoding": {"name": "v2", "separator": "/"}})
        yield Case("no_fill", cube, common | {"fill_value": None})
        return
    turn, swap = codecs.TransposeCodec(order=(1, 2, 0)), codecs.TransposeCodec(order=(1, 0, 2))
    yield Case("transposed", cube, common | {"filters": [turn]})
    yield Case("transposed_twice", cube, common | {"filters": [turn, swap]})
    yield Case("transposed_strings", words().astype("T"), {"filters": [codecs.TransposeCodec(order=(1, 0))]})
    for name, encoding, separator in (
        ("dots", "default", "."),
        ("v2_dots", "v2", "."),
        ("v2_slashes", "v2", "/"),
    ):
        yield Case(name, cube, common | {"chunk_key_encoding": {"name": encoding, "separator": separator}})
    yield Case("sharded_strings", words().astype("T"), {"chunks": (2, 5), "shards": (4, 10)})

    def sharded(name: str, shape: tuple[int, ...], outer: dict | None = None, **settings: object) -> Case:
        serializer = codecs.ShardingCodec(chunk_shape=shape, **settings)
        options = {"chunks": (4, 6, 4), "fill_value": 99, "serializer": serializer, "compressors": None}
        return Case(name, cube, options | (outer or {}))

    plain = codecs.BytesCodec()
    yield sharded("sharded", (2, 3, 2), codecs=[turn, plain, codecs.ZstdCodec()])
    yield sharded("index_first", (2, 3, 4), index_location="start", index_codecs=[plain])
    yield sharded("nested", (4, 3, 4), codecs=[codecs.ShardingCodec(chunk_shape=(2, 1, 4))])
    yield sharded("shards_transposed", (2, 2, 2), {"filters": [turn]})
    yield sharded("shards_gzipped", (2, 3, 2), {"compressors": codecs.GzipCodec()})


CASES = {"dtypes": dtype_cases, "codecs": codec_cases, "layouts": layout_cases}


def as_we_read(name: str, values: np.ndarray) -> dict[str, np.ndarray]:
    """The arrays that stand for `values`, in dtypes that .npy has."""
    if values.dtype.names:
        parts = (as_we_read(f"{name}/{field}", values[field]) for field in values.dtype.names)
        return {key: array for part in parts for key, array in part.items()}
    if values.dtype.kind in "TO":
        values = np.array(values.tolist())
    elif values.dtype.kind == "V":
        values = values.copy().view("uint8").reshape(*values.shape, values.itemsize)
    elif values.dtype.kind in "Mm" and np.datetime_data(values.dtype)[1] > 1:
        values = values.astype(f"{values.dtype.kind}8[{np.datetime_data(values.dtype)[0]}]")
    return {name: values}
