//! Why a kernel module did not load, and what cures that on this distribution.

use std::fmt::Display;
use std::path::Path;

use super::host;
use crate::Error;
use crate::error::error;

const MODPROBE_FOLDERS: [&str; 4] = [
    "/etc/modprobe.d",
    "/run/modprobe.d",
    "/usr/lib/modprobe.d",
    "/lib/modprobe.d",
];

/// What the node says of one module.
#[derive(Default)]
struct Facts {
    /// As [`host::distribution`] gives it.
    distribution: Vec<String>,
    release: String,
    /// `modules.dep` of the running kernel.
    index: Option<String>,
    /// Each file of modprobe's configuration, and its text.
    configuration: Vec<(String, String)>,
    is_loading_disabled: bool,
}

/// For a request that needed `module`, and that the kernel refused.
pub fn explain(module: &str, refusal: impl Display) -> Error {
    let remedy = Facts::read().remedy(module);
    error!(
        Unsupported,
        "this kernel cannot load {module}: {refusal}; {remedy}"
    )
}

/// Of modules that a refused request needed, the one to blame.
pub fn first_missing<'a>(modules: &[&'a str]) -> &'a str {
    let is_missing = |module: &&&str| !host::reach(&Path::new("/sys/module").join(module)).exists();
    let blamed = modules.iter().find(is_missing).or(modules.first());
    blamed.copied().unwrap_or_default()
}

impl Facts {
    fn read() -> Self {
        let release = host::kernel_release();
        let mut configuration = Vec::new();
        for folder in MODPROBE_FOLDERS {
            for file in host::list(Path::new(folder)).unwrap_or_default() {
                let name = file.display().to_string();
                if name.ends_with(".conf") {
                    configuration.push((name, host::read(&file).unwrap_or_default()));
                }
            }
        }
        let disabled = host::read(Path::new("/proc/sys/kernel/modules_disabled"));
        Self {
            distribution: host::distribution(),
            index: host::read(&Path::new("/lib/modules").join(&release).join("modules.dep")).ok(),
            release,
            configuration,
            is_loading_disabled: disabled.is_ok_and(|value| value == "1"),
        }
    }

    /// The file that has this directive for the module.
    fn file_with(&self, directive: &str, module: &str) -> Option<&str> {
        let has_it = |line: &str| {
            let mut words = line.split_whitespace();
            // modprobe takes a dash for an underscore.
            words.next() == Some(directive)
                && words
                    .next()
                    .is_some_and(|name| name.replace('-', "_") == module)
        };
        let mut files = self.configuration.iter();
        let (file, _) = files.find(|(_, text)| text.lines().any(has_it))?;
        Some(file)
    }

    fn remedy(&self, module: &str) -> String {
        let index = self.index.as_deref().unwrap_or_default();
        if !index.contains(&format!("/{module}.ko")) {
            return self.how_to_install();
        }
        let load = format!("list {module} in /etc/modules-load.d/faultd.conf");
        if let Some(file) = self.file_with("install", module) {
            format!("{file} forbids it, so remove its install line from there")
        } else if self.is_loading_disabled {
            format!("kernel.modules_disabled is set, so {load} and reboot")
        } else if let Some(file) = self.file_with("blacklist", module) {
            format!("{file} blacklists it, so run `modprobe {module}` on the node, and {load}")
        } else {
            format!("it is installed, so run `modprobe {module}` on the node to see why")
        }
    }

    fn how_to_install(&self) -> String {
        let release = &self.release;
        for name in &self.distribution {
            return match name.as_str() {
                "cos" | "buildroot" | "linuxkit" | "bottlerocket" | "talos" | "flatcar"
                | "rhcos" => "this image's kernel is built without it, and no package adds it; \
                     use another image for the node"
                    .into(),
                _ if self.index.is_none() => format!(
                    "the node has no modules for its running kernel, {release}; \
                     reboot into an installed one, or mount /lib/modules if it is a container"
                ),
                "rhel" | "fedora" | "centos" | "amzn" => {
                    format!("install kernel-modules-extra for {release}, and load it with modprobe")
                }
                "ubuntu" => format!("install linux-modules-extra-{release}"),
                "suse" => "install kernel-default in place of kernel-default-base".into(),
                _ => continue,
            };
        }
        format!("install the modules of kernel {release}, or a kernel that is built with it")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn node(distribution: &str, index: &str, configuration: &str) -> Facts {
        Facts {
            distribution: distribution.split(' ').map(str::to_owned).collect(),
            release: "6.8.0-1".into(),
            index: Some(index.into()),
            configuration: vec![("/etc/modprobe.d/a.conf".into(), configuration.into())],
            is_loading_disabled: false,
        }
    }

    #[test]
    fn each_cause_has_its_own_remedy() {
        let present = "kernel/net/sched/sch_netem.ko.xz:";
        let locked = Facts {
            is_loading_disabled: true,
            ..node("debian", present, "")
        };
        let upgraded = Facts {
            index: None,
            ..node("debian", "", "")
        };
        for (facts, words) in [
            (
                node("rocky rhel", "", ""),
                "kernel-modules-extra for 6.8.0-1",
            ),
            (node("ubuntu debian", "", ""), "linux-modules-extra-6.8.0-1"),
            (node("sles suse", "", ""), "kernel-default in place"),
            (node("cos", "", ""), "no package adds it"),
            (node("buildroot", "", ""), "no package adds it"),
            (node("arch", "", ""), "the modules of kernel 6.8.0-1"),
            (
                node("rhel", present, "blacklist sch-netem"),
                "a.conf blacklists it",
            ),
            (
                node("rhel", present, "# blacklist sch_netem"),
                "it is installed",
            ),
            (
                node("rhel", present, "install  sch_netem /bin/false"),
                "forbids it",
            ),
            (locked, "modules_disabled"),
            (upgraded, "no modules for its running kernel"),
        ] {
            let remedy = facts.remedy("sch_netem");
            assert!(remedy.contains(words), "{words}: {remedy}");
        }
    }
}
