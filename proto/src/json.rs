//! Protobuf's canonical JSON mapping.

use prost::Name;
use prost_reflect::{DeserializeOptions, DynamicMessage, SerializeOptions};
use serde_json::Value;

use crate::{Invalid, invalid, schema};

/// With every scalar present, so that a script need not know the defaults.
pub fn full<M: Name>(message: &M) -> Result<Value, Invalid> {
    to_value(message, &SerializeOptions::new().skip_default_fields(false))
}

/// Without the fields that are unset.
pub fn brief<M: Name>(message: &M) -> Result<Value, Invalid> {
    to_value(message, &SerializeOptions::new())
}

fn to_value<M: Name>(message: &M, options: &SerializeOptions) -> Result<Value, Invalid> {
    schema::reflect(message)
        .serialize_with_options(serde_json::value::Serializer, options)
        .map_err(|error| invalid!("{} has no JSON form: {error}", M::NAME))
}

/// Ignores unknown fields, which a later release may have written.
pub fn parse<M: Name + Default>(value: &Value) -> Result<M, Invalid> {
    let options = DeserializeOptions::new().deny_unknown_fields(false);
    let message =
        DynamicMessage::deserialize_with_options(schema::descriptor::<M>(), value, &options)
            .map_err(|error| invalid!("not a {}: {error}", M::NAME))?;
    message
        .transcode_to()
        .map_err(|error| invalid!("not a {}: {error}", M::NAME))
}

/// For `#[serde(with)]` on a field that holds a message.
pub mod embedded {
    use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

    use super::{Name, Value};

    pub fn serialize<M: Name, S: Serializer>(
        message: &M,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        super::brief(message)
            .map_err(ser::Error::custom)?
            .serialize(serializer)
    }

    pub fn deserialize<'de, M: Name + Default, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<M, D::Error> {
        super::parse(&Value::deserialize(deserializer)?).map_err(de::Error::custom)
    }
}
