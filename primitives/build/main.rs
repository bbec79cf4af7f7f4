//! Compiles what is embedded and is not Rust. Without a compiler for a part the build goes on, and
//! `faultctl check` names the faults that it lacks.

mod bpf;
mod java;

use std::path::PathBuf;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> Result {
    let out = PathBuf::from(std::env::var("OUT_DIR")?);
    bpf::build(&out)?;
    java::build(&out)
}
