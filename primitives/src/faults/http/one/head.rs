//! The first line and the headers of an HTTP/1 message.

use bytes::Bytes;
use http::StatusCode;
use httparse::{EMPTY_HEADER, Header, ParserConfig, Status};

use crate::faults::http::fields::Fields;
use crate::faults::http::rule::Request;

/// A longer head is not understood, and passes with all that follows it.
const MAX_BYTES: usize = 64 << 10;
const MAX_HEADERS: usize = 256;

pub enum Parsed<T> {
    Whole(Head<T>),
    Partial,
    NotHttp,
}

pub struct Head<T> {
    pub message: T,
    /// The x of HTTP/1.x.
    pub minor_version: u8,
    /// How many bytes it took.
    pub length: usize,
}

pub struct Response {
    pub status: u16,
    pub fields: Fields,
}

/// With one copy of the bytes, which all the headers share.
fn fields_of(head: &[u8], headers: &[Header]) -> Fields {
    let copy = Bytes::copy_from_slice(head);
    let share = |part: &[u8]| match part.first().and_then(|first| head.element_offset(first)) {
        Some(start) => copy.slice(start..start + part.len()),
        None => Bytes::new(),
    };
    let shared = headers
        .iter()
        .map(|header| (share(header.name.as_bytes()), share(header.value)));
    Fields(shared.collect())
}

fn outcome<T>(
    bytes: &[u8],
    status: httparse::Result<usize>,
    head: impl FnOnce(usize) -> Option<Head<T>>,
) -> Parsed<T> {
    match status {
        Ok(Status::Complete(length)) => head(length).map_or(Parsed::NotHttp, Parsed::Whole),
        Ok(Status::Partial) if bytes.len() < MAX_BYTES => Parsed::Partial,
        Ok(Status::Partial) | Err(_) => Parsed::NotHttp,
    }
}

pub fn parse_request(bytes: &[u8]) -> Parsed<Request> {
    let mut headers = [EMPTY_HEADER; MAX_HEADERS];
    let mut parsed = httparse::Request::new(&mut headers);
    outcome(bytes, parsed.parse(bytes), |length| {
        let request = Request {
            method: parsed.method?.to_owned(),
            target: parsed.path?.to_owned(),
            fields: fields_of(&bytes[..length], parsed.headers),
        };
        Some(Head {
            message: request,
            minor_version: parsed.version?,
            length,
        })
    })
}

pub fn parse_response(bytes: &[u8]) -> Parsed<Response> {
    let mut headers = [EMPTY_HEADER; MAX_HEADERS];
    let mut parsed = httparse::Response::new(&mut headers);
    // What clients put up with.
    let status = ParserConfig::default()
        .allow_obsolete_multiline_headers_in_responses(true)
        .allow_spaces_after_header_name_in_responses(true)
        .parse_response(&mut parsed, bytes);
    outcome(bytes, status, |length| {
        let response = Response {
            status: parsed.code?,
            fields: fields_of(&bytes[..length], parsed.headers),
        };
        Some(Head {
            message: response,
            minor_version: parsed.version?,
            length,
        })
    })
}

fn encode(first_line: String, fields: &Fields) -> Vec<u8> {
    let mut bytes = first_line.into_bytes();
    for (name, value) in &fields.0 {
        bytes.extend([b"\r\n", &name[..], b": ", &value[..]].concat());
    }
    bytes.extend(b"\r\n\r\n");
    bytes
}

pub fn encode_request(request: &Request, minor_version: u8) -> Vec<u8> {
    let line = format!(
        "{} {} HTTP/1.{minor_version}",
        request.method, request.target
    );
    encode(line, &request.fields)
}

pub fn encode_response(status: u16, fields: &Fields, minor_version: u8) -> Vec<u8> {
    let reason = StatusCode::from_u16(status)
        .ok()
        .and_then(|code| code.canonical_reason());
    let line = format!(
        "HTTP/1.{minor_version} {status} {}",
        reason.unwrap_or_default()
    );
    encode(line, fields)
}
