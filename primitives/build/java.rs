//! Makes the two jars that are loaded into a JVM.

use std::path::{Path, PathBuf};
use std::process::Command;

use walkdir::WalkDir;

use crate::Result;

const SOURCES: &str = "java";
const ASM: &str = "/usr/share/java/asm.jar";
const ASM_LICENCE: &str = "/usr/share/doc/libasm-java/copyright";
const BOOT_CLASS: &str = "faultd/Boot1.class";
const MANIFEST: &str = "Agent-Class: faultd.Boot1\nCan-Retransform-Classes: true\n";

pub fn build(out: &Path) -> Result {
    println!("cargo::rerun-if-env-changed=FAULTD_NEEDS_JAVA");
    println!("cargo::rerun-if-changed={SOURCES}");
    let Err(cause) = make_jars(out) else {
        return Ok(());
    };
    let problem = format!(
        "the jars need a JDK of 9 or later and ASM (Debian: default-jdk-headless libasm-java): {cause}"
    );
    // The project's own builds set this, so that none can lack a fault unnoticed.
    if std::env::var_os("FAULTD_NEEDS_JAVA").is_some() {
        return Err(problem.into());
    }
    println!("cargo::warning={problem}; this build has no faults inside the JVM");
    std::fs::write(out.join("boot.jar"), [])?;
    std::fs::write(out.join("engine.jar"), [])?;
    Ok(())
}

fn make_jars(out: &Path) -> Result {
    let classes = out.join("classes");
    if classes.exists() {
        std::fs::remove_dir_all(&classes)?;
    }
    std::fs::create_dir(&classes)?;
    run(Command::new("javac")
        .args(["--release", "8", "-Xlint:-options", "-encoding", "UTF-8"])
        .args(["-cp", ASM, "-d"])
        .arg(&classes)
        .args(sources()?))?;

    let jar = |arguments: &[&str]| run(Command::new("jar").args(arguments).current_dir(&classes));
    std::fs::write(out.join("manifest"), MANIFEST)?;
    jar(&["cfm", "../boot.jar", "../manifest", BOOT_CLASS])?;
    std::fs::remove_file(classes.join(BOOT_CLASS))?;
    jar(&["xf", ASM, "org"])?;
    std::fs::copy(ASM_LICENCE, classes.join("LICENSE-ASM"))?;
    jar(&["cfM", "../engine.jar", "."])
}

fn sources() -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in WalkDir::new(SOURCES).sort_by_file_name() {
        let path = entry?.into_path();
        if path.extension().is_some_and(|ending| ending == "java") {
            found.push(path);
        }
    }
    Ok(found)
}

fn run(command: &mut Command) -> Result {
    let program = command.get_program().display().to_string();
    match command.status() {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(format!("{program} failed ({status})").into()),
        Err(cause) => Err(format!("cannot run {program} ({cause})").into()),
    }
}
