//! HTTP clients in a pod's network: curl, and one that keeps its connection.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::process::Command;
use std::time::Duration;

use crate::command::{finish, words};
use crate::traffic::in_network;

#[derive(Debug)]
pub struct Fetched {
    /// curl's exit code.
    pub code: i32,
    /// 0 if there was no response.
    pub status: u16,
    pub seconds: f64,
    pub headers: String,
    pub body: String,
}

/// curl in the network of process `from`.
pub fn curl_command(from: u32, arguments: &str) -> Command {
    words(&format!(
        "nsenter -t {from} -n curl --silent --max-time 60 {arguments}"
    ))
}

pub fn curl(from: u32, arguments: &str) -> Fetched {
    let mut command = curl_command(from, arguments);
    command.args([
        "--write-out",
        "%{stderr}%{http_code} %{time_total} %{header_json}",
    ]);
    let finished = finish(&mut command);
    let [status, seconds, headers] = finished.stderr.splitn(3, ' ').collect::<Vec<_>>()[..] else {
        panic!("{finished:#?}");
    };
    Fetched {
        code: finished.code,
        status: status.parse().expect("a status"),
        seconds: seconds.parse().expect("a time"),
        headers: headers.to_owned(),
        body: finished.stdout,
    }
}

/// The statuses of several URLs, fetched by one curl.
pub fn statuses(from: u32, arguments: &str) -> Vec<u16> {
    let mut command = curl_command(from, arguments);
    let listed = finish(command.args(["--write-out", "%{stderr}%{http_code}\n"])).stderr;
    listed
        .lines()
        .map(|status| status.parse().expect("a status"))
        .collect()
}

pub fn connect(from: u32, to: SocketAddr) -> io::Result<TcpStream> {
    let stream = in_network(from, || {
        TcpStream::connect_timeout(&to, Duration::from_secs(10))
    })?;
    stream.set_read_timeout(Some(Duration::from_secs(10)))?;
    Ok(stream)
}

/// Makes a request and leaves the connection open. Returns the status.
pub fn get(mut stream: &TcpStream, path: &str) -> io::Result<u16> {
    stream.write_all(format!("GET {path} HTTP/1.1\r\nHost: site\r\n\r\n").as_bytes())?;
    let mut reader = BufReader::new(stream);
    let mut head = String::new();
    while !head.ends_with("\r\n\r\n") {
        if reader.read_line(&mut head)? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
    }
    let length = head
        .lines()
        .find_map(|line| line.strip_prefix("Content-Length: "));
    reader.read_exact(&mut vec![
        0;
        length
            .expect("a length")
            .parse()
            .expect("a number")
    ])?;
    Ok(head[9..12].parse().expect("a status"))
}

/// A connection that has carried a request, and now waits.
#[track_caller]
pub fn idle_connection(from: u32, to: SocketAddr) -> TcpStream {
    let stream = connect(from, to).expect("a connection");
    assert_eq!(get(&stream, "/quiet").expect("a response"), 200);
    stream
}

/// Whether a connection has been reset, as seen without sending anything on it.
pub fn is_reset(mut stream: &TcpStream) -> bool {
    stream
        .set_read_timeout(Some(Duration::from_millis(300)))
        .expect("a timeout");
    let read = stream.read(&mut [0]);
    stream
        .set_read_timeout(Some(Duration::from_secs(10)))
        .expect("a timeout");
    read.is_err_and(|error| {
        matches!(
            error.kind(),
            io::ErrorKind::ConnectionReset | io::ErrorKind::ConnectionAborted
        )
    })
}
