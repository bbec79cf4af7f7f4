//! What only the owner of the process may choose. No resource can change these.

use std::net::IpAddr;
use std::time::Duration;

use clap::Parser;
use faultd_proto::{Invalid, invalid, quantity};
use reqwest::Url;

#[derive(Debug, Clone, clap::Args)]
#[group(id = "cloud-settings")]
#[command(next_help_heading = "Cloud")]
pub struct Settings {
    /// Send every AWS call here, instead of to its region
    #[arg(long, env = "AWS_ENDPOINT_URL", value_name = "URL", value_parser = endpoint)]
    pub(crate) aws_endpoint: Option<Url>,
    /// The same for Aliyun
    #[arg(long, env = "ALIBABA_CLOUD_ENDPOINT_URL", value_name = "URL", value_parser = endpoint)]
    pub(crate) aliyun_endpoint: Option<Url>,
    /// How long a resource may take to reach a state, before that is reported
    #[arg(
        long,
        env = "FAULTD_CLOUD_STATE_TIMEOUT",
        default_value = "10m",
        value_name = "DURATION",
        value_parser = quantity::duration
    )]
    pub(crate) cloud_state_timeout: Duration,
}

impl Settings {
    pub(crate) fn from_environment() -> Result<Self, Invalid> {
        #[derive(Parser)]
        struct Line {
            #[command(flatten)]
            settings: Settings,
        }
        let line = Line::try_parse_from(["faultd-cloud"]).map_err(|error| {
            let text = error.to_string();
            let cause = text.lines().next().unwrap_or_default();
            invalid!("a variable has an {}", cause.trim_start_matches("error: "))
        })?;
        Ok(line.settings)
    }
}

fn endpoint(text: &str) -> Result<Url, Invalid> {
    let url = Url::parse(text.trim()).map_err(|error| invalid!("it is not a URL: {error}"))?;
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    let is_loopback =
        host == "localhost" || host.parse::<IpAddr>().is_ok_and(|ip| ip.is_loopback());
    match url.scheme() {
        "https" => Ok(url),
        "http" if is_loopback => Ok(url),
        _ => Err(invalid!(
            "calls carry credentials, so give an https URL, or an http one on loopback"
        )),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_http_is_for_loopback_only() {
        for (url, is_allowed) in [
            ("https://ec2.example.com", true),
            ("http://127.0.0.1:5000", true),
            ("http://[::1]:5000", true),
            ("http://ec2.example.com", false),
            ("ec2.example.com", false),
        ] {
            assert_eq!(endpoint(url).is_ok(), is_allowed, "{url}");
        }
    }
}
