//! Finds the cluster as kubectl does, and by the same way.

use std::net::IpAddr;
use std::path::Path;

use anyhow::Context as _;
use http::Uri;
use ipnet::IpNet;
use kube::config::{KubeConfigOptions, Kubeconfig};

const PROXY_VARIABLES: [&str; 4] = ["HTTPS_PROXY", "https_proxy", "NO_PROXY", "no_proxy"];

/// It changes the environment for a moment, so no other thread may run yet.
pub async fn find(file: Option<&Path>, context: Option<&str>) -> anyhow::Result<kube::Config> {
    let options = KubeConfigOptions {
        context: context.map(str::to_owned),
        ..KubeConfigOptions::default()
    };
    let load = async {
        anyhow::Ok(match (file, context) {
            (Some(file), _) => {
                kube::Config::from_custom_kubeconfig(Kubeconfig::read_from(file)?, &options).await?
            }
            (None, Some(_)) => kube::Config::from_kubeconfig(&options).await?,
            (None, None) => kube::Config::infer().await?,
        })
    };
    let mut config = without_proxy_variables(load)
        .await
        .context("cannot find a cluster; set KUBECONFIG, or give --kubeconfig")?;
    if config.proxy_url.is_none() {
        config.proxy_url = proxy_for(&config.cluster_url, |name| std::env::var(name).ok())?;
    }
    if let Some(proxy) = &config.proxy_url {
        // kube would leave them out without a word.
        let has_login = proxy
            .authority()
            .is_some_and(|host| host.as_str().contains('@'));
        let is_socks = proxy
            .scheme_str()
            .is_some_and(|scheme| scheme.starts_with("socks"));
        anyhow::ensure!(
            !(is_socks && has_login),
            "a SOCKS proxy with a user and password is not supported; use an HTTP proxy"
        );
    }
    Ok(config)
}

/// What the kubeconfig calls the cluster that [`find`] finds.
pub fn context_name(file: Option<&Path>, context: Option<&str>) -> Option<String> {
    let current = || {
        let read = file.map_or_else(Kubeconfig::read, Kubeconfig::read_from);
        read.ok()?.current_context
    };
    context.map(str::to_owned).or_else(current)
}

/// kube reads them by other rules than kubectl: it fails on a stray comma in `NO_PROXY`, misses
/// subdomains there, and lets it override `proxy-url`. Credential plugins need them afterwards.
#[allow(
    unsafe_code,
    reason = "kube has no way to load a kubeconfig without them"
)]
async fn without_proxy_variables<T>(work: impl Future<Output = T>) -> T {
    let values = PROXY_VARIABLES.map(|name| Some((name, std::env::var_os(name)?)));
    for (name, _) in values.iter().flatten() {
        // SAFETY: the program has one thread, and loading a kubeconfig starts none.
        unsafe { std::env::remove_var(name) };
    }
    let result = work.await;
    for (name, value) in values.iter().flatten() {
        // SAFETY: as above.
        unsafe { std::env::set_var(name, value) };
    }
    result
}

/// An IPv6 address may have its brackets.
pub fn is_loopback(host: &str) -> bool {
    let host = host.trim_matches(['[', ']']);
    host == "localhost" || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
}

fn proxy_for(
    server: &Uri,
    variable: impl Fn(&str) -> Option<String>,
) -> anyhow::Result<Option<Uri>> {
    let either_case = |name: &str| {
        let given = |name: &str| variable(name).filter(|value| !value.is_empty());
        given(name).or_else(|| given(&name.to_lowercase()))
    };
    let (name, usual_port) = match server.scheme_str() {
        Some("http") => ("HTTP_PROXY", 80),
        _ => ("HTTPS_PROXY", 443),
    };
    let Some(proxy) = either_case(name) else {
        return Ok(None);
    };
    let host = server.host().unwrap_or_default().to_lowercase();
    let host = host.trim_matches(['[', ']']);
    let port = server.port_u16().unwrap_or(usual_port);
    let exceptions = either_case("NO_PROXY").unwrap_or_default().to_lowercase();
    if is_loopback(host)
        || exceptions
            .split(',')
            .any(|entry| covers(entry.trim(), host, port))
    {
        return Ok(None);
    }
    let scheme = if proxy.contains("://") { "" } else { "http://" };
    let parsed = format!("{scheme}{proxy}").parse();
    // The value may hold a password, so it is not shown.
    Ok(Some(
        parsed.with_context(|| format!("{name} is not a URL"))?,
    ))
}

/// Whether an entry of `NO_PROXY` covers a server. `a.b` covers itself and what is under it, and
/// `.a.b` or `*.a.b` only the latter.
fn covers(entry: &str, host: &str, port: u16) -> bool {
    let address = host.parse::<IpAddr>().ok();
    if let Ok(network) = entry.parse::<IpNet>() {
        return address.is_some_and(|address| network.contains(&address));
    }
    let name = entry.strip_suffix(&format!(":{port}")).unwrap_or(entry);
    if let Ok(named) = name.trim_matches(['[', ']']).parse() {
        return address == Some(named);
    }
    let suffix = format!(".{}", name.trim_start_matches('*').trim_start_matches('.'));
    entry == "*" || (address.is_none() && (name == host || host.ends_with(&suffix)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn proxy(server: &str, variables: &[(&str, &str)]) -> Option<String> {
        let variable = |wanted: &str| {
            let found = variables.iter().find(|(name, _)| *name == wanted);
            found.map(|(_, value)| value.to_string())
        };
        let found = proxy_for(&server.parse().unwrap(), variable).unwrap();
        found.map(|proxy| proxy.to_string())
    }

    #[test]
    fn no_proxy_is_read_as_kubectl_reads_it() {
        for (server, exceptions, is_direct) in [
            ("https://api.corp.example", "corp.example", true),
            ("https://api.corp.example", " a, .CORP.example,", true),
            ("https://api.corp.example", "*.corp.example", true),
            (
                "https://api.corp.example:6443",
                "api.corp.example:6443",
                true,
            ),
            ("https://10.1.2.3:6443", "x/y,10.0.0.0/8", true),
            ("https://10.1.2.3:6443", "10.1.2.3:6443", true),
            ("https://[fd00::1]:6443", "fd00::1", true),
            ("https://10.1.2.3", "a,*", true),
            ("https://127.0.0.1:6443", "", true),
            ("https://corp.example", ".corp.example", false),
            ("https://notcorp.example", "corp.example", false),
            ("https://api.corp.example", "api.corp.example:6443", false),
            ("https://10.1.2.3", "2.3,,", false),
        ] {
            let found = proxy(
                server,
                &[("HTTPS_PROXY", "http://p:1"), ("no_proxy", exceptions)],
            );
            assert_eq!(found.is_none(), is_direct, "{server} with {exceptions}");
        }
    }

    #[test]
    fn the_servers_scheme_picks_the_variable_and_a_proxy_needs_none() {
        let variables = [("HTTPS_PROXY", ""), ("https_proxy", "p:3128")];
        assert_eq!(proxy("https://api", &variables).unwrap(), "http://p:3128/");
        assert_eq!(proxy("http://api", &variables), None);
    }
}
