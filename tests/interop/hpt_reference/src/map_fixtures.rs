//! Fixtures with the map header, which `TensorSaver` writes.

use std::path::Path;

use hpt::common::TensorInfo;
use hpt::ops::{ShapeManipulate, Slice};
use hpt::save_load::CompressionAlgo::{self, Deflate, Gzip, NoCompression, Zlib};
use hpt::save_load::{DataLoader, Endian, TensorSaver};
use hpt::types::{bf16, f16, Complex32, Complex64};

use crate::element::{tensor_from, Element};
use crate::expected::{generate, Expected};
use crate::Result;

const LEVEL: u32 = 9;

struct Fixture {
    saver: TensorSaver,
    expected: Expected,
}

impl Fixture {
    fn new(dir: &Path, file: &str) -> Self {
        let expected = Expected::new(dir, file);
        Self { saver: TensorSaver::new(&expected.path), expected }
    }

    fn add<T: Element>(
        mut self,
        name: &str,
        shape: &[i64],
        codec: CompressionAlgo,
        value: impl Fn(usize) -> T,
    ) -> Result<Self> {
        let tensor = self.expected.tensor(name, shape, value)?;
        self.saver = self.saver.push(name, tensor, codec, LEVEL);
        Ok(self)
    }

    fn sample<T: Element>(self, codec: CompressionAlgo) -> Result<Self> {
        self.add(T::STR, &[2, 3, 4], codec, T::sample)
    }

    fn save(self) -> Result {
        self.saver.save()?;
        self.expected.write()
    }
}

fn dtypes(dir: &Path, file: &str, codec: CompressionAlgo) -> Result {
    Fixture::new(dir, file)
        .sample::<bool>(codec)?
        .sample::<i8>(codec)?
        .sample::<u8>(codec)?
        .sample::<i16>(codec)?
        .sample::<u16>(codec)?
        .sample::<i32>(codec)?
        .sample::<u32>(codec)?
        .sample::<i64>(codec)?
        .sample::<u64>(codec)?
        .sample::<isize>(codec)?
        .sample::<usize>(codec)?
        .sample::<f16>(codec)?
        .sample::<bf16>(codec)?
        .sample::<f32>(codec)?
        .sample::<f64>(codec)?
        .sample::<Complex32>(codec)?
        .sample::<Complex64>(codec)?
        .save()
}

/// Each row holds its own number between short ramps: tiny once compressed, yet unlike any other.
pub fn numbered_rows(columns: usize) -> impl Fn(usize) -> i32 {
    move |i| match (i / columns, i % columns) {
        (row, column) if column % 97 == 0 => row as i32,
        (_, column) => -(column as i32 % 5),
    }
}

fn multichunk(dir: &Path) -> Result {
    Fixture::new(dir, "multichunk.hpt")
        .add("grid", &[600, 512], Gzip, |i| (i / 512 * 1000 + i % 512) as i32)?
        // 873 rows per chunk against 250 per plane, so chunks end inside planes.
        .add("cube", &[8, 250, 300], Zlib, numbered_rows(300))?
        // One row, so one chunk of more than 1 MiB.
        .add("line", &[300_000], Deflate, |i| (i / 1000 * 4 + i % 4) as f32)?
        // Exactly two full chunks, so the remainder chunk is empty.
        .add("even", &[510, 1024], Deflate, numbered_rows(1024))?
        // Every row is larger than a chunk should be.
        .add("wide", &[2, 140_000], Gzip, |i| (i / 1000) as u64)?
        .save()
}

fn views(dir: &Path) -> Result {
    let Fixture { saver, mut expected } = Fixture::new(dir, "views.hpt");
    let base = tensor_from(&[3, 4, 5], &generate(&[60], |i| i as i32))?;
    expected.note("permuted", &[5, 3, 4], &generate(&[60], |i| (i % 12 * 5 + i / 12) as i32));
    expected.note("reversed", &[3, 4, 5], &generate(&[60], |i| ((2 - i / 20) * 20 + i % 20) as i32));
    let saver = saver.push("permuted", base.permute([2, 0, 1])?, Zlib, LEVEL).push(
        "reversed",
        base.slice(&[(2, -4, -1), (0, 4, 1), (0, 5, 1)])?,
        NoCompression,
        LEVEL,
    );
    Fixture { saver, expected }.save()
}

