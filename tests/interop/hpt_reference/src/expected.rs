//! Notes the values on their way into a fixture, so that no expectation comes from a reader.

use std::path::{Path, PathBuf};

use hpt::Tensor;
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::element::{tensor_from, Element};
use crate::Result;

const _: () = assert!(
    cfg!(all(target_endian = "little", target_pointer_width = "64")),
    "the crate writes host bytes, and the digests are of little-endian, 64-bit values"
);

pub struct Expected {
    pub path: PathBuf,
    arrays: Vec<(String, String)>,
    replaced: Vec<String>,
}

pub fn generate<T>(shape: &[i64], value: impl Fn(usize) -> T) -> Vec<T> {
    (0..shape.iter().product::<i64>() as usize).map(value).collect()
}

impl Expected {
    pub fn new(dir: &Path, file: &str) -> Self {
        Self { path: dir.join(file), arrays: Vec::new(), replaced: Vec::new() }
    }

    /// A repeated name takes the position of the earlier array, which follows the others.
    pub fn note<T: Element>(&mut self, name: &str, shape: &[i64], values: &[T]) {
        let line = format!(
            r#"    {{"name": {}, "dtype": "{}", "shape": {shape:?}, "sha256": "{:x}"}}"#,
            json!(name),
            T::DTYPE,
            Sha256::digest(bytemuck::cast_slice::<T, u8>(values)),
        );
        match self.arrays.iter_mut().find(|(known, _)| known == name) {
            Some(array) => {
                let earlier = std::mem::replace(&mut array.1, line);
                let renamed = json!(format!("{name} (replaced)")).to_string();
                self.replaced.push(earlier.replacen(&json!(name).to_string(), &renamed, 1));
            }
            None => self.arrays.push((name.to_owned(), line)),
        }
    }

    /// Makes a tensor from a function of the flat index, and expects it under `name`.
    pub fn tensor<T: Element>(
        &mut self,
        name: &str,
        shape: &[i64],
        value: impl Fn(usize) -> T,
    ) -> Result<Tensor<T>> {
        let values = generate(shape, value);
        self.note(name, shape, &values);
        tensor_from(shape, &values)
    }

    pub fn sample<T: Element>(&mut self, name: &str, shape: &[i64]) -> Result<Tensor<T>> {
        self.tensor(name, shape, T::sample)
    }

    pub fn write(self) -> Result {
        let lines: Vec<String> = self.arrays.into_iter().map(|(_, line)| line).chain(self.replaced).collect();
        // Without a tensor, Hpt writes bare JSON.
        let text = if lines.is_empty() {
            "{\n  \"error\": \"not a tensor file\"\n}\n".to_owned()
        } else {
            format!("{{\n  \"format\": \"hpt\",\n  \"arrays\": [\n{}\n  ]\n}}\n", lines.join(",\n"))
        };
        Ok(std::fs::write(format!("{}.expected.json", self.path.display()), text)?)
    }
}
