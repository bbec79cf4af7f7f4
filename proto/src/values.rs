//! The values that the API carries as text: peers, ports, CPU lists, signals and names.

use std::collections::BTreeSet;
use std::net::IpAddr;
use std::ops::RangeInclusive;

use ipnet::IpNet;

use crate::text::quoted;
use crate::v1::Unit;
use crate::{Invalid, calls, files, http, invalid, jvm, nginx, patterns, units};

/// Linux's signals 1 to 31, as numbered on every architecture that Kubernetes runs on.
const SIGNALS: [&str; 31] = [
    "HUP", "INT", "QUIT", "ILL", "TRAP", "ABRT", "BUS", "FPE", "KILL", "USR1", "SEGV", "USR2",
    "PIPE", "ALRM", "TERM", "STKFLT", "CHLD", "CONT", "STOP", "TSTP", "TTIN", "TTOU", "URG",
    "XCPU", "XFSZ", "VTALRM", "PROF", "WINCH", "IO", "PWR", "SYS",
];

/// The bits of an IPv4-mapped address that come before the IPv4 one.
const MAPPED_PREFIX_BITS: u8 = 96;

/// The size of the kernel's default CPU set.
const MAX_CPUS: u16 = 1024;

pub(crate) fn check(unit: Unit, text: &str) -> Result<(), Invalid> {
    let require = |holds: bool, what: &str| {
        if holds {
            Ok(())
        } else {
            Err(invalid!("{} is not {what}", quoted(text)))
        }
    };
    match unit {
        Unit::Peer => peer(text).and(Ok(())),
        Unit::Address => address(text).and(Ok(())),
        Unit::DnsName => patterns::dns_name(text).and(Ok(())),
        Unit::Host => patterns::host(text).and(Ok(())),
        Unit::UrlPath => patterns::url_path(text).and(Ok(())),
        Unit::HttpMethod => http::method(text).and(Ok(())),
        Unit::GrpcStatus => http::grpc_code(text).and(Ok(())),
        Unit::Json => http::json(text).and(Ok(())),
        Unit::Ports => ports(text).and(Ok(())),
        Unit::CpuList => cpu_list(text).and(Ok(())),
        Unit::Signal => signal(text).and(Ok(())),
        Unit::Errno => calls::errno(text).and(Ok(())),
        Unit::Syscall => calls::syscall(text).and(Ok(())),
        Unit::FileName => calls::file_name(text),
        Unit::SourceLine => calls::source_line(text).and(Ok(())),
        Unit::Value => calls::value(text).and(Ok(())),
        Unit::Assignment => calls::assignment(text).and(Ok(())),
        Unit::JavaClass => jvm::class_name(text).and(Ok(())),
        Unit::JavaMethod => jvm::method(text).and(Ok(())),
        Unit::JavaLibrary => jvm::library::named(text).and(Ok(())),
        Unit::FileMode => files::mode(text).and(Ok(())),
        Unit::SystemdUnit => units::full_name(text).and(Ok(())),
        Unit::NginxBlock => nginx::block_path(text).and(Ok(())),
        Unit::Path | Unit::File => {
            require(text.starts_with('/'), "an absolute path; start it with /")
        }
        Unit::Uid => require(
            text.len() <= 128 && is_word(text, "._:-"),
            "a UID; use 1 to 128 characters of A-Za-z0-9._:- and start with a letter or digit",
        ),
        Unit::Pod => require(
            text.splitn(2, '/').all(|part| is_word(part, "._-")),
            "a pod; write namespace/name, or the pod's UID",
        ),
        _ => Ok(()),
    }
}

fn is_word(text: &str, punctuation: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphanumeric())
        && text
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || punctuation.contains(c))
}

pub fn address(text: &str) -> Result<IpAddr, Invalid> {
    text.parse().map_err(|_| {
        invalid!(
            "{} is not an IP address; write it as in 192.0.2.1 or 2001:db8::1",
            quoted(text)
        )
    })
}

pub fn peer(text: &str) -> Result<IpNet, Invalid> {
    let network: IpNet = match text.parse::<IpAddr>() {
        // On the wire, ::ffff:10.0.0.1 is an IPv4 packet.
        Ok(address) => address.to_canonical().into(),
        Err(_) => text.parse().map_err(|_| {
            invalid!(
                "{} is not an IP address or CIDR; write it as in 10.0.0.7 or fd00::/64",
                quoted(text)
            )
        })?,
    };
    if network != network.trunc() {
        return Err(invalid!(
            "{network} is ambiguous; write {} for the host or {} for the network",
            network.addr(),
            network.trunc()
        ));
    }
    if let IpNet::V6(prefix) = network
        && let Some(address) = prefix.addr().to_ipv4_mapped()
        && let Ok(mapped) = IpNet::new(address.into(), prefix.prefix_len() - MAPPED_PREFIX_BITS)
    {
        return Ok(mapped);
    }
    Ok(network)
}

fn range(text: &str) -> Option<RangeInclusive<u16>> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    Some(first.trim().parse().ok()?..=last.trim().parse().ok()?).filter(|range| !range.is_empty())
}

pub fn ports(text: &str) -> Result<RangeInclusive<u16>, Invalid> {
    range(text)
        .filter(|range| *range.start() > 0)
        .ok_or_else(|| {
            invalid!(
                "{} is not a port from 1 to 65535, or a range such as 8000-8080",
                quoted(text)
            )
        })
}

pub fn port_list(texts: &[String]) -> Result<Vec<RangeInclusive<u16>>, Invalid> {
    texts.iter().map(|text| ports(text)).collect()
}

pub fn cpu_list(text: &str) -> Result<BTreeSet<u16>, Invalid> {
    let ranges: Option<Vec<_>> = text
        .split(',')
        .map(|part| range(part).filter(|r| *r.end() < MAX_CPUS))
        .collect();
    let ranges =
        ranges.ok_or_else(|| invalid!("{} is not a list of CPUs such as 0-3,8", quoted(text)))?;
    Ok(ranges.into_iter().flatten().collect())
}

pub fn signal(text: &str) -> Result<i32, Invalid> {
    let name = text.to_uppercase();
    let by_name = (1..)
        .zip(SIGNALS)
        .find(|(_, known)| *known == name.trim_start_matches("SIG"));
    by_name
        .map(|(number, _)| number)
        .or_else(|| text.parse().ok().filter(|number| (1..=64).contains(number)))
        .ok_or_else(|| {
            invalid!(
                "{} is not a signal; write a name such as TERM, or 1 to 64",
                quoted(text)
            )
        })
}
