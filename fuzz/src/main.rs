//! Fuzzes the parser that FAULTD_PARSER names. `make fuzz` runs it.

#![no_main]

use std::sync::LazyLock;

static PARSER: LazyLock<faultd_fuzz::Parser> = LazyLock::new(|| {
    let wanted = std::env::var("FAULTD_PARSER").unwrap_or_default();
    let mut parsers = faultd_fuzz::PARSERS.into_iter();
    let found = parsers.find(|(name, _)| *name == wanted);
    found
        .expect("FAULTD_PARSER names a folder of fuzz/inputs")
        .1
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| PARSER(input));
