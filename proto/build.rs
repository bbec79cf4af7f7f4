use std::path::PathBuf;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let descriptors = PathBuf::from(std::env::var("OUT_DIR")?).join("descriptors.bin");
    let mut config = tonic_prost_build::Config::new();
    config.enable_type_names();
    tonic_prost_build::configure()
        .file_descriptor_set_path(descriptors)
        .codec_path("crate::codec::StrictCodec")
        .btree_map(".")
        .compile_with_config(config, &["faultd/v1/agent.proto"], &["."])?;
    println!("cargo::rerun-if-changed=faultd");
    Ok(())
}
