//! Messages as people spell them, in flags and in files.
//!
//! A key is a field's human name (`size`, `peer-port`) or its own (`sizeBytes`, `peer_ports`), in
//! any letter case. Canonical protobuf JSON is therefore one of the accepted spellings.

mod read;
mod write;

use serde_json::Value;

pub use self::read::{parse, parse_dynamic};
pub use self::write::{describe, file_key, spell};
use crate::{Invalid, invalid};

/// The largest file that [`documents`] reads.
pub const MAX_FILE_BYTES: u64 = 8 << 20;

/// The documents of a YAML or JSON file. Empty ones are skipped, and a list counts as its items.
pub fn documents(file: impl std::io::Read) -> Result<Vec<Value>, Invalid> {
    let mut bytes = Vec::new();
    std::io::Read::read_to_end(&mut file.take(MAX_FILE_BYTES + 1), &mut bytes)
        .map_err(|error| invalid!("{error}"))?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(invalid!("it is larger than the limit of 8Mi; split it"));
    }
    // Strict booleans, so that a container named `on` or `no` stays text.
    let options = serde_saphyr::options! { strict_booleans: true, with_snippet: false };
    let mut documents = Vec::new();
    for document in serde_saphyr::read_with_options::<_, Value>(&mut bytes.as_slice(), options) {
        match document.map_err(|error| invalid!("it is not valid YAML or JSON: {error}"))? {
            Value::Null => {}
            Value::Array(items) => documents.extend(items),
            document => documents.push(document),
        }
    }
    Ok(documents)
}
