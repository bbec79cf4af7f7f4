//! Which cloud, and which of its regions.

use std::fmt;
use std::str::FromStr;

use faultd_proto::text::quoted;
use faultd_proto::{Invalid, invalid};
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Provider {
    Aws,
    Aliyun,
}

impl fmt::Display for Provider {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::Aws => "aws",
            Self::Aliyun => "aliyun",
        })
    }
}

impl FromStr for Provider {
    type Err = Invalid;

    fn from_str(name: &str) -> Result<Self, Invalid> {
        match name {
            "aws" => Ok(Self::Aws),
            "aliyun" => Ok(Self::Aliyun),
            _ => Err(invalid!(
                "{} is not a provider; give aws or aliyun",
                quoted(name)
            )),
        }
    }
}

/// Written as `aws/us-east-1`.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Place {
    pub(crate) provider: Provider,
    pub(crate) region: String,
}

/// A region becomes part of a host name. This keeps out `s3-us-west-2` and `oss-cn-hangzhou`,
/// under which anyone can own a name.
fn is_region(text: &str) -> bool {
    let is_word = |word: &str| {
        !word.is_empty()
            && word
                .bytes()
                .all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit())
    };
    let Some((area, rest)) = text.split_once('-') else {
        return false;
    };
    let is_area = area.len() == 2 && area.bytes().all(|byte| byte.is_ascii_lowercase());
    (is_area || area == "eusc") && text.len() <= 40 && rest.split('-').all(is_word)
}

/// `us-east-1a` is in `us-east-1`, and the local zone `us-west-2-lax-1a` in `us-west-2`.
fn region_of_aws_zone(zone: &str) -> Option<&str> {
    let number = zone.find(|letter: char| letter.is_ascii_digit())?;
    let digits = zone[number..].bytes().take_while(u8::is_ascii_digit);
    Some(&zone[..number + digits.count()])
}

impl Place {
    pub fn new(provider: Provider, region: &str) -> Result<Self, Invalid> {
        if !is_region(region) {
            let example = match provider {
                Provider::Aws => "us-east-1",
                Provider::Aliyun => "cn-hangzhou",
            };
            return Err(invalid!(
                "{} is not a region, such as {example}",
                quoted(region)
            ));
        }
        Ok(Self {
            provider,
            region: region.to_owned(),
        })
    }

    pub fn provider(&self) -> Provider {
        self.provider
    }

    /// The place and the instance that a Kubernetes node's `providerID` names.
    pub fn of_node(provider_id: &str) -> Option<(Self, &str)> {
        let (place, instance) = match provider_id.strip_prefix("aws://") {
            Some(path) => {
                let (zone, instance) = path.trim_start_matches('/').split_once('/')?;
                (
                    Self::new(Provider::Aws, region_of_aws_zone(zone)?),
                    instance,
                )
            }
            None => {
                let name = provider_id.trim_start_matches("alicloud://");
                let (region, instance) = name.split_once('.')?;
                (Self::new(Provider::Aliyun, region), instance)
            }
        };
        instance
            .starts_with("i-")
            .then_some((place.ok()?, instance))
    }
}

impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}/{}", self.provider, self.region)
    }
}

impl FromStr for Place {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let (provider, region) = text.trim().split_once('/').ok_or_else(|| {
            invalid!(
                "{} is not a provider and a region, such as aws/us-east-1",
                quoted(text)
            )
        })?;
        Self::new(provider.parse()?, region)
    }
}

impl TryFrom<String> for Place {
    type Error = Invalid;

    fn try_from(text: String) -> Result<Self, Invalid> {
        text.parse()
    }
}

impl From<Place> for String {
    fn from(place: Place) -> Self {
        place.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_provider_id_gives_its_region_and_instance() {
        for (provider_id, expected) in [
            ("aws:///us-east-1a/i-0a", "aws/us-east-1 i-0a"),
            ("aws:///us-gov-west-1b/i-0a", "aws/us-gov-west-1 i-0a"),
            ("aws:///us-west-2-lax-1a/i-0a", "aws/us-west-2 i-0a"),
            ("cn-hangzhou.i-bp1", "aliyun/cn-hangzhou i-bp1"),
            ("alicloud://eu-west-1.i-bp1", "aliyun/eu-west-1 i-bp1"),
            ("aws:///us-east-1a/3f2a/fargate-ip-10-0-0-1", ""),
            ("aws:////i-0a", ""),
            ("gce://project/us-east1-b/i-node", ""),
            ("", ""),
        ] {
            let found = Place::of_node(provider_id).map(|(place, id)| format!("{place} {id}"));
            assert_eq!(found.unwrap_or_default(), expected, "{provider_id}");
        }
    }

    #[test]
    fn a_region_cannot_lead_to_another_host() {
        for region in [
            "s3",
            "s3-us-west-2",
            "oss-cn-hangzhou",
            "us-east-1.example.com/",
            "us-east-1@x",
            "us-",
            "",
        ] {
            assert!(Place::new(Provider::Aws, region).is_err(), "{region}");
        }
        assert!(Place::new(Provider::Aws, "eusc-de-east-1").is_ok());
    }
}
