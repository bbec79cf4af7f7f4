//! What `nginx-response` makes of a configuration.
//!
//! A `map` matches the path together with the time, so nginx stops matching at the deadline by
//! itself. Each server sends what matches to a location of ours, which answers and counts.

use std::time::SystemTime;

use faultd_proto::nginx::{Choice, REDIRECTS};
use faultd_proto::v1::{NginxResponseFault, NginxSelector};

use super::master::Master;
use super::swap::{Draft, Edit};
use super::syntax::{self, Directive, quote};
use crate::Result;
use crate::fault::{Planning, tag};
use crate::storage::Counter;

/// nginx reads no word of more than 4096 bytes, and quoting can double one.
const PIECE_BYTES: usize = 1500;

/// A block that has one of these inherits none, so ours repeats the server's.
const INHERITED: [&str; 2] = ["access_log", "add_header"];

/// Matches `$msec` before `deadline`, digit by digit.
fn before(deadline: SystemTime) -> String {
    let time = deadline
        .duration_since(SystemTime::UNIX_EPOCH)
        .unwrap_or_default();
    let limit = format!("{}.{:03}", time.as_secs(), time.subsec_millis());
    let mut earlier = Vec::new();
    for (place, digit) in limit.char_indices() {
        if let Some(digit @ 1..) = digit.to_digit(10) {
            earlier.push(format!("{}[0-{}]", &limit[..place], digit - 1));
        }
    }
    format!("(?:{})[0-9.]*", earlier.join("|"))
}

/// Matches `$uri`, which is decoded.
fn path_pattern(glob: &str) -> String {
    let mut pattern = String::new();
    for part in glob.split_inclusive(['*', '?']) {
        let literal = part.trim_end_matches(['*', '?']);
        for byte in percent_encoding::percent_decode_str(literal) {
            if byte.is_ascii_alphanumeric() || byte == b'/' {
                pattern.push(byte.into());
            } else {
                pattern += &format!("\\x{byte:02x}");
            }
        }
        pattern += match &part[literal.len()..] {
            "*" => ".*",
            "?" => ".",
            _ => "",
        };
    }
    pattern
}

/// Our variables, which are declared in the `http` block.
struct Variables {
    prefix: String,
    declarations: Vec<String>,
}

impl Variables {
    /// A word whose value is exactly `text`. nginx has no escape for a `$`, but `geo` expands none.
    fn literal(&mut self, text: &str) -> String {
        if !text.is_empty() && text.len() <= PIECE_BYTES && !text.contains('$') {
            return quote(text);
        }
        // Even an empty text needs one, or nginx would send its own error page.
        let mut word = String::new();
        let mut rest = text;
        while word.is_empty() || !rest.is_empty() {
            let (piece, later) = rest.split_at(rest.floor_char_boundary(PIECE_BYTES));
            let name = format!("{}_{}", self.prefix, self.declarations.len());
            self.declarations
                .push(format!("geo ${name} {{ default {}; }}\n", quote(piece)));
            word += &format!("${{{name}}}");
            rest = later;
        }
        quote(&word)
    }
}

/// The directives of our location that give the answer.
fn answer(fault: &NginxResponseFault, variables: &mut Variables) -> String {
    let is_redirect = REDIRECTS.contains(&fault.status);
    let mut content_type = "text/plain";
    let mut text = &fault.body;
    // The real location may take a larger upload than the server does.
    let mut directives = "client_max_body_size 0;\n".to_owned();
    for (name, value) in &fault.headers {
        match name.to_ascii_lowercase().as_str() {
            "content-type" => content_type = value,
            "location" if is_redirect => text = value,
            _ => {
                let value = variables.literal(value);
                directives += &format!("add_header {} {value} always;\n", quote(name));
            }
        }
    }
    directives += &format!("types {{ }}\ndefault_type {};\n", quote(content_type));
    directives + &format!("return {} {};\n", fault.status, variables.literal(text))
}

fn inherited(text: &[u8], http: &Directive, server: &Directive) -> Vec<u8> {
    let mut copied = Vec::new();
    for name in INHERITED {
        let found: Vec<_> =
            syntax::inherited(&[http, server], std::slice::from_ref(&name)).collect();
        if found.iter().any(|found| found.arguments == ["off"]) {
            continue;
        }
        // One that comes later may name a format that nginx does not know yet.
        for found in found
            .iter()
            .filter(|found| found.span.end < server.span.end)
        {
            copied.extend(&text[found.span.clone()]);
        }
    }
    copied
}

impl Edit for NginxResponseFault {
    const NAME: &str = "nginx-response";
    const COUNTS_HITS: bool = true;

    fn selector(&self) -> Option<&NginxSelector> {
        self.nginx.as_ref()
    }

    fn permit(&self, _planning: &Planning) -> Result<()> {
        Ok(())
    }

    fn changes(&self) -> Vec<String> {
        Vec::new()
    }

    fn edit(&self, _master: &Master, draft: &Draft) -> Result<Vec<u8>> {
        let top = draft.source.parse()?;
        let http = top.choose("http", None)?[0];
        let choice = (!self.server.is_empty()).then(|| Choice::new(&self.server));
        let name = format!("faultd_{}", tag(draft.uid));
        let mut variables = Variables {
            prefix: name.clone(),
            declarations: Vec::new(),
        };
        let answer = answer(self, &mut variables);
        let counter = Counter::path(draft.uid);

        let mut splices = vec![(http.start(), format!(" log_format {name} \"\";").into())];
        for server in http.choose("server", choice.as_ref())? {
            let diversion = format!(" if (${name}) {{ rewrite ^ /{name} last; }}");
            splices.push((server.start(), diversion.into()));
            let mut location = format!("location = /{name} {{ internal;\n").into_bytes();
            location.extend(inherited(&draft.source.text, http, server));
            location.extend(format!("\naccess_log {counter} {name};\n{answer}}}\n").bytes());
            splices.push((server.end(), location));
        }
        // They go last, because nginx takes no map_hash_bucket_size after the first map.
        let mut ending = variables.declarations.concat();
        ending += &format!("map \"$msec $uri\" ${name} {{ default 0;\n");
        for path in &self.paths {
            let pattern = format!("~(?s)^{} {}\\z", before(draft.deadline), path_pattern(path));
            ending += &format!("{} 1;\n", quote(&pattern));
        }
        splices.push((http.end(), (ending + "}\n").into()));
        Ok(syntax::spliced(&draft.source.text, splices))
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_path_is_text_but_for_its_wildcards() {
        assert_eq!(path_pattern("/a.b/*/%2A?$"), r"/a\x2eb/.*/\x2a.\x24");
    }

    proptest! {
        #![proptest_config(crate::seeded(200))]

        #[test]
        fn a_time_matches_exactly_before_the_deadline(
            limit in 1_700_000_000_000..2_100_000_000_000_u64,
            distance in prop_oneof![-20..20_i64, -100_000_000..100_000_000_i64],
        ) {
            let deadline = SystemTime::UNIX_EPOCH + Duration::from_millis(limit);
            let pattern = regex::Regex::new(&format!("^{}$", before(deadline))).unwrap();
            let now = limit.strict_add_signed(distance);
            let msec = format!("{}.{:03}", now / 1000, now % 1000);
            prop_assert_eq!(pattern.is_match(&msec), distance < 0);
        }
    }
}
