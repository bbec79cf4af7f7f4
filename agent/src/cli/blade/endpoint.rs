//! `--endpoint`: a URL that is sent the record once a `create` or a `prepare` is over.

use std::time::Duration;

use anyhow::{Context, ensure};
use faultd_proto::chaosblade::{ILLEGAL, Mistake, mistake};
use hyper::header::{CONTENT_TYPE, HOST};
use hyper::{Request, Uri};
use hyper_util::rt::TokioIo;
use serde_json::Value;
use tokio::net::TcpStream;

const TIMEOUT: Duration = Duration::from_secs(10);

pub struct Endpoint {
    /// With its port.
    host: String,
    path: String,
}

impl Endpoint {
    pub fn parse(text: &str) -> Result<Self, Mistake> {
        let url = text.trim().parse::<Uri>().unwrap_or_default();
        match url.authority() {
            Some(host) if url.scheme_str() == Some("http") && !host.as_str().contains('@') => {
                Ok(Self {
                    host: format!("{}:{}", host.host(), host.port_u16().unwrap_or(80)),
                    path: url.path_and_query().map_or("/".into(), ToString::to_string),
                })
            }
            _ => mistake(
                ILLEGAL,
                "illegal `endpoint` parameter value; give a URL that starts http://, with no user",
            ),
        }
    }

    pub async fn post(&self, record: &Value) -> anyhow::Result<()> {
        let request = Request::post(&self.path)
            .header(HOST, &self.host)
            .header(CONTENT_TYPE, "application/json")
            .body(record.to_string())?;
        let exchange = async {
            let stream = TokioIo::new(TcpStream::connect(&self.host).await?);
            let (mut sender, connection) = hyper::client::conn::http1::handshake(stream).await?;
            tokio::spawn(connection);
            anyhow::Ok(sender.send_request(request).await?.status())
        };
        let status = tokio::time::timeout(TIMEOUT, exchange).await;
        let status = status.context("it gave no answer")??;
        ensure!(status.is_success(), "it answered {status}");
        Ok(())
    }
}
