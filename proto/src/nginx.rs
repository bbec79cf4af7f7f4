//! What an nginx fault may ask for. A configuration can run code as the master's user, so only
//! listed directives are allowed, and only plain words as their values.

use crate::calls::{near_names, suggestion};
use crate::text::quoted;
use crate::v1::{NginxConfigFault, NginxResponseFault};
use crate::{Invalid, files, http, invalid};

/// None of them names a file, a module or a program.
pub const DIRECTIVES: [&str; 59] = [
    "add_header",
    "allow",
    "chunked_transfer_encoding",
    "client_body_buffer_size",
    "client_body_timeout",
    "client_header_buffer_size",
    "client_header_timeout",
    "client_max_body_size",
    "default_type",
    "deny",
    "etag",
    "expires",
    "fastcgi_connect_timeout",
    "fastcgi_read_timeout",
    "fastcgi_send_timeout",
    "grpc_connect_timeout",
    "grpc_read_timeout",
    "grpc_send_timeout",
    "gzip",
    "gzip_comp_level",
    "keepalive",
    "keepalive_requests",
    "keepalive_time",
    "keepalive_timeout",
    "large_client_header_buffers",
    "limit_conn",
    "limit_conn_status",
    "limit_rate",
    "limit_rate_after",
    "limit_req",
    "limit_req_status",
    "listen",
    "proxy_buffer_size",
    "proxy_buffering",
    "proxy_buffers",
    "proxy_connect_timeout",
    "proxy_hide_header",
    "proxy_http_version",
    "proxy_next_upstream",
    "proxy_next_upstream_timeout",
    "proxy_next_upstream_tries",
    "proxy_pass",
    "proxy_read_timeout",
    "proxy_send_timeout",
    "proxy_set_header",
    "proxy_timeout",
    "reset_timedout_connection",
    "resolver_timeout",
    "return",
    "send_timeout",
    "sendfile",
    "server_name",
    "ssl_ciphers",
    "ssl_protocols",
    "tcp_nodelay",
    "uwsgi_read_timeout",
    "worker_connections",
    "worker_processes",
    "worker_rlimit_nofile",
];

/// nginx takes the text of a `return` with such a status for its Location.
pub const REDIRECTS: [u32; 5] = [301, 302, 303, 307, 308];

/// They would end a directive, open a block, or start a variable, a string or a comment.
const SYNTAX: &str = ";{}$\"'\\#";

/// Any other sets an option of the socket, which would outlive the fault.
const OF_LISTEN: [&str; 4] = ["default_server", "http2", "proxy_protocol", "ssl"];

/// The body of any other block is data or code, and no list of directives.
const BLOCKS: [&str; 8] = [
    "events",
    "http",
    "stream",
    "server",
    "upstream",
    "location",
    "if",
    "limit_except",
];

/// More would take all of a node's memory.
const MAX_WORKERS: u32 = 128;
const MAX_CONNECTIONS: u32 = 100_000;

/// Which of a block's children of one name is meant.
#[derive(Debug, PartialEq)]
pub enum Choice {
    /// From 0.
    Number(usize),
    /// A server's name, a location's path, or an upstream's name.
    Named(String),
}

impl Choice {
    pub fn new(text: &str) -> Self {
        match text.parse() {
            Ok(number) => Self::Number(number),
            Err(_) => Self::Named(text.to_owned()),
        }
    }
}

/// The steps from the top of a configuration down to a block.
pub fn block_path(text: &str) -> Result<Vec<(&str, Choice)>, Invalid> {
    let mistake = || {
        invalid!(
            "{} is not a block; write global, or a path such as http.server[0].location[/api]",
            quoted(text)
        )
    };
    let mut steps = Vec::new();
    if matches!(text, "global" | "main") {
        return Ok(steps);
    }
    let mut rest = text;
    loop {
        let length = rest.find(['.', '[']).unwrap_or(rest.len());
        let (name, after) = rest.split_at(length);
        let (choice, after) = match after.strip_prefix('[') {
            Some(inside) => inside.split_once(']').ok_or_else(mistake)?,
            None => ("0", after),
        };
        if !BLOCKS.contains(&name) || choice.is_empty() {
            return Err(mistake());
        }
        steps.push((name, Choice::new(choice)));
        if after.is_empty() {
            return Ok(steps);
        }
        rest = after.strip_prefix('.').ok_or_else(mistake)?;
    }
}

