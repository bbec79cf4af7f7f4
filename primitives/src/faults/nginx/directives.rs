//! Sets directives in one block of a configuration.

use std::collections::BTreeMap;

use faultd_proto::nginx::block_path;

use super::syntax::{self, Directive, quote};
use crate::Result;
use crate::error::error;

/// A block may have many of these, so only one with the same first word is replaced. With one of a
/// list of its own, it inherits none of that list.
const LISTS: [&[&str]; 4] = [
    &["add_header"],
    &["allow", "deny"],
    &["proxy_hide_header"],
    &["proxy_set_header"],
];

/// Of these the first that applies wins, so they go before all else.
const ORDERED: [&str; 3] = ["allow", "deny", "return"];

/// The block, after those around it.
fn lineage<'a>(top: &'a Directive, path: &'a str) -> Result<Vec<&'a Directive>> {
    let mut lineage = vec![top];
    let mut block = top;
    for (name, choice) in block_path(path)? {
        block = match block.choose(name, Some(&choice))?[..] {
            [only] => only,
            _ => {
                return Err(error!(
                    Invalid,
                    "several {name} blocks have that name; give the number of one"
                ));
            }
        };
        lineage.push(block);
    }
    Ok(lineage)
}

fn is_replaced(old: &Directive, values: &BTreeMap<String, String>) -> bool {
    let Some(value) = values.get(&old.name) else {
        return false;
    };
    let first_words = old.arguments.first().zip(value.split_whitespace().next());
    let is_in_a_list = LISTS.iter().any(|list| list.contains(&old.name.as_str()));
    !is_in_a_list || first_words.is_some_and(|(old, new)| old.eq_ignore_ascii_case(new))
}

pub fn set(
    text: &[u8],
    top: &Directive,
    path: &str,
    values: &BTreeMap<String, String>,
) -> Result<Vec<u8>> {
    let lineage = lineage(top, path)?;
    let block = lineage[lineage.len() - 1];
    let replaced = block.children.iter().filter(|old| is_replaced(old, values));
    let mut splices: Vec<_> = replaced.map(|old| (old.span.clone(), Vec::new())).collect();
    for list in LISTS {
        let is_set = list.iter().any(|name| values.contains_key(*name));
        if is_set && block.among(list).next().is_none() {
            let kept = syntax::inherited(&lineage, list).filter(|old| !is_replaced(old, values));
            let copies = kept.flat_map(|old| text[old.span.clone()].iter().copied());
            splices.push((block.end(), copies.collect()));
        }
    }
    for (name, value) in values {
        let place = if ORDERED.contains(&name.as_str()) {
            block.start()
        } else {
            block.end()
        };
        let words: Vec<_> = value.split_whitespace().map(quote).collect();
        splices.push((
            place,
            format!("\n{name} {};\n", words.join(" ")).into_bytes(),
        ));
    }
    Ok(syntax::spliced(text, splices))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::faults::nginx::parser::parse;

    const TEXT: &[u8] =
        b"gzip on; http { server { listen 1; listen 2; } server { server_name a b; \
        location = /x { deny 10.0.0.1; add_header A 1; add_header B 2; } } \
        allow 10.0.0.0/8; deny all; } # end";

    fn edited(path: &str, values: &[(&str, &str)]) -> Result<String> {
        let values = values
            .iter()
            .map(|(name, value)| (name.to_string(), value.to_string()));
        let top = parse(TEXT).unwrap();
        let edited = set(TEXT, &top, path, &values.collect())?;
        parse(&edited).unwrap();
        let edited = String::from_utf8(edited).unwrap();
        Ok(edited.split_whitespace().collect::<Vec<_>>().join(" "))
    }

    #[test]
    fn a_directive_replaces_its_like_and_nothing_else() {
        let global = edited("global", &[("gzip", "off")]).unwrap();
        assert!(global.starts_with("http {") && global.ends_with("# end gzip \"off\";"));
        let server = edited("http.server[0]", &[("listen", "3 ssl")]).unwrap();
        assert!(
            server.contains("server { listen \"3\" \"ssl\"; } server"),
            "{server}"
        );
        let values = [("add_header", "a 3"), ("deny", "all")];
        let location = edited("http.server[b].location[/x]", &values).unwrap();
        let expected = "{ deny \"all\"; deny 10.0.0.1; add_header B 2; add_header \"a\" \"3\"; }";
        assert!(location.contains(expected), "{location}");
    }

    #[test]
    fn a_list_keeps_what_the_block_had_inherited() {
        let server = edited("http.server[0]", &[("deny", "10.0.0.5")]).unwrap();
        let expected = "{ deny \"10.0.0.5\"; listen 1; listen 2; allow 10.0.0.0/8;deny all;}";
        assert!(server.contains(expected), "{server}");
    }

    #[test]
    fn an_unknown_block_is_refused() {
        for path in ["stream", "http.server[2]", "http.server[c]"] {
            let error = edited(path, &[("gzip", "off")]).unwrap_err();
            assert!(
                error.message.contains("the configuration has no"),
                "{error}"
            );
        }
    }
}
