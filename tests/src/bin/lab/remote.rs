//! A shell on the node for the cluster tests, which run beside the VM in a private network.

use std::io::{Read, Write};
use std::net::TcpListener;

use faultd_tests::command::try_shell;

/// Each connection sends a script, and gets its status and its output as JSON.
pub fn serve(address: &str) {
    faultd_tests::require_lab();
    for mut stream in TcpListener::bind((address, 7000))
        .expect("the node's address")
        .incoming()
        .flatten()
    {
        std::thread::spawn(move || {
            let mut script = String::new();
            stream.read_to_string(&mut script)?;
            let finished = try_shell(&script);
            stream.write_all(
                serde_json::json!([finished.code, finished.stdout, finished.stderr])
                    .to_string()
                    .as_bytes(),
            )
        });
    }
}
