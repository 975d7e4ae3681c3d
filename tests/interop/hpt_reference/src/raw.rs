//! Moves raw values between Hpt files and plain files, so that Python can be on the other side.

use hpt::common::{cpu::TensorLike, TensorInfo};
use hpt::save_load::{CompressionAlgo, TensorLoader, TensorSaver};
use hpt::types::{bf16, f16, Complex32, Complex64};
use hpt::Tensor;

use crate::element::{tensor_from, Element};
use crate::Result;

/// Calls a generic function for the type that Hpt calls `$dtype`. The crate cannot load bool.
macro_rules! for_dtype {
    ($dtype:expr, $function:ident $args:tt) => {
        match $dtype {
            "i8" => $function::<i8> $args,
            "u8" => $function::<u8> $args,
            "i16" => $function::<i16> $args,
            "u16" => $function::<u16> $args,
            "i32" => $function::<i32> $args,
            "u32" => $function::<u32> $args,
            "i64" => $function::<i64> $args,
            "u64" => $function::<u64> $args,
            "isize" => $function::<isize> $args,
            "usize" => $function::<usize> $args,
            "f16" => $function::<f16> $args,
            "bf16" => $function::<bf16> $args,
            "f32" => $function::<f32> $args,
            "f64" => $function::<f64> $args,
            "c32" => $function::<Complex32> $args,
            "c64" => $function::<Complex64> $args,
            other => Err(format!("unsupported dtype {other}").into()),
        }
    };
}

fn dump<T: Element + bytemuck::Pod>(file: &str, name: &str) -> Result<Vec<u8>> {
    let tensors = TensorLoader::new(file).push(name, &[]).load::<Tensor<T>>()?;
    let tensor = tensors.get(name).ok_or("the loader did not return the tensor")?;
    let mut bytes = format!("{:?}\n", tensor.shape().to_vec()).into_bytes();
    bytes.extend_from_slice(bytemuck::cast_slice(tensor.as_raw()));
    Ok(bytes)
}

pub fn load(file: &str, name: &str, dtype: &str, out: &str) -> Result {
    Ok(std::fs::write(out, for_dtype!(dtype, dump(file, name))?)?)
}

fn push<T: Element + bytemuck::CheckedBitPattern>(
    saver: TensorSaver,
    name: &str,
    shape: &[i64],
    codec: CompressionAlgo,
    bytes: &[u8],
) -> Result<TensorSaver> {
    let values = bytes
        .chunks(size_of::<T>())
        .map(|item| {
            bytemuck::checked::try_pod_read_unaligned(item).map_err(|error| format!("{name}: {error}"))
        })
        .collect::<std::result::Result<Vec<T>, _>>()?;
    Ok(saver.push(name, tensor_from(shape, &values)?, codec, 9))
}

pub fn pack(out: &str, tensors: &[&str]) -> Result {
    let mut saver = TensorSaver::new(out);
    for tensor in tensors.chunks(5) {
        let &[name, dtype, shape, codec, raw] = tensor else {
            return Err("each tensor needs NAME DTYPE SHAPE CODEC RAW".into());
        };
        let shape: Vec<i64> = serde_json::from_str(&format!("[{shape}]"))?;
        let codec = serde_json::from_value(codec.into())?;
        let bytes = std::fs::read(raw)?;
        saver = match dtype {
            "bool" => push::<bool>(saver, name, &shape, codec, &bytes),
            _ => for_dtype!(dtype, push(saver, name, &shape, codec, &bytes)),
        }?;
    }
    Ok(saver.save()?)
}
