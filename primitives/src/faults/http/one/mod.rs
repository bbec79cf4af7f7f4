//! HTTP/1. Requests and responses are followed side by side, so pipelining, early responses and
//! half-closed connections work as they do without the proxy. A message that the fault does not
//! change is passed on byte for byte.

mod body;
mod flow;
mod head;
mod requests;
mod responses;

use std::io;
use std::pin::pin;

use tokio::net::TcpStream;
use tokio::sync::{mpsc, oneshot};

use self::flow::{Flow, Stop};
use super::rule::Rule;
use crate::intercept::{Hit, Session};

/// No more is read from a client that has this many requests unanswered.
const MAX_PIPELINED: usize = 32;

/// What the client is to get next.
enum Due<'a> {
    Response(Asked<'a>),
    /// An answer of the fault's own.
    Reply {
        hit: Hit<'a>,
        bytes: Vec<u8>,
        closes: bool,
    },
    Abort(Hit<'a>),
}

/// What must be known of a request to read its response.
struct Asked<'a> {
    hit: Option<Hit<'a>>,
    is_head: bool,
    is_connect: bool,
    /// For one that asks to leave HTTP: where to say that the server has declined.
    declined: Option<oneshot::Sender<()>>,
}

fn flows<'a>(client: &'a mut TcpStream, server: &'a mut TcpStream) -> (Flow<'a>, Flow<'a>) {
    let (from_client, to_client) = client.split();
    let (from_server, to_server) = server.split();
    (
        Flow::new(from_client, to_server),
        Flow::new(from_server, to_client),
    )
}

pub async fn relay(
    client: &mut TcpStream,
    server: &mut TcpStream,
    rule: &Rule,
    session: &Session,
) -> io::Result<()> {
    let (mut up, mut down) = flows(client, server);
    // Boxed, because the channel makes room for many at once.
    let (due, next_due) = mpsc::channel::<Box<Due>>(MAX_PIPELINED);
    let mut upload = pin!(async {
        let stop = requests::follow(&mut up, due, rule, session).await;
        up.finish(stop).await
    });
    let mut download = pin!(async {
        match responses::follow(&mut down, next_due, rule, session).await {
            Ok(()) => Ok(Closing::Now),
            Err(stop) => down.finish(stop).await.map(|()| Closing::WithClient),
        }
    });
    tokio::select! {
        biased;
        result = &mut upload => {
            result?;
            download.await?;
            Ok(())
        }
        closing = &mut download => match closing? {
            Closing::Now => Ok(()),
            Closing::WithClient => upload.await,
        },
    }
}

enum Closing {
    /// The proxy ends the connection between two requests.
    Now,
    /// The server has closed its end, and the client may still be sending.
    WithClient,
}

/// Passes both directions on, unread.
pub async fn tunnel(client: &mut TcpStream, server: &mut TcpStream) -> io::Result<()> {
    let (mut up, mut down) = flows(client, server);
    tokio::try_join!(up.finish(Stop::NotHttp), down.finish(Stop::NotHttp))?;
    Ok(())
}
