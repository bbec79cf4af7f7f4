//! A message's headers, in their order and their spelling, for either version of HTTP.

use bytes::Bytes;
use http::{HeaderMap, HeaderName, HeaderValue};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Fields(pub Vec<(Bytes, Bytes)>);

impl Fields {
    pub fn all<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a [u8]> {
        let named = self
            .0
            .iter()
            .filter(|(known, _)| known.eq_ignore_ascii_case(name.as_bytes()));
        named.map(|(_, value)| &value[..])
    }

    /// Empty if there is none, or it is not text.
    pub fn text(&self, name: &str) -> &str {
        let first = self.all(name).next().unwrap_or_default();
        std::str::from_utf8(first).unwrap_or_default()
    }

    pub fn has(&self, name: &str) -> bool {
        self.all(name).next().is_some()
    }

    /// The items of a header that is a list, such as `Connection`.
    pub fn items<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a [u8]> {
        let items = self
            .all(name)
            .flat_map(|value| value.split(|byte| *byte == b','));
        items.map(<[u8]>::trim_ascii)
    }

    pub fn lists(&self, name: &str, item: &str) -> bool {
        self.items(name)
            .any(|listed| listed.eq_ignore_ascii_case(item.as_bytes()))
    }

    pub fn add(&mut self, name: &str, value: &str) {
        self.0
            .push((name.to_owned().into(), value.to_owned().into()));
    }

    pub fn remove(&mut self, name: &str) {
        self.0
            .retain(|(known, _)| !known.eq_ignore_ascii_case(name.as_bytes()));
    }

    pub fn set(&mut self, name: &str, value: &str) {
        self.remove(name);
        self.add(name, value);
    }

    /// Makes them describe a plain body of this length.
    pub fn describe_body(&mut self, length: usize) {
        self.remove("transfer-encoding");
        self.remove("content-encoding");
        self.set("Content-Length", &length.to_string());
    }

    pub fn is_grpc(&self) -> bool {
        self.text("content-type").starts_with("application/grpc")
    }

    pub fn from_map(map: &HeaderMap) -> Self {
        let copy = |(name, value): (&HeaderName, &HeaderValue)| {
            (
                Bytes::copy_from_slice(name.as_ref()),
                Bytes::copy_from_slice(value.as_ref()),
            )
        };
        Self(map.iter().map(copy).collect())
    }

    pub fn to_map(&self) -> http::Result<HeaderMap> {
        let mut map = HeaderMap::new();
        for (name, value) in &self.0 {
            map.try_append(
                HeaderName::from_bytes(name)?,
                HeaderValue::from_bytes(value)?,
            )?;
        }
        Ok(map)
    }
}
