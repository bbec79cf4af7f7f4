//! Debian's nginx with a master and workers: as a pod's main process, and as a systemd service.

use std::net::{IpAddr, Ipv4Addr, SocketAddr, TcpStream};
use std::path::{Path, PathBuf};

use crate::clients;
use crate::command::{Finally, read, run, shell, write};
use crate::eventually;
use crate::pod::{Pod, Spec};
use crate::traffic::IPV4;

pub const PORT: u16 = 8080;

/// Where a pod has its ConfigMap, read-only.
pub const CONFIG_MAP: &str = "/config";

pub const COMMAND: [&str; 5] = [
    "/usr/sbin/nginx",
    "-e",
    "stderr",
    "-c",
    "/config/nginx.conf",
];

/// It writes only in `folder`, and logs to its standard error.
pub fn main_file(folder: &str) -> String {
    let kinds = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"];
    let temporary = kinds.map(|kind| format!("{kind}_temp_path {folder}/temporary;"));
    format!(
        "daemon off;\nworker_processes 2;\npid {folder}/nginx.pid;\nerror_log stderr;\nevents {{}}\n\
         http {{\n{}\naccess_log {folder}/access.log;\ninclude site*.conf;\n}}\n",
        temporary.join("\n")
    )
}

/// It answers every request with `answer`.
pub fn site(port: u16, answer: &str) -> String {
    format!(
        "server {{\n  listen {port};\n  server_name shop;\n  error_page 503 /;\n  \
         location / {{ return 200 {answer}; }}\n}}\n"
    )
}

/// Writes a ConfigMap as the kubelet does: in a new folder, to which a symlink is then turned.
pub fn publish(folder: &Path, site: &str) {
    let version = format!("..{:08x}", fastrand::u32(..));
    std::fs::create_dir_all(folder.join(&version)).expect("a folder");
    write(
        folder.join(&version).join("nginx.conf"),
        main_file("/scratch"),
    );
    write(folder.join(&version).join("site.conf"), site);
    shell(&format!(
        "cd {}; old=$(readlink ..data || true); ln -s {version} ..new; mv -T ..new ..data; \
         [[ $old ]] && rm -r $old || ln -s ..data/nginx.conf ..data/site.conf .",
        folder.display()
    ));
}

/// 0 if nothing answers.
pub fn status(address: SocketAddr, path: &str) -> u16 {
    let answer = TcpStream::connect(address).and_then(|stream| clients::get(&stream, path));
    answer.unwrap_or_default()
}

pub fn on_node(port: u16) -> SocketAddr {
    SocketAddr::new(IpAddr::V4(Ipv4Addr::LOCALHOST), port)
}

/// The children of a master, in order.
pub fn workers(master: u32) -> Vec<u32> {
    let listed = read(format!("/proc/{master}/task/{master}/children"));
    let pids = listed
        .split_whitespace()
        .map(|pid| pid.parse().expect("a PID"));
    pids.collect()
}

impl Pod {
    /// nginx is PID 1, is not root, and has a read-only root and ConfigMap.
    pub fn with_nginx(name: &str) -> Self {
        let spec = Spec {
            nginx: true,
            locked_down: true,
            programs: true,
            unlimited: true,
            ..Spec::default()
        };
        Self::with(name, spec)
    }

    /// Starts one as a child of the workload, with a ConfigMap at /memory.
    pub fn launch_nginx(&self) {
        publish(&self.on_node("/memory"), &site(PORT, "own"));
        assert_eq!(
            self.order("run /usr/sbin/nginx -e stderr -c /memory/nginx.conf"),
            "ok"
        );
        self.await_port(PORT);
    }

    pub fn nginx(&self) -> SocketAddr {
        SocketAddr::new(self.addresses[IPV4], PORT)
    }
}

/// A unit of the node's systemd, which is gone again once this is dropped.
pub struct Service {
    pub name: String,
    _removal: Finally,
}

impl Service {
    pub fn start(name: &str, unit_file: &str) -> Self {
        let file = format!("/run/systemd/system/{name}.service");
        write(
            &file,
            format!("[Unit]\nDefaultDependencies=no\n{unit_file}\n"),
        );
        let removal = Finally(format!("systemctl stop {name}; rm {file}"));
        run(&format!("systemctl start {name}"));
        Self {
            name: name.to_owned(),
            _removal: removal,
        }
    }

    /// `settings` go into its `[Unit]` section.
    pub fn idle(name: &str, settings: &str) -> Self {
        Self::start(
            name,
            &format!("{settings}\n[Service]\nExecStart=/usr/bin/sleep 3600"),
        )
    }

    /// `settings` go into its `[Service]` section.
    pub fn nginx(port: u16, settings: &str) -> Self {
        let folder = PathBuf::from(format!("/var/lib/lab/nginx-{port}"));
        std::fs::create_dir_all(&folder).expect("a folder");
        write(
            folder.join("nginx.conf"),
            main_file(&folder.to_string_lossy()),
        );
        write(folder.join("site.conf"), site(port, "own"));
        let command = format!(
            "/usr/sbin/nginx -e stderr -p {} -c nginx.conf",
            folder.display()
        );
        let unit_file = format!("[Service]\nExecStart={command}\n{settings}");
        let service = Self::start(&format!("lab-nginx-{port}"), &unit_file);
        eventually(30, "nginx answers", || status(on_node(port), "/") == 200);
        service
    }

    /// Debian's own unit and configuration, on port 80.
    pub fn debians_nginx() -> Self {
        let removal = Finally("systemctl stop nginx; systemctl reset-failed".into());
        run("systemctl start nginx");
        eventually(30, "nginx answers", || status(on_node(80), "/") == 200);
        Self {
            name: "nginx".into(),
            _removal: removal,
        }
    }

    pub fn show(&self, property: &str) -> String {
        let shown = run(&format!(
            "systemctl show --value -p {property} {}",
            self.name
        ));
        shown.trim().to_owned()
    }

    pub fn is_active(&self) -> bool {
        self.show("ActiveState") == "active"
    }

    pub fn pid(&self) -> u32 {
        self.show("MainPID").parse().expect("a PID")
    }
}
