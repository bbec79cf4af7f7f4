mod slices;

use std::path::{Path, PathBuf};
use std::process::Command;

const API: &str = "faultd/v1/agent.proto";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let out = PathBuf::from(std::env::var("OUT_DIR")?);
    let mut config = tonic_prost_build::Config::new();
    config.enable_type_names();
    tonic_prost_build::configure()
        .file_descriptor_set_path(out.join("descriptors.bin"))
        .codec_path("crate::codec::StrictCodec")
        .btree_map(".")
        .compile_with_config(config, &[API], &["."])?;

    // Once more without the comments, which every start would otherwise decode.
    describe(API, &out.join("bare.bin"))?;
    slices::write_all(&out)?;
    if std::env::var_os("CARGO_FEATURE_SAMPLE").is_some() {
        describe("sample/sample.proto", &out.join("sample.bin"))?;
    }
    println!("cargo::rerun-if-changed=faultd");
    println!("cargo::rerun-if-changed=sample");
    Ok(())
}

fn describe(file: &str, output: &Path) -> Result<(), Box<dyn std::error::Error>> {
    let mut protoc = Command::new(std::env::var_os("PROTOC").unwrap_or("protoc".into()));
    protoc.args(["--include_imports", file, "-o"]).arg(output);
    if !protoc.status()?.success() {
        return Err("protoc failed".into());
    }
    Ok(())
}
