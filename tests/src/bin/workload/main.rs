//! The only file in the lab's image, which has no shell.
//!
//!   workload                    sleeps, as a sandbox does
//!   workload app PORT           takes orders over UDP, and answers HTTP on the same port
//!   workload call ADDRESS PATH  makes an HTTP request and prints the answer; $NAME in PATH is expanded
//!   workload time ADDRESS       prints how many milliseconds a TCP connection takes
//!   workload resolve HOST:PORT  prints the host's addresses
//!   workload date               prints the seconds since 1970
//!   workload obey ORDER...      carries out one of the app's orders
//!   workload spin               uses all the CPU that it gets
//!   workload exit CODE TEXT...  prints the text and exits

mod sidecar;

use std::io::{Read, Result, Write};
use std::net::{TcpListener, TcpStream, ToSocketAddrs, UdpSocket};
use std::os::unix::process::CommandExt;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use tokio::signal::unix::{SignalKind, signal};

/// What it exits with on SIGTERM.
const GRACEFUL: i32 = 42;

static SPINNING: AtomicBool = AtomicBool::new(false);
static STUBBORN: AtomicBool = AtomicBool::new(false);
static SIGNALS: AtomicU32 = AtomicU32::new(0);

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["app", port] => app(port),
        ["call", address, path] => {
            let path = std::env::vars().fold(path.to_owned(), |path, (name, value)| {
                path.replace(&format!("${name}"), value.trim())
            });
            writeln!(std::io::stdout(), "{}", call(address, &path)?)
        }
        ["time", address] => {
            let start = Instant::now();
            TcpStream::connect_timeout(
                &address.parse().map_err(std::io::Error::other)?,
                Duration::from_secs(2),
            )?;
            writeln!(std::io::stdout(), "{}", start.elapsed().as_millis())
        }
        ["resolve", name] => {
            let mut found = name.to_socket_addrs()?;
            found.try_for_each(|address| writeln!(std::io::stdout(), "{}", address.ip()))
        }
        ["date"] => {
            let since = SystemTime::UNIX_EPOCH
                .elapsed()
                .map_err(std::io::Error::other)?;
            writeln!(std::io::stdout(), "{}", since.as_secs())
        }
        ["obey", ref order @ ..] => {
            let answer = obey(&order.join(" ")).unwrap_or_else(|error| format!("error: {error}"));
            writeln!(std::io::stdout(), "{answer}")
        }
        ["spin"] => loop {
            std::hint::spin_loop();
        },
        ["exit", code, ref text @ ..] => {
            println!("{}", text.join(" "));
            std::process::exit(code.parse().map_err(std::io::Error::other)?)
        }
        _ => loop {
            thread::park();
        },
    }
}

/// The body of the answer.
fn call(address: &str, path: &str) -> Result<String> {
    let mut stream = TcpStream::connect(address)?;
    let mut answer = String::new();
    stream.write_all(format!("GET {path} HTTP/1.0\r\n\r\n").as_bytes())?;
    stream.read_to_string(&mut answer)?;
    Ok(answer.rsplit("\r\n").next().unwrap_or_default().to_owned())
}

fn app(port: &str) -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    let (mut counted, mut terminate) = runtime.block_on(async {
        Result::Ok((
            signal(SignalKind::user_defined1())?,
            signal(SignalKind::terminate())?,
        ))
    })?;
    let socket = UdpSocket::bind(format!("[::]:{port}"))?;
    let listener = TcpListener::bind(format!("[::]:{port}"))?;
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let _ = stream.set_read_timeout(Some(Duration::from_secs(1)));
            let _ = stream
                .read(&mut [0; 1024])
                .and_then(|_| stream.write_all(b"HTTP/1.0 200 OK\r\n\r\nok"));
        }
    });
    thread::spawn(move || {
        let mut order = [0; 256];
        while let Ok((length, sender)) = socket.recv_from(&mut order) {
            let answer = obey(&String::from_utf8_lossy(&order[..length]))
                .unwrap_or_else(|error| format!("error: {error}"));
            let _ = socket.send_to(answer.as_bytes(), sender);
        }
    });
    runtime.block_on(async {
        loop {
            tokio::select! {
                _ = counted.recv() => {
                    SIGNALS.fetch_add(1, Relaxed);
                }
                _ = terminate.recv() => if !STUBBORN.load(Relaxed) { std::process::exit(GRACEFUL) },
            }
        }
    })
}

