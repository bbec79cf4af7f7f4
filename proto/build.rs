use std::path::PathBuf;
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
    let mut protoc = Command::new(std::env::var_os("PROTOC").unwrap_or("protoc".into()));
    if !protoc.args(["--include_imports", API, "-o"]).arg(out.join("bare.bin")).status()?.success()
    {
        return Err("protoc failed".into());
    }
    println!("cargo::rerun-if-changed=faultd");
    Ok(())
}