fn check_directive(name: &str, value: &str) -> Result<(), Invalid> {
    if !DIRECTIVES.contains(&name) {
        let near = near_names(name, DIRECTIVES.map(str::to_owned));
        return Err(invalid!(
            "{} is not an allowed directive{}",
            quoted(name),
            suggestion(&near, "the manual's page on nginx lists those that are")
        ));
    }
    if value.trim().is_empty() {
        return Err(invalid!("{name} has no value; write {name}=VALUE"));
    }
    let is_syntax = |c: &char| SYNTAX.contains(*c) || c.is_control();
    if let Some(found) = value.chars().find(is_syntax) {
        return Err(invalid!(
            "the value of {name} has {}, which nginx would not take for text; give plain words",
            quoted(&found.to_string())
        ));
    }
    if value.to_ascii_lowercase().contains("unix:") {
        return Err(invalid!(
            "a Unix socket is a file, which {name} may not name here; give an address and a port"
        ));
    }
    let mut parameters = value.split_whitespace().skip(1);
    if name == "listen" && !parameters.all(|word| OF_LISTEN.contains(&word)) {
        return Err(invalid!(
            "a socket's options would outlive the fault; after its address, give listen only {}",
            OF_LISTEN.join(", ")
        ));
    }
    let most = match name {
        "worker_processes" if value.trim() != "auto" => MAX_WORKERS,
        "worker_connections" => MAX_CONNECTIONS,
        _ => return Ok(()),
    };
    match value.trim().parse::<u32>() {
        Ok(number) if (1..=most).contains(&number) => Ok(()),
        _ => Err(invalid!("{name} is out of range; give 1 to {most}")),
    }
}

pub(crate) fn check_config(fault: &NginxConfigFault) -> Result<(), Invalid> {
    files::refuse_climbing(&fault.file)?;
    for (name, value) in &fault.directives {
        check_directive(name, value).map_err(|error| error.at("set"))?;
    }
    Ok(())
}

pub(crate) fn check_response(fault: &NginxResponseFault) -> Result<(), Invalid> {
    http::check_headers(&fault.headers).map_err(|error| error.at("header"))?;
    for name in fault.headers.keys() {
        http::refuse_framing(name)?;
    }
    let status = fault.status;
    let is_redirect = REDIRECTS.contains(&status);
    if !fault.body.is_empty() && (is_redirect || !http::status_has_body(status)) {
        return Err(invalid!(
            "nginx sends no given body with a {status}; leave that out"
        ));
    }
    let mut names = fault.headers.keys();
    if is_redirect && !names.any(|name| name.eq_ignore_ascii_case("location")) {
        return Err(invalid!(
            "a {status} must say where to go; give the header Location"
        ));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_is_named_by_numbers_or_names() {
        assert_eq!(block_path("global").unwrap(), []);
        assert_eq!(
            block_path("http.server[www.example.com].location[2]").unwrap(),
            [
                ("http", Choice::Number(0)),
                ("server", Choice::Named("www.example.com".into())),
                ("location", Choice::Number(2)),
            ]
        );
        for text in [
            "http.",
            ".http",
            "http[0",
            "http[]",
            "http[0]x",
            "http.map",
            "http.access_by_lua_block",
        ] {
            assert!(block_path(text).is_err(), "{text}");
        }
    }

    #[test]
    fn a_directive_is_listed_and_its_value_is_plain_words() {
        for (name, value) in [
            ("listen", "8899 ssl"),
            ("proxy_pass", "http://10.0.0.7:81/a"),
        ] {
            assert_eq!(check_directive(name, value), Ok(()));
        }
        for (name, value) in [
            ("load_module", "a.so"),
            ("access_log", "/etc/passwd"),
            ("root", "/"),
            ("gzip", "on; load_module a.so"),
            ("gzip", "on }"),
            ("gzip", "on\nuser root"),
            ("gzip", " "),
            ("return", "200 $document_root"),
            ("listen", "UNIX:/etc/a"),
            ("proxy_pass", "http://unix:/run/docker.sock"),
            ("listen", "80 rcvbuf=1k"),
            ("worker_processes", "0"),
        ] {
            assert!(check_directive(name, value).is_err(), "{name} {value}");
        }
    }
}
