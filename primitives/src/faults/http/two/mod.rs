//! HTTP/2 without TLS. Each stream is passed on by itself, with its flow control, trailers and
//! resets, over one connection to the server for each of a client's.

mod body;
mod exchange;

use std::future::poll_fn;
use std::io;
use std::pin::pin;
use std::task::Poll;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use tokio::net::TcpStream;

use super::rule::Rule;
use crate::intercept::Session;

const MAX_STREAMS: u32 = 1000;
const MAX_HEADER_BYTES: u32 = 256 << 10;

/// What the proxy holds for a slow reader. The connection's window is many streams' worth, so that
/// a few that are held do not stall the others.
const STREAM_WINDOW: u32 = 128 << 10;
const CONNECTION_WINDOW: u32 = 16 << 20;

pub async fn relay(
    client: &mut TcpStream,
    server: &mut TcpStream,
    rule: &Rule,
    session: &Session,
) -> io::Result<()> {
    serve(client, server, rule, session)
        .await
        .map_err(io::Error::other)
}

async fn serve(
    client: &mut TcpStream,
    server: &mut TcpStream,
    rule: &Rule,
    session: &Session,
) -> Result<(), h2::Error> {
    let (mut onward, upstream) = h2::client::Builder::new()
        .enable_push(false)
        .initial_window_size(STREAM_WINDOW)
        .initial_connection_window_size(CONNECTION_WINDOW)
        .max_header_list_size(MAX_HEADER_BYTES)
        .max_concurrent_reset_streams(MAX_STREAMS as usize)
        .handshake(server)
        .await?;
    let mut downstream = h2::server::Builder::new()
        .initial_window_size(STREAM_WINDOW)
        .initial_connection_window_size(CONNECTION_WINDOW)
        .max_header_list_size(MAX_HEADER_BYTES)
        .max_concurrent_streams(MAX_STREAMS)
        // A client may well cancel all of its calls at once.
        .max_pending_accept_reset_streams(MAX_STREAMS as usize)
        .max_concurrent_reset_streams(MAX_STREAMS as usize)
        .handshake(client)
        .await?;

    let mut upstream = pin!(upstream);
    let mut has_ended = pin!(session.ended());
    let mut exchanges = FuturesUnordered::new();
    let mut is_server_connected = true;
    let mut is_closing = false;
    loop {
        // A GOAWAY wakes this task through the connection, and then shows here.
        let is_server_closing = poll_fn(|context| match onward.poll_ready(context) {
            Poll::Ready(Err(_)) => Poll::Ready(()),
            _ => Poll::Pending,
        });
        let must_close = tokio::select! {
            biased;
            Some(()) = exchanges.next() => false,
            _ = &mut upstream, if is_server_connected => {
                is_server_connected = false;
                true
            }
            () = is_server_closing, if !is_closing => true,
            () = &mut has_ended, if !is_closing => true,
            accepted = downstream.accept() => {
                let Some((request, respond)) = accepted.transpose()? else {
                    return Ok(());
                };
                exchanges.push(exchange::run(request, respond, onward.clone(), rule, session));
                false
            }
        };
        if must_close && !is_closing {
            // The client finishes its calls here, and makes new ones on a new connection.
            downstream.graceful_shutdown();
            is_closing = true;
        }
    }
}
