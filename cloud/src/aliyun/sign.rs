//! Aliyun's V3 signature, for a POST with no body.

use std::collections::BTreeMap;

use hmac::{Hmac, KeyInit, Mac};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::Url;
use sha2::{Digest, Sha256};

use crate::credentials::Keys;

const ALGORITHM: &str = "ACS3-HMAC-SHA256";

/// All but RFC 3986's unreserved characters.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~');

pub fn hash(text: &str) -> String {
    hex::encode(Sha256::digest(text))
}

/// Sorted and escaped as the signature needs it, so that what is sent is what is signed.
pub fn query(parameters: &BTreeMap<String, String>) -> String {
    let pair = |(name, value): (&String, &String)| {
        format!("{name}={}", utf8_percent_encode(value, ESCAPED))
    };
    let pairs: Vec<_> = parameters.iter().map(pair).collect();
    pairs.join("&")
}

/// `headers` have lower-case names, and are all signed.
pub fn authorization(
    url: &Url,
    headers: &BTreeMap<&str, String>,
    keys: &Keys,
) -> anyhow::Result<String> {
    let lines: String = headers
        .iter()
        .map(|(name, value)| format!("{name}:{value}\n"))
        .collect();
    let names = Vec::from_iter(headers.keys().copied()).join(";");
    let query = url.query().unwrap_or_default();
    let request = ["POST", url.path(), query, &lines, &names, &hash("")].join("\n");
    let mut mac = Hmac::<Sha256>::new_from_slice(keys.secret.as_bytes())?;
    mac.update(format!("{ALGORITHM}\n{}", hash(&request)).as_bytes());
    let signature = hex::encode(mac.finalize().into_bytes());
    Ok(format!(
        "{ALGORITHM} Credential={},SignedHeaders={names},Signature={signature}",
        keys.id
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_example_in_aliyuns_documentation_gets_its_signature() {
        let image = "win2019_1809_x64_dtc_zh-cn_40G_alibase_20230811.vhd";
        let parameters = [("RegionId", "cn-shanghai"), ("ImageId", image)];
        let parameters = parameters.map(|(name, value)| (name.into(), value.into()));
        let mut url = Url::parse("https://ecs.cn-shanghai.aliyuncs.com").unwrap();
        url.set_query(Some(&query(&parameters.into())));
        let headers = [
            ("host", "ecs.cn-shanghai.aliyuncs.com"),
            ("x-acs-action", "RunInstances"),
            ("x-acs-content-sha256", &hash("")),
            ("x-acs-date", "2023-10-26T10:22:32Z"),
            ("x-acs-signature-nonce", "3156853299f313e23d1673dc12e1703d"),
            ("x-acs-version", "2014-05-26"),
        ];
        let headers = headers.map(|(name, value)| (name, value.to_owned()));
        let keys = Keys {
            id: "YourAccessKeyId".into(),
            secret: "YourAccessKeySecret".into(),
            token: None,
            expiry: None,
        };
        assert_eq!(
            authorization(&url, &headers.into(), &keys).unwrap(),
            "ACS3-HMAC-SHA256 Credential=YourAccessKeyId,SignedHeaders=host;x-acs-action;\
             x-acs-content-sha256;x-acs-date;x-acs-signature-nonce;x-acs-version,\
             Signature=06563a9e1b43f5dfe96b81484da74bceab24a1d853912eee15083a6f0f3283c0"
        );
    }
}
