//! Faults on one nginx master and its workers. None writes a file of nginx's, or runs its program.

mod config;
mod directives;
mod flatten;
mod generation;
mod kill;
mod location;
mod master;
mod parser;
mod reason;
mod reload;
mod response;
mod saved;
mod select;
mod supervisor;
mod swap;
mod syntax;

pub use self::kill::Kill;
pub use self::swap::Swap;

/// Under which these faults are planned. They claim paths too.
const LOCK: &str = crate::storage::PATHS_LOCK;

/// A configuration that parses must still do so once a directive is set in it.
#[cfg(feature = "fuzzing")]
pub fn fuzz(text: &[u8]) {
    let Ok(top) = parser::parse(text) else { return };
    let values = [("add_header", "X-Drill yes"), ("return", "503")];
    let values = values.map(|(name, value)| (name.to_owned(), value.to_owned()));
    for block in ["http", "http.server", "http.server.location"] {
        if let Ok(changed) = directives::set(text, &top, block, &values.clone().into()) {
            parser::parse(&changed).expect("the changed configuration");
        }
    }
}