/// The `native` tests name it.
#[inline(never)]
fn obey(order: &str) -> Result<String> {
    let amount = |text: &str| text.parse::<usize>().map_err(std::io::Error::other);
    match order.split(' ').collect::<Vec<_>>()[..] {
        ["signals"] => return Ok(SIGNALS.load(Relaxed).to_string()),
        ["answer"] => return Ok(true_answer().to_string()),
        ["ignore-term"] => STUBBORN.store(true, Relaxed),
        ["spin", percent] => {
            let busy = Duration::from_micros(200 * amount(percent)? as u64);
            SPINNING.store(true, Relaxed);
            thread::spawn(move || spin(busy));
        }
        ["rest"] => SPINNING.store(false, Relaxed),
        ["grow", mebibytes] => _ = std::hint::black_box(vec![1u8; amount(mebibytes)? << 20].leak()),
        ["thread"] => {
            let _ = thread::Builder::new().spawn(|| {})?.join();
        }
        ["proxy", port] => {
            let listener = TcpListener::bind(format!("0.0.0.0:{port}"))?;
            thread::spawn(move || sidecar::proxy(&listener));
        }
        ["forward-queries", port, server] => {
            let socket = UdpSocket::bind(format!("127.0.0.1:{port}"))?;
            let server = server.to_owned();
            thread::spawn(move || sidecar::forward_queries(&socket, &server));
        }
        ["call", address, path] => return call(address, path),
        ["resolve", name] => {
            let found: Vec<_> = (name, 0)
                .to_socket_addrs()?
                .map(|found| found.ip())
                .collect();
            return Ok(format!("{found:?}"));
        }
        ["spawn", name, port] => {
            let mut child = std::process::Command::new("/workload")
                .arg0(name)
                .args(["app", port])
                .spawn()?;
            thread::spawn(move || child.wait());
        }
        ["run", program, ref arguments @ ..] => {
            let mut child = std::process::Command::new(program)
                .args(arguments)
                .spawn()?;
            thread::spawn(move || child.wait());
        }
        ["crash"] => crash(),
        ["write", path, mebibytes] => {
            let start = Instant::now();
            let mut file = std::fs::File::create(path)?;
            let written = file
                .write_all(&vec![1; amount(mebibytes)? << 20])
                .and_then(|()| file.sync_all());
            std::fs::remove_file(path)?;
            written?;
            return Ok(start.elapsed().as_secs_f64().to_string());
        }
        _ => {}
    }
    Ok("ok".into())
}

/// The `native` tests make it return another.
#[inline(never)]
fn true_answer() -> i32 {
    std::hint::black_box(42)
}

/// Dies of a bad address. Rust's handler first puts the default action back.
#[allow(unsafe_code, reason = "the crash is the point")]
fn crash() {
    // SAFETY: nothing is mapped there, so the write never happens.
    unsafe { std::ptr::dangling_mut::<u8>().write_volatile(0) }
}

/// Uses `busy` of CPU time in every 20 ms.
fn spin(busy: Duration) {
    let used = || {
        Duration::try_from(rustix::time::clock_gettime(
            rustix::time::ClockId::ThreadCPUTime,
        ))
        .unwrap_or_default()
    };
    while SPINNING.load(Relaxed) {
        let end = Instant::now() + Duration::from_millis(20);
        let enough = used() + busy;
        while used() < enough {}
        thread::sleep(end.saturating_duration_since(Instant::now()));
    }
}
