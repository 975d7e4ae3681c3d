"""Pictures of every mode, written by Pillow, or by hand where it reads a form that it cannot write."""

import io
import struct
import zlib

import numpy as np
import tifffile
from PIL import Image, ImageOps, ImageSequence

ADAM7 = [(0, 0, 8, 8), (0, 4, 8, 8), (4, 0, 8, 4), (0, 2, 4, 4), (2, 0, 4, 2), (0, 1, 2, 2), (1, 0, 2, 1)]


def scene(height: int = 13, width: int = 21, channels: int = 3, seed: int = 0) -> np.ndarray:
    """Slopes with some noise, so that no turn or swap of channels leaves it the same."""
    y, x, channel = np.ogrid[:height, :width, :channels]
    noise = np.random.default_rng(seed).integers(0, 24, (height, width, channels))
    return ((y * 150 // height + x * 80 // width * (channel + 1) + 60 * channel + noise) % 256).astype(
        "uint8"
    )


def drawn(mode: str, height: int = 13, width: int = 21, seed: int = 0) -> Image.Image:
    values = scene(height, width, 4, seed)
    if mode in ("I;16", "I", "F"):
        dtype = {"I;16": "uint16", "I": "int32", "F": "float32"}[mode]
        return Image.fromarray(values[..., 0].astype(dtype) * 251)
    if mode == "CMYK":
        return Image.frombytes(mode, (width, height), values.tobytes())
    if mode == "P":
        return Image.fromarray(values[..., :3]).quantize(13)
    return Image.fromarray(values).convert(mode)


def saved(image: Image.Image, kind: str, orientation: int = 0, **options: object) -> bytes:
    if orientation:
        exif = Image.Exif()
        exif[0x112] = orientation
        options["exif"] = exif
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def packed(row: np.ndarray, bits: int) -> bytes:
    if bits == 16:
        return row.astype(">u2").tobytes()
    return np.packbits(np.unpackbits(row.astype("uint8").reshape(-1, 1), axis=1)[:, 8 - bits :]).tobytes()


def png_chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def png(
    values: np.ndarray, bits: int, colours: int, *, interlaced: bool = False, chunks: bytes = b""
) -> bytes:
    passes = [values[y::down, x::across] for y, x, down, across in ADAM7] if interlaced else [values]
    rows = b"".join(b"\0" + packed(row, bits) for part in passes if part.size for row in part)
    header = struct.pack(">IIBBBBB", values.shape[1], values.shape[0], bits, colours, 0, 0, interlaced)
    body = png_chunk(b"IHDR", header) + chunks + png_chunk(b"IDAT", zlib.compress(rows))
    return b"\x89PNG\r\n\x1a\n" + body + png_chunk(b"IEND", b"")


def bmp(header: bytes, table: bytes, pixels: bytes) -> bytes:
    offset = 18 + len(header) + len(table)
    return (
        b"BM"
        + struct.pack("<IIII", offset + len(pixels), 0, offset, len(header) + 4)
        + header
        + table
        + pixels
    )


def bmp_header(bits: int, compression: int = 0, height: int = 13, width: int = 21) -> bytes:
    return struct.pack("<iiHHI20x", width, height, 1, bits, compression)


def bmp_rows(rows: list[bytes]) -> bytes:
    return b"".join(row + bytes(-len(row) % 4) for row in rows)


def bmp_samples() -> dict[str, bytes]:
    nibbles = bmp_rows([packed(row, 4) for row in scene()[..., 0] >> 4])
    words = bmp_rows([row.tobytes() for row in scene(channels=2)])
    quads = scene(channels=4).tobytes()
    masks = struct.pack("<4I", 0xFF, 0xFF00, 0xFF0000, 0xFF000000)
    # A run, literal pixels, the end of a row, a jump, and the end of the picture.
    rle8 = bytes([3, 7, 0, 3, 1, 2, 3, 0, 0, 0, 2, 9, 0, 2, 1, 1, 3, 200, 0, 0, 0, 1])
    rle4 = bytes([3, 0x71, 0, 3, 0x12, 0x30, 0, 0, 0, 6, 0x45, 0x67, 0x89, 0, 0, 0, 6, 0xAB, 0, 1])
    return {
        "nibbles": bmp(bmp_header(4), quads[:64], nibbles),
        "os2": bmp(struct.pack("<4H", 21, 13, 1, 4), quads[:48], nibbles),
        "555": bmp(bmp_header(16), b"", words),
        "565": bmp(bmp_header(16, 3), struct.pack("<3I", 0xF800, 0x7E0, 0x1F), words),
        "top_down": bmp(bmp_header(32, height=-13), b"", quads),
        "fields": bmp(bmp_header(32, 3) + masks + bytes(52), b"", quads),
        "rle8": bmp(bmp_header(8, 1, 3, 6), quads[:1024], rle8),
        "rle4": bmp(bmp_header(4, 2, 3, 6), quads[:64], rle4),
    }


def png_samples() -> dict[str, bytes]:
    grey = scene()[..., 0]
    palette = png_chunk(b"PLTE", scene(1, 4).tobytes()) + png_chunk(b"tRNS", b"\x00\x80")
    exif = Image.Exif()
    exif[0x112] = 6
    plain = png(scene(), 8, 2)
    return {
        "grey2": png(grey >> 6, 2, 0),
        "grey4_interlaced": png(grey >> 4, 4, 0, interlaced=True),
        "bits_interlaced": png(grey >> 7, 1, 0, interlaced=True),
        "rgb_interlaced": png(scene(), 8, 2, interlaced=True),
        "palette2_alpha": png(grey >> 6, 2, 3, interlaced=True, chunks=palette),
        "grey_key": saved(drawn("L"), "png", transparency=drawn("L").getpixel((2, 2))),
        "rgb_key": saved(drawn("RGB"), "png", transparency=drawn("RGB").getpixel((2, 2))),
        "late_exif": plain[:-12] + png_chunk(b"eXIf", exif.tobytes()[6:]) + plain[-12:],
    }


def as_ycck(cmyk: bytes) -> bytes:
    """The same coefficients, which Adobe's marker now calls YCCK."""
    transform = cmyk.index(b"Adobe") + 11
    return cmyk[:transform] + b"\2" + cmyk[transform + 1 :]


def written_by_tifffile(values: np.ndarray, **options: object) -> bytes:
    file = io.BytesIO()
    tifffile.imwrite(file, values, metadata=None, **options)
    return file.getvalue()


def tiff_samples() -> dict[str, bytes]:
    rgb = {"photometric": "rgb", "compression": "zlib"}
    return {
        "lzw": saved(drawn("RGB"), "tiff", compression="tiff_lzw"),
        "fax": saved(drawn("1"), "tiff", compression="group4"),
        "tiles": written_by_tifffile(scene(20, 40), tile=(16, 16), byteorder=">", **rgb),
        "planes": written_by_tifffile(scene().transpose(2, 0, 1), planarconfig="separate", rowsperstrip=5, **rgb),
        "premultiplied": written_by_tifffile(scene(channels=4), extrasamples=["assocalpha"], **rgb),
        "negative": written_by_tifffile(scene()[..., 0], photometric="miniswhite"),
        "signed": written_by_tifffile(scene()[..., 0].astype("int16") - 99, bigtiff=True),
    }  # fmt: skip


def stills() -> dict[str, bytes]:
    """By file name. Pillow reads each without loss."""
    modes = {
        "jpeg": ["L", "RGB", "CMYK"],
        "png": ["1", "L", "LA", "P", "RGB", "RGBA", "I;16"],
        "webp": ["RGB", "RGBA"],
        "tiff": ["1", "L", "LA", "P", "RGB", "RGBA", "CMYK", "I;16", "I", "F"],
        "bmp": ["1", "L", "P", "RGB"],
        "gif": ["L", "P"],
    }
    files = {
        f"mode_{mode.replace(';', '').lower()}.{kind}": saved(drawn(mode), kind)
        for kind in modes
        for mode in modes[kind]
    }
    for kind in ("jpeg", "png", "webp", "tiff"):
        files |= {f"turn{turn}.{kind}": saved(drawn("RGB"), kind, turn) for turn in range(2, 9)}
    for kind, samples in (("bmp", bmp_samples()), ("png", png_samples()), ("tiff", tiff_samples())):
        files |= {f"{name}.{kind}": content for name, content in samples.items()}
    return files | {
        "progressive.jpeg": saved(drawn("RGB", 40, 33), "jpeg", progressive=True),
        "restarts.jpeg": saved(drawn("RGB", 40, 33), "jpeg", subsampling=1, restart_marker_blocks=2),
        "ycck.jpeg": as_ycck(saved(drawn("CMYK"), "jpeg")),
        "xmp.jpeg": saved(drawn("RGB"), "jpeg", xmp=b'<x tiff:Orientation="8"/>'),
        "lossless.webp": saved(drawn("RGBA"), "webp", lossless=True),
        "interlaced.gif": saved(drawn("P", 19, 17), "gif", interlace=True, transparency=3),
    }


def animations() -> dict[str, bytes]:
    """A square that moves, so that writers store only what changes."""
    frames = [drawn("P").convert("RGB") for _ in range(4)]
    for number, frame in enumerate(frames):
        frame.paste((255, 0, 60 * number), (3 * number, number, 3 * number + 5, number + 5))
    options = {"save_all": True, "append_images": frames[1:]}
    return {
        "moving.gif": saved(frames[0], "gif", **options),
        "disposed.gif": saved(frames[0], "gif", disposal=[2, 1, 3, 1], **options),
        "moving.png": saved(frames[0], "png", **options),
        "after_default.png": saved(frames[0], "png", default_image=True, **options),
        "moving.webp": saved(frames[0], "webp", lossless=True, **options),
    }


def as_stored(content: bytes) -> np.ndarray:
    values = np.asarray(Image.open(io.BytesIO(content)))
    # Pillow's bools are bytes of 0 and 255.
    return values.view("uint8") != 0 if values.dtype == bool else values


def as_seen(content: bytes) -> np.ndarray:
    image = ImageOps.exif_transpose(Image.open(io.BytesIO(content)))
    if image.mode in ("I;16", "I", "F"):
        return np.asarray(image)
    grey = image.mode in ("1", "L")
    return np.asarray(image.convert("RGBA" if image.has_transparency_data else "L" if grey else "RGB"))


def as_frames(content: bytes) -> np.ndarray:
    frames = ImageSequence.Iterator(Image.open(io.BytesIO(content)))
    return np.stack([np.asarray(frame.convert("RGBA")) for frame in frames])


def is_seen_as_stored(content: bytes) -> bool:
    image = Image.open(io.BytesIO(content))
    is_turned = image.getexif().get(0x112, 1) != 1
    return not (is_turned or image.mode in ("P", "LA", "CMYK") or "transparency" in image.info)
