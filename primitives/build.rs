//! Compiles the BPF programs. Without clang the build goes on, and `faultctl check` names the
//! faults that it lacks.

use std::path::PathBuf;
use std::process::Command;

const SOURCE: &str = "src/intercept/diversion/divert.bpf.c";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed={SOURCE}");
    println!("cargo::rerun-if-env-changed=FAULTD_CLANG");
    let object = PathBuf::from(std::env::var("OUT_DIR")?).join("divert.o");

    // The project's own builds name their compiler, so that none can lack a fault unnoticed.
    let required = std::env::var_os("FAULTD_CLANG");
    let mut clang = Command::new(required.as_deref().unwrap_or("clang".as_ref()));
    clang.args([
        "-target", "bpfel", "-O2", "-g", "-Wall", "-Wextra", "-c", SOURCE, "-o",
    ]);
    // Debian keeps the kernel's `asm` headers there, which clang looks in for no BPF target.
    let asm_headers = format!("-I/usr/include/{}-linux-gnu", std::env::consts::ARCH);
    clang.arg(&object).arg(asm_headers);

    if clang.status().is_ok_and(|status| status.success()) {
        return Ok(());
    }
    let problem = "the BPF programs need clang and libbpf's headers (Debian: clang libbpf-dev)";
    if required.is_some() {
        return Err(problem.into());
    }
    println!("cargo::warning={problem}; this build has no http fault, and no dns over TCP");
    std::fs::write(object, [])?;
    Ok(())
}
