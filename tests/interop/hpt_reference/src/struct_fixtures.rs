//! Fixtures with the struct header, which `derive(Save)` writes.

use std::{marker::PhantomData, path::Path};

use hpt::common::Shape;
use hpt::re_exports::serde::Serialize;
use hpt::types::{bf16, f16, Complex32, Complex64};
use hpt::{Save, Tensor};

use crate::expected::Expected;
use crate::map_fixtures::numbered_rows;
use crate::Result;

#[derive(Save)]
struct Layer {
    weight: Tensor<f32>,
    bias: Option<Tensor<f32>>,
    trainable: bool,
}

/// A user's struct that shares field names with a tensor entry without being one.
#[derive(Save)]
struct Config {
    shape: Vec<i64>,
    dtype: String,
    size: usize,
    indices: Tensor<u16>,
}

#[derive(Save)]
struct Model {
    title: String,
    #[compress(algo = "gzip", level = "6")]
    layers: Vec<Layer>,
    #[compress(algo = "zlib", level = "9")]
    pair: [Tensor<i16>; 2],
    #[compress(algo = "deflate", level = "1")]
    ragged: Vec<Vec<Tensor<u8>>>,
    config: Config,
    unused: Vec<Layer>,
    seed: u64,
    rate: f64,
    loss: f32,
    scale: f16,
    kernel: [i32; 2],
    input: Shape,
    marker: PhantomData<u8>,
    empty: Tensor<f32>,
    last: Tensor<i64>,
}

#[derive(Save)]
struct Chunked {
    #[compress(algo = "gzip", level = "9")]
    cube: Tensor<i32>,
    after: Tensor<u8>,
}

#[derive(Save)]
struct Settings {
    title: String,
    epochs: u32,
    kernel: Vec<i64>,
}

fn save<S: Save>(dir: &Path, file: &str, make: impl FnOnce(&mut Expected) -> Result<S>) -> Result
where
    S::Meta: Serialize,
{
    let mut expected = Expected::new(dir, file);
    make(&mut expected)?.save(&expected.path)?;
    expected.write()
}

fn layer(expected: &mut Expected, path: &str, outputs: i64, has_bias: bool) -> Result<Layer> {
    Ok(Layer {
        weight: expected.sample(&format!("{path}/weight"), &[outputs, 3])?,
        bias: has_bias.then(|| expected.sample(&format!("{path}/bias"), &[outputs])).transpose()?,
        trainable: has_bias,
    })
}

fn model(expected: &mut Expected) -> Result<Model> {
    Ok(Model {
        title: "a \"small\" (nested) modèle\n".to_owned(),
        layers: vec![layer(expected, "layers/0", 4, true)?, layer(expected, "layers/1", 2, false)?],
        pair: [expected.sample("pair/0", &[3])?, expected.sample("pair/1", &[2, 2])?],
        ragged: vec![vec![], vec![expected.sample("ragged/1/0", &[5])?]],
        config: Config {
            shape: vec![2, 3],
            dtype: "f32".to_owned(),
            size: 6,
            indices: expected.sample("config/indices", &[6])?,
        },
        unused: vec![],
        seed: u64::MAX,
        rate: 0.001,
        loss: f32::NAN,
        scale: f16::ONE,
        kernel: [3, 3],
        input: Shape::new([2, 3]),
        marker: PhantomData,
        empty: expected.sample("empty", &[0, 3])?,
        last: expected.sample("last", &[2, 3])?,
    })
}

macro_rules! every_dtype {
    ($($field:ident: $t:ty),*) => {
        #[derive(Save)]
        struct EveryDtype { $($field: Tensor<$t>),* }

        fn every_dtype(expected: &mut Expected) -> Result<EveryDtype> {
            Ok(EveryDtype { $($field: expected.sample(stringify!($field), &[3, 4])?),* })
        }
    };
}

// `Save` refuses bool tensors.
every_dtype! {
    i8: i8, u8: u8, i16: i16, u16: u16, i32: i32, u32: u32, i64: i64, u64: u64, isize: isize, usize: usize,
    f16: f16, bf16: bf16, f32: f32, f64: f64, c32: Complex32, c64: Complex64
}

pub fn write(dir: &Path) -> Result {
    save(dir, "struct_nested.hpt", model)?;
    save(dir, "struct_dtypes.hpt", every_dtype)?;
    save(dir, "struct_multichunk.hpt", |expected| {
        Ok(Chunked {
            cube: expected.tensor("cube", &[3, 200, 500], numbered_rows(500))?,
            after: expected.sample("after", &[7])?,
        })
    })?;
    save(dir, "struct_root_entry.hpt", |expected| expected.sample::<f32>("data", &[3, 4]))?;
    save(dir, "struct_root_array.hpt", |expected| {
        Ok(vec![expected.sample::<i32>("0", &[2, 3])?, expected.sample("1", &[4])?])
    })?;
    save(dir, "struct_no_tensor.hpt", |_| {
        Ok(Settings { title: "no tensors".to_owned(), epochs: 3, kernel: vec![3, 3] })
    })
}
