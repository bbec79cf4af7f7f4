//! A name as a person gives it, against the symbols of C, C++ and Rust.

use cpp_demangle::{DemangleOptions, Symbol};

/// After these, a symbol is a copy of a function that the compiler has specialised or split.
const COPY_MARKS: [&str; 4] = [".constprop.", ".isra.", ".part.", ".specialized."];

/// After these, it is still the function itself.
const OTHER_MARKS: [&str; 4] = ["@", ".lto_priv.", ".llvm.", ".localalias"];

/// A function's rare paths, which no call enters.
const COLD_MARK: &str = ".cold";

pub struct Wanted<'a> {
    pub text: &'a str,
    compact: String,
    /// A symbol must hold one of these to be worth demangling; any, if there are none.
    words: Vec<&'a str>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Match {
    Itself,
    Copy,
}

/// Without spaces, and without the tags that the C++ library adds to some names.
fn compact(name: &str) -> String {
    name.replace("[abi:cxx11]", "").replace(' ', "")
}

fn cut_at<'a>(symbol: &'a str, marks: &[&str]) -> &'a str {
    let first = marks.iter().filter_map(|mark| symbol.find(mark)).min();
    &symbol[..first.unwrap_or(symbol.len())]
}

fn demangled(symbol: &str, options: DemangleOptions) -> String {
    let symbol = cut_at(symbol, &OTHER_MARKS);
    if let Ok(rust) = rustc_demangle::try_demangle(symbol) {
        return format!("{rust:#}");
    }
    // Without this test, a C function named "i" would be read as the type "int".
    let parsed = symbol.starts_with("_Z").then(|| Symbol::new(symbol).ok());
    let shown = parsed
        .flatten()
        .and_then(|parsed| parsed.demangle_with_options(&options).ok());
    shown.unwrap_or_else(|| symbol.to_owned())
}

pub fn is_mangled(symbol: &str) -> bool {
    symbol.starts_with("_Z") || rustc_demangle::try_demangle(symbol).is_ok()
}

/// With its parameters.
pub fn full(symbol: &str) -> String {
    demangled(symbol, DemangleOptions::new().no_return_type())
}

pub fn short(symbol: &str) -> String {
    demangled(symbol, DemangleOptions::new().no_return_type().no_params())
}

/// Whether it names a function that a person could ask for.
pub fn is_offered(symbol: &str) -> bool {
    !symbol.contains(COLD_MARK) && cut_at(symbol, &COPY_MARKS) == symbol
}

impl<'a> Wanted<'a> {
    pub fn new(text: &'a str) -> Self {
        let text = text.trim();
        let mut words: Vec<_> = text
            .split(|c: char| !c.is_alphanumeric() && c != '_')
            .collect();
        words.retain(|word| !word.is_empty());
        if words.contains(&"operator") {
            words.clear();
        }
        Self {
            text,
            compact: compact(text),
            words,
        }
    }

    /// Without its scope and its parameters.
    pub fn bare(&self) -> String {
        let name = short(self.text).replace("(anonymous namespace)", "");
        let (path, _parameters) = name.split_once('(').unwrap_or((&name, ""));
        path.rsplit("::").next().unwrap_or(path).to_owned()
    }

    pub fn matches(&self, symbol: &str) -> Option<Match> {
        let may_match =
            self.words.is_empty() || self.words.iter().any(|word| symbol.contains(word));
        if !may_match || symbol.contains(COLD_MARK) {
            return None;
        }
        let original = cut_at(symbol, &COPY_MARKS);
        let is_it = cut_at(original, &OTHER_MARKS) == self.text
            || compact(&short(original)) == self.compact
            || compact(&full(original)) == self.compact;
        is_it.then_some(if original == symbol {
            Match::Itself
        } else {
            Match::Copy
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_matches_in_each_way_that_tools_show_it() {
        let total = "_ZNK4shop4Cart5totalEiPKc";
        for (wanted, symbol, expected) in [
            ("write", "write@@GLIBC_2.2.5", Some(Match::Itself)),
            ("write", "writev", None),
            ("int", "i", None),
            (total, total, Some(Match::Itself)),
            (" shop::Cart::total", total, Some(Match::Itself)),
            (
                "shop::Cart::total(int,char const *) const",
                total,
                Some(Match::Itself),
            ),
            ("shop::Cart::total(long)", total, None),
            ("total", total, None),
            ("name", "_Z4nameB5cxx11v", Some(Match::Itself)),
            ("Sum::operator()", "_ZN3SumclEv", Some(Match::Itself)),
            (
                "shop::pay",
                "_ZN4shop3pay17h0123456789abcdefE",
                Some(Match::Itself),
            ),
            ("shop::pay", "_RNvCs1234_4shop3pay", Some(Match::Itself)),
            ("pay", "pay.constprop.0", Some(Match::Copy)),
            ("pay", "pay.cold", None),
        ] {
            assert_eq!(
                Wanted::new(wanted).matches(symbol),
                expected,
                "{wanted}: {symbol}"
            );
        }
    }
}