fn empty(dir: &Path) -> Result {
    Fixture::new(dir, "empty_axis.hpt")
        .add("leading", &[0, 3], NoCompression, f32::sample)?
        .add("middle", &[2, 0, 3], Gzip, i16::sample)?
        // With no bytes and no elements, the pointer width cannot be worked out.
        .add("pointers", &[0, 2], Zlib, isize::sample)?
        .add("scalar", &[1], NoCompression, |_| 2.5f64)?
        .save()
}

/// The label changes, but the bytes stay in host order.
fn endian_labels(dir: &Path) -> Result {
    let mut expected = Expected::new(dir, "endian_labels.hpt");
    let mut entries = Vec::new();
    for (name, endian) in [("big", Endian::Big), ("little", Endian::Little)] {
        let tensor = expected.sample::<i32>(name, &[3, 4])?;
        let source = DataLoader::<i32, _>::new(tensor.shape().clone(), tensor.strides().clone(), tensor);
        entries.push(hpt_dataloader::Meta {
            name: name.to_owned(),
            compression_algo: NoCompression,
            endian,
            data_saver: Box::new(source),
            compression_level: 0,
        });
    }
    hpt_dataloader::save::save(expected.path.clone(), entries)?;
    expected.write()
}

/// Saves four distinct, uncompressed bytes under each name, and expects the name as the writer spoils it.
fn names(dir: &Path, file: &str, names: &[&str]) -> Result {
    let Fixture { mut saver, mut expected } = Fixture::new(dir, file);
    let (mut offset, mut begin) = (30, 30);
    for name in names {
        let end = offset + 4;
        let written = name
            .replace("place_holder0", &format!("[[0, {offset}, 4, 4], [1, {end}, 0, 0]]"))
            .replace("FASTTENSOR_PLACEHOLD", &format!("{begin:20}"))
            .replace('(', "[")
            .replace(')', "]");
        let tensor = expected.tensor(&written, &[4], |i| (offset + i) as u8)?;
        saver = saver.push(name, tensor, NoCompression, LEVEL);
        (offset, begin) = (end, begin + end);
    }
    Fixture { saver, expected }.save()
}

pub fn write(dir: &Path) -> Result {
    dtypes(dir, "dtypes_none.hpt", NoCompression)?;
    dtypes(dir, "dtypes_gzip.hpt", Gzip)?;
    dtypes(dir, "dtypes_deflate.hpt", Deflate)?;
    dtypes(dir, "dtypes_zlib.hpt", Zlib)?;
    multichunk(dir)?;
    views(dir)?;
    empty(dir)?;
    endian_labels(dir)?;
    names(dir, "names_plain.hpt", &["b(1)", "größe 重み 🙂", "encoder.0/weight", "with space", "{a:1,b}"])?;
    names(dir, "names_quote.hpt", &["before", "say \"hi\"", "5\" disk", "\"", "after"])?;
    names(dir, "names_backslash.hpt", &["before", r"back\slash", r"trailing\", "after"])?;
    // This header happens to be valid JSON, in which the name would mean something else.
    names(dir, "names_escape.hpt", &["before", r"C:\temp\new", "after"])?;
    names(dir, "names_control.hpt", &["before", "tab\there", "two\nlines", "bell\x07", "after"])?;
    names(
        dir,
        "names_placeholders.hpt",
        &["before", "a place_holder0 b", "c FASTTENSOR_PLACEHOLD d", "after"],
    )?;
    Fixture::new(dir, "repeated_key.hpt")
        .add("twice", &[2, 2], NoCompression, u8::sample)?
        .add("between", &[5], Zlib, i16::sample)?
        .add("twice", &[6], Gzip, f32::sample)?
        .save()
}
