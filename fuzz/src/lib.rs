//! Each parser takes any bytes, and panics only where it has found a bug.

#![cfg(feature = "fuzzing")]

use faultd_primitives::fuzzing;
use faultd_proto::v1::Unit;
use faultd_proto::{quantity, time};

pub type Parser = fn(&[u8]);

/// Each by the name of its folder in `inputs`.
pub const PARSERS: [(&str, Parser); 5] = [
    ("blade", faultd::cli::fuzz_blade),
    ("dns", fuzzing::dns),
    ("netlink", fuzzing::netlink),
    ("nginx", fuzzing::nginx),
    ("quantity", quantities),
];

const UNITS: [Unit; 6] = [
    Unit::Unspecified,
    Unit::Bytes,
    Unit::Percent,
    Unit::Cores,
    Unit::BitsPerSecond,
    Unit::BytesPerSecond,
];

/// What is accepted must read back from the way that it is shown.
fn quantities(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    if let Ok(duration) = quantity::duration(&text)
        && duration.as_secs() < u32::MAX.into()
    {
        assert_eq!(quantity::duration(&time::show(duration)), Ok(duration));
    }
    let _ = quantity::signed_duration(&text);
    for unit in UNITS {
        let Ok(amount) = quantity::amount(unit, &text, false) else {
            continue;
        };
        assert!(amount.is_finite(), "{text} is {amount}");
        // Beyond this, an f64 skips whole numbers.
        if amount.abs() < 2f64.powi(53) {
            let shown = quantity::show(unit, amount);
            assert_eq!(quantity::amount(unit, &shown, false), Ok(amount), "{shown}");
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Those are the fuzzer's seeds, and every input that has ever crashed it.
    #[test]
    fn no_kept_input_makes_its_parser_panic() {
        for (name, parser) in PARSERS {
            let inputs: Vec<_> = std::fs::read_dir(format!("inputs/{name}"))
                .unwrap()
                .collect();
            assert!(!inputs.is_empty(), "{name}");
            for input in inputs {
                let path = input.unwrap().path();
                println!("{}", path.display());
                parser(&std::fs::read(path).unwrap());
            }
        }
    }
}
