//! The rules that compare the values of two fields, which options cannot say.

use crate::v1::{CpuFault, DnsFault, DnsType, Fault, Protocol, cpu_fault, fault};
use crate::{Invalid, calls, files, invalid, jvm, nginx, time, values};

const MAX_HELD_PORTS: usize = 1000;

pub fn check(fault: &Fault) -> Result<(), Invalid> {
    match &fault.kind {
        Some(fault::Kind::Network(network)) => {
            let length = f64::from(network.burst_length);
            if network.burst_loss_percent > 100.0 * length / (length + 1.0) {
                return Err(invalid!(
                    "bursts of {length} packets cannot lose that much; raise burst-length"
                ));
            }
        }
        Some(fault::Kind::Cpu(cpu)) => check_threads(cpu)?,
        Some(fault::Kind::PortHold(hold)) => {
            if hold
                .protocols()
                .any(|protocol| !matches!(protocol, Protocol::Tcp | Protocol::Udp))
            {
                return Err(invalid!("port-hold takes only the protocols tcp and udp"));
            }
            if values::port_list(&hold.ports)?
                .into_iter()
                .map(Iterator::count)
                .sum::<usize>()
                > MAX_HELD_PORTS
            {
                return Err(invalid!(
                    "port-hold takes {MAX_HELD_PORTS} ports at most; split the request"
                ));
            }
        }
        Some(fault::Kind::Reset(reset)) => {
            let mut protocols = reset
                .matchers
                .iter()
                .flat_map(|matcher| matcher.protocols());
            if protocols.any(|protocol| protocol != Protocol::Tcp) {
                return Err(invalid!("only TCP has resets; leave the protocol out"));
            }
        }
        Some(fault::Kind::Dns(dns)) => check_answers(dns)?,
        Some(fault::Kind::Http(http)) => crate::http::check(http)?,
        Some(fault::Kind::Io(io)) => calls::check_io(io)?,
        Some(fault::Kind::Syscall(syscall)) => calls::check_syscall(syscall)?,
        Some(fault::Kind::Clock(clock)) => {
            if time::signed_seconds(clock.offset.unwrap_or_default()).abs() < 1.0 {
                return Err(invalid!(
                    "the offset is too small; give 1s or more, either way"
                ));
            }
        }
        Some(fault::Kind::JvmMethod(method)) => jvm::check_action(method.action.as_ref())?,
        Some(fault::Kind::JvmCall(call)) => jvm::check_call(call)?,
        Some(fault::Kind::JvmPressure(pressure)) => jvm::check_pressure(pressure)?,
        Some(fault::Kind::File(file)) => files::check_file(file)?,
        Some(fault::Kind::Script(script)) => files::refuse_climbing(&script.path)?,
        Some(fault::Kind::Hosts(hosts)) => files::check_hosts(hosts)?,
        Some(fault::Kind::NginxResponse(response)) => nginx::check_response(response)?,
        Some(fault::Kind::NginxConfig(config)) => nginx::check_config(config)?,
        // Each is named, so that a new fault does not compile until it has been considered.
        Some(
            fault::Kind::Memory(_)
            | fault::Kind::DiskFill(_)
            | fault::Kind::DiskBurn(_)
            | fault::Kind::Throttle(_)
            | fault::Kind::Pause(_)
            | fault::Kind::PidExhaust(_)
            | fault::Kind::ProcessKill(_)
            | fault::Kind::ProcessStop(_)
            | fault::Kind::Native(_)
            | fault::Kind::JvmAttach(_)
            | fault::Kind::SystemdStop(_)
            | fault::Kind::NginxCrash(_)
            | fault::Kind::NginxRestart(_)
            | fault::Kind::Noop(_)
            | fault::Kind::ContainerKill(_)
            | fault::Kind::PodKill(_),
        )
        | None => {}
    }
    Ok(())
}

/// Refuses a fault that cannot follow its target into a new container.
pub fn check_follow(fault: &Fault) -> Result<(), Invalid> {
    let (allows_oom, needs_its_class) = match &fault.kind {
        Some(fault::Kind::Memory(memory)) => (memory.allow_oom, false),
        Some(fault::Kind::JvmPressure(pressure)) => (pressure.allow_oom, false),
        Some(fault::Kind::JvmMethod(method)) => (false, !method.allow_unloaded),
        Some(fault::Kind::JvmCall(call)) => (false, !call.allow_unloaded),
        _ => (false, false),
    };
    if allows_oom {
        return Err(invalid!(
            "follow with allow-oom would kill every new container; leave one of them out"
        ));
    }
    if matches!(fault.kind, Some(fault::Kind::NginxCrash(_))) {
        return Err(invalid!(
            "nginx-crash kills once, and ends when nginx is back; leave follow out"
        ));
    }
    if needs_its_class {
        return Err(invalid!(
            "a new container's JVM has not loaded the class yet; with follow, give allow-unloaded"
        ));
    }
    Ok(())
}

fn check_threads(cpu: &CpuFault) -> Result<(), Invalid> {
    match (cpu.level, cpu.threads) {
        (Some(cpu_fault::Level::Cores(cores)), threads @ 1..) if cores > f64::from(threads) => Err(
            invalid!("{threads} threads cannot use {cores} cores; give more threads"),
        ),
        _ => Ok(()),
    }
}

fn check_answers(dns: &DnsFault) -> Result<(), Invalid> {
    let has_type = |kind| dns.types.is_empty() || dns.types().any(|named| named == kind);
    for answer in &dns.answers {
        if dns
            .types()
            .any(|kind| !matches!(kind, DnsType::A | DnsType::Aaaa))
        {
            return Err(invalid!(
                "only the types a and aaaa can carry an address; leave the others out, or give an error"
            ));
        }
        let (kind, word) = if values::address(answer)?.is_ipv4() {
            (DnsType::A, "a")
        } else {
            (DnsType::Aaaa, "aaaa")
        };
        if !has_type(kind) {
            return Err(invalid!(
                "only the type {word} can carry {answer}; add that type"
            ));
        }
    }
    Ok(())
}
