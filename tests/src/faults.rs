//! One request for each kind of fault. Whatever is listed here gets a crash test, and is in
//! the upgrade test and the journal fixture.

use crate::command::write;
use crate::nginx::Service;
use crate::pod::{Pod, Spec};

/// The process that the process faults choose, and the port on which it takes orders.
pub const VICTIM: (&str, u16) = ("victim", 9);

/// Calls a macro with each fault and its flags.
#[macro_export]
macro_rules! for_every_fault {
    ($each:ident) => {
        $each! {
            network: "--delay 50ms --loss 1% --direction both --except-port 53",
            reset: "--peer-port 5432",
            dns: "--name *.example.com --error nxdomain",
            http: "--port 7 --direction both --path /broken --status 503",
            io: "--path /scratch --name *.log --operation write,fsync --error ENOSPC",
            syscall: "--process victim --call getsid --error EIO",
            clock: "--offset=-1h",
            native: "--function workload::obey --delay 1ms",
            jvm_method: "--class lab.Probe --method answer --delay 1ms",
            jvm_call: "--library log --delay 1ms --allow-unloaded",
            jvm_pressure: "--threads 3",
            jvm_attach: "",
            file: "--path /scratch/run.sh --move-to /new --make-parents",
            script: "--path /scratch/run.sh --function work --exit 1",
            hosts: "--name db.example.com --answer 192.0.2.1",
            systemd_stop: "--node --unit lab-stopped",
            nginx_response: "--path / --status 503",
            nginx_config: "--block http.server --set return=429",
            nginx_crash: "--node --listening-port 8071",
            nginx_restart: "--node --listening-port 8072",
            noop: "",
            cpu: "--cores 0.1",
            memory: "--size 16Mi",
            disk_fill: "--path /scratch --size 8Mi",
            port_hold: "--port 8080",
            disk_burn: "--path /scratch --write --block 4Ki",
            throttle: "--cores 0.2 --path /scratch --write-rate 1Mi",
            pause: "",
            pid_exhaust: "",
            process_stop: "--name victim",
            process_kill: "--name victim --signal USR1",
            container_kill: "",
            pod_kill: "",
        }
    };
}

macro_rules! flag_table {
    ($($fault:ident: $flags:literal,)*) => {
        &[$((stringify!($fault), $flags)),*]
    };
}

const FLAGS: &[(&str, &str)] = for_every_fault!(flag_table);

/// The name of each fault.
pub fn every_fault() -> Vec<String> {
    FLAGS
        .iter()
        .map(|(name, _)| name.replace('_', "-"))
        .collect()
}

/// Those whose flags name no other target.
pub fn every_fault_on_pods() -> Vec<String> {
    let on_pods = FLAGS
        .iter()
        .filter(|(_, flags)| !flags.starts_with("--node"));
    on_pods.map(|(name, _)| name.replace('_', "-")).collect()
}

pub fn is_one_shot(fault: &str) -> bool {
    faultd_proto::catalogue::named(fault)
        .expect("a fault")
        .one_shot
}

/// A pod that has all that the fault's flags name.
pub fn pod_for(fault: &str, name: &str) -> Pod {
    match fault {
        // An attach takes another way where /tmp is read-only.
        "jvm-method" | "jvm-attach" => Pod::with_locked_down_java(name),
        "jvm-call" | "jvm-pressure" => Pod::with(name, Spec::java()),
        "nginx-response" | "nginx-config" => Pod::with_nginx(name),
        _ => {
            let pod = Pod::start(name);
            pod.spawn(VICTIM.0, VICTIM.1);
            write(pod.app.path("/scratch/run.sh"), "work() { :; }\n");
            pod
        }
    }
}

/// The service that the flags of a fault on the node name.
pub fn service_for(fault: &str) -> Option<Service> {
    match fault {
        "systemd-stop" => Some(Service::idle("lab-stopped", "")),
        "nginx-crash" => Some(Service::nginx(8071, "")),
        "nginx-restart" => Some(Service::nginx(8072, "")),
        _ => None,
    }
}

/// The arguments of `faultctl`.
pub fn injection(fault: &str, pod: &Pod, uid: &str) -> String {
    let (_, flags) = FLAGS
        .iter()
        .find(|(name, _)| name.replace('_', "-") == fault)
        .unwrap_or_else(|| panic!("list {fault} in for_every_fault"));
    let target = if flags.starts_with("--node") {
        String::new()
    } else {
        format!("--pod {}", pod.name)
    };
    format!(
        "inject {fault} {target} --uid {uid} {flags} {}",
        if is_one_shot(fault) { "" } else { "--for 10m" }
    )
}
