//! The types that a value can be given for.

use faultd_proto::calls::Value;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scalar {
    Void,
    Bool,
    Signed {
        bytes: u8,
    },
    /// Also a pointer or an enumeration. -1 is all ones, as in C.
    Unsigned {
        bytes: u8,
    },
    Float {
        bytes: u8,
    },
}

impl Scalar {
    pub fn bytes(self) -> usize {
        match self {
            Self::Void => 0,
            Self::Bool => 1,
            Self::Signed { bytes } | Self::Unsigned { bytes } | Self::Float { bytes } => {
                bytes.into()
            }
        }
    }

    fn range(self) -> Option<(i128, i128)> {
        let half = |bytes: u8| 1i128 << (8 * bytes - 1);
        match self {
            Self::Bool => Some((0, 1)),
            Self::Signed { bytes } => Some((-half(bytes), half(bytes) - 1)),
            Self::Unsigned { bytes } => Some((-half(bytes), 2 * half(bytes) - 1)),
            Self::Void | Self::Float { .. } => None,
        }
    }

    /// What it takes, to complete "give …".
    pub fn advice(self) -> String {
        match (self, self.range()) {
            (Self::Bool, _) => "true or false".into(),
            (_, Some((least, most))) => format!("a whole number from {least} to {most}"),
            (Self::Void, _) => "void".into(),
            _ => "a number".into(),
        }
    }

    /// The value as a register would hold it; `None` if it does not fit.
    #[allow(
        clippy::cast_possible_truncation,
        clippy::cast_sign_loss,
        reason = "each is the conversion that C would make"
    )]
    pub fn encode(self, value: Value) -> Option<u64> {
        match (self, value) {
            (Self::Void, Value::Void) => Some(0),
            (Self::Float { .. }, Value::Whole(whole)) => self.encode(Value::Fraction(whole as f64)),
            (Self::Float { bytes: 4 }, Value::Fraction(number)) => {
                Some((number as f32).to_bits().into())
            }
            (Self::Float { .. }, Value::Fraction(number)) => Some(number.to_bits()),
            (_, Value::Whole(whole)) => {
                let (least, most) = self.range()?;
                let kept = match self {
                    Self::Unsigned { .. } => whole & most,
                    _ => whole,
                };
                (least..=most).contains(&whole).then_some(kept as u64)
            }
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_encoded_only_if_its_type_can_hold_it() {
        let int = Scalar::Signed { bytes: 4 };
        let byte = Scalar::Unsigned { bytes: 1 };
        for (scalar, value, expected) in [
            (int, Value::Whole(-1), Some(u64::MAX)),
            (int, Value::Whole(1 << 31), None),
            (int, Value::Fraction(0.5), None),
            (int, Value::Void, None),
            (byte, Value::Whole(-1), Some(0xff)),
            (byte, Value::Whole(256), None),
            (Scalar::Bool, Value::Whole(2), None),
            (Scalar::Void, Value::Whole(0), None),
            (
                Scalar::Float { bytes: 4 },
                Value::Whole(1),
                Some(0x3f80_0000),
            ),
        ] {
            assert_eq!(scalar.encode(value), expected, "{scalar:?} {value:?}");
        }
    }
}
