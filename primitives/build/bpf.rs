//! Compiles the BPF programs.

use std::path::Path;
use std::process::Command;

use crate::Result;

/// Each source, and the object that is made of it.
const PROGRAMS: [(&str, &str); 2] = [
    ("src/intercept/diversion/divert.bpf.c", "divert.o"),
    ("src/faults/io/files.bpf.c", "files.o"),
];

pub fn build(out: &Path) -> Result {
    println!("cargo::rerun-if-env-changed=FAULTD_CLANG");
    println!("cargo::rerun-if-changed=src/faults/io/kernel.h");
    for (source, object) in PROGRAMS {
        println!("cargo::rerun-if-changed={source}");
        compile(source, &out.join(object))?;
    }
    Ok(())
}

fn compile(source: &str, object: &Path) -> Result {
    // The project's own builds name their compiler, so that none can lack a fault unnoticed.
    let required = std::env::var_os("FAULTD_CLANG");
    let mut clang = Command::new(required.as_deref().unwrap_or("clang".as_ref()));
    clang.args([
        "-target", "bpfel", "-O2", "-g", "-Wall", "-Wextra", "-c", source, "-o",
    ]);
    // Debian keeps the kernel's `asm` headers there, which clang looks in for no BPF target.
    let asm_headers = format!("-I/usr/include/{}-linux-gnu", std::env::consts::ARCH);
    clang.arg(object).arg(asm_headers);

    if clang.status().is_ok_and(|status| status.success()) {
        return Ok(());
    }
    let problem = "the BPF programs need clang and libbpf's headers (Debian: clang libbpf-dev)";
    if required.is_some() {
        return Err(problem.into());
    }
    println!("cargo::warning={problem}; this build has no http or io fault, and no dns over TCP");
    std::fs::write(object, [])?;
    Ok(())
}
