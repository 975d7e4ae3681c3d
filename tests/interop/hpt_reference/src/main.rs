//! Writes and loads Hpt files with the real `hpt` crate, as an oracle for Tensorglass.

mod element;
mod expected;
mod map_fixtures;
mod raw;
mod struct_fixtures;

use std::{path::Path, process::ExitCode};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

const USAGE: &str = "usage:
  hpt_reference write DIR
      Writes the fixtures, each with its FILE.expected.json.
  hpt_reference load FILE NAME DTYPE OUT
      Loads a tensor. OUT gets the shape as one line of JSON, then the raw bytes.
  hpt_reference pack OUT [NAME DTYPE SHAPE CODEC RAW]...
      Saves files of raw row-major values. SHAPE is like 2,3; CODEC is like Gzip.
DTYPE is Hpt's own name, such as f32 or c64.";

fn run(args: &[&str]) -> Result {
    match args {
        ["write", dir] => {
            std::fs::create_dir_all(dir)?;
            map_fixtures::write(Path::new(dir))?;
            struct_fixtures::write(Path::new(dir))
        }
        ["load", file, name, dtype, out] => raw::load(file, name, dtype, out),
        ["pack", out, tensors @ ..] if !tensors.is_empty() => raw::pack(out, tensors),
        _ => Err(USAGE.into()),
    }
}

fn main() -> ExitCode {
    let args: Vec<String> = std::env::args().skip(1).collect();
    match run(&args.iter().map(String::as_str).collect::<Vec<_>>()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::from(2)
        }
    }
}
