//! HTTP/2 without TLS. Each stream is passed on by itself, with its flow control, trailers and
//! resets, over one connection to the server for each of a client's.

mod body;
mod exchange;

use std::future::poll_fn;
use std::io;
use std::pin::pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt};
use h2::Reason;
use tokio::net::TcpStream;
use tokio::time::timeout;

use super::rule::Rule;
use crate::intercept::Session;

const MAX_STREAMS: u32 = 1000;
const MAX_HEADER_BYTES: u32 = 256 << 10;

/// What the proxy holds for a slow reader. The connection has room for every stream's window, so
/// that those that are held do not stall the others.
const STREAM_WINDOW: u32 = 128 << 10;
const CONNECTION_WINDOW: u32 = MAX_STREAMS * STREAM_WINDOW;
const SEND_BUFFER_BYTES: usize = 32 << 10;

/// A server's settings are the first thing that it sends.
const SETTINGS_TIMEOUT: Duration = Duration::from_secs(5);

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
        .initial_max_send_streams(0)
        .initial_window_size(STREAM_WINDOW)
        .initial_connection_window_size(CONNECTION_WINDOW)
        .max_send_buffer_size(SEND_BUFFER_BYTES)
        // Small messages to a slow reader are no attack.
        .data_frame_budget(usize::MAX)
        .max_header_list_size(MAX_HEADER_BYTES)
        .max_concurrent_reset_streams(MAX_STREAMS as usize)
        .handshake(server)
        .await?;
    let mut upstream = Some(upstream);

    // A client that knows the server's limit opens another connection, where ours would queue.
    let allowed = poll_fn(|context| match poll_closed(&mut upstream, context) {
        Poll::Pending if onward.current_max_send_streams() == 0 => Poll::Pending,
        _ => Poll::Ready(onward.current_max_send_streams()),
    });
    let allowed = timeout(SETTINGS_TIMEOUT, allowed)
        .await
        .unwrap_or(usize::MAX);
    if upstream.is_none() {
        return Err(Reason::CONNECT_ERROR.into());
    }
    let mut downstream = h2::server::Builder::new()
        .initial_window_size(STREAM_WINDOW)
        .initial_connection_window_size(CONNECTION_WINDOW)
        .max_send_buffer_size(SEND_BUFFER_BYTES)
        .data_frame_budget(usize::MAX)
        .max_header_list_size(MAX_HEADER_BYTES)
        .max_concurrent_streams(MAX_STREAMS.min(allowed.try_into().unwrap_or(u32::MAX)))
        // A client may well cancel all of its calls at once.
        .max_pending_accept_reset_streams(MAX_STREAMS as usize)
        .max_concurrent_reset_streams(MAX_STREAMS as usize)
        .handshake(client)
        .await?;

    let mut has_ended = pin!(session.ended());
    let mut exchanges = FuturesUnordered::new();
    let mut is_closing = false;
    loop {
        // A GOAWAY wakes this task through the connection, and then shows in `onward`.
        let is_server_closing = poll_fn(|context| {
            let is_closed = poll_closed(&mut upstream, context).is_ready();
            let is_leaving = is_closed || matches!(onward.poll_ready(context), Poll::Ready(Err(_)));
            if is_leaving && !is_closing {
                Poll::Ready(())
            } else {
                Poll::Pending
            }
        });
        tokio::select! {
            biased;
            Some(result) = exchanges.next() => {
                result?;
                continue;
            }
            () = is_server_closing => {}
            () = &mut has_ended, if !is_closing => {}
            accepted = downstream.accept() => {
                let Some((request, respond)) = accepted.transpose()? else {
                    return Ok(());
                };
                exchanges.push(exchange::run(request, respond, onward.clone(), rule, session));
                continue;
            }
        }
        // The client finishes its calls here, and makes new ones on a new connection.
        downstream.graceful_shutdown();
        is_closing = true;
    }
}

/// Drives a connection. One that has closed is dropped, which is what fails its streams.
fn poll_closed(connection: &mut Option<impl Future + Unpin>, context: &mut Context) -> Poll<()> {
    if let Some(open) = connection {
        ready!(open.poll_unpin(context));
        *connection = None;
    }
    Poll::Ready(())
}
