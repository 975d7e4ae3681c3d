//! The element types of Hpt, with their Tensorglass names and test values.

use hpt::common::{cpu::TensorLike, CommonBounds};
use hpt::ops::TensorCreator;
use hpt::types::{bf16, f16, Complex32, Complex64};
use hpt::Tensor;

use crate::Result;

pub trait Element: CommonBounds + bytemuck::NoUninit {
    const DTYPE: &'static str;
    /// The value at a flat index. The first few are the extremes of the type.
    fn sample(index: usize) -> Self;
}

macro_rules! element {
    ($dtype:literal, $t:ty, $sample:expr) => {
        impl Element for $t {
            const DTYPE: &'static str = $dtype;
            fn sample(index: usize) -> Self {
                $sample(index)
            }
        }
    };
}

macro_rules! integers {
    ($($dtype:literal $t:ty),*) => {$(
        element!($dtype, $t, |i| match i {
            0 => <$t>::MIN,
            1 => <$t>::MAX,
            _ => (i as i64 * 7 - 40) as $t,
        });
    )*};
}

fn real(index: usize) -> f64 {
    match index {
        0 => f64::NAN,
        1 => f64::INFINITY,
        2 => f64::NEG_INFINITY,
        3 => -0.0,
        _ => index as f64 * 0.3 - 3.0,
    }
}

integers!("int8" i8, "int16" i16, "int32" i32, "int64" i64, "int64" isize);
integers!("uint8" u8, "uint16" u16, "uint32" u32, "uint64" u64, "uint64" usize);
element!("bool", bool, |i| i % 3 == 0);
element!("float16", f16, |i| f16::from_f64(real(i)));
element!("bfloat16", bf16, |i| bf16::from_f64(real(i)));
element!("float32", f32, |i| real(i) as f32);
element!("float64", f64, real);
element!("complex64", Complex32, |i| Complex32::new(real(i) as f32, i as f32));
element!("complex128", Complex64, |i| Complex64::new(real(i), i as f64));

pub fn tensor_from<T: Element>(shape: &[i64], values: &[T]) -> Result<Tensor<T>> {
    if shape.iter().product::<i64>() != values.len() as i64 {
        return Err(format!("{} values do not fill the shape {shape:?}", values.len()).into());
    }
    let mut tensor = Tensor::<T>::empty(shape.to_vec())?;
    if !values.is_empty() {
        tensor.as_raw_mut().copy_from_slice(values);
    }
    Ok(tensor)
}
