//! HTTP/1. Requests and responses are followed side by side, so pipelining, early responses and
//! half-closed connections work as they do without the proxy. A message that the fault does not
//! change is passed on byte for byte.

mod body;
mod flow;
mod head;
mod requests;
mod responses;

use std::cell::Cell;
use std::io;
use std::pin::pin;

use bytes::BytesMut;
use tokio::net::TcpStream;
use tokio::sync::{mpsc, oneshot};

use self::flow::{Flow, Stop};
use super::rule::Rule;
use crate::intercept::{Dial, Hit, Session};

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
    /// Nothing, for the fault's delay. Then the request is handed back.
    Delay(Hit<'a>, oneshot::Sender<Hit<'a>>),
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

/// What both directions of one connection share.
struct Connection<'a> {
    rule: &'a Rule,
    session: &'a Session,
    is_counted: Cell<bool>,
}

impl Connection<'_> {
    /// Counts the connection as not understood, once.
    fn give_up(&self) -> Stop {
        if !self.is_counted.replace(true) {
            self.session.note(|tally| tally.unknown += 1);
        }
        Stop::NotHttp
    }
}

/// Why the responses are no longer followed.
enum Closing<'a> {
    /// The proxy ends the connection between two requests.
    Now,
    /// The server has closed its end, and the client may still be sending.
    WithClient,
    /// The server has given up waiting for this request, which was held.
    Redial(Hit<'a>),
}

pub async fn relay(
    client: &mut TcpStream,
    server: &mut TcpStream,
    redial: impl Dial,
    rule: &Rule,
    session: &Session,
) -> io::Result<()> {
    let connection = Connection {
        rule,
        session,
        is_counted: Cell::new(false),
    };
    let mut held = None;
    let mut unsent = BytesMut::new();
    loop {
        let (mut up, mut down) = flows(client, server);
        up.swap_pending(&mut unsent);
        let Closing::Redial(hit) = follow(&mut up, &mut down, held, &connection).await? else {
            return Ok(());
        };
        up.swap_pending(&mut unsent);
        held = Some(hit);
        *server = Box::pin(redial()).await?;
    }
}

/// `held` is for the first request, if that has had its delay already.
async fn follow<'a>(
    up: &mut Flow<'_>,
    down: &mut Flow<'_>,
    held: Option<Hit<'a>>,
    connection: &Connection<'a>,
) -> io::Result<Closing<'a>> {
    // Boxed, because the channel makes room for many at once.
    let (due, next_due) = mpsc::channel::<Box<Due>>(MAX_PIPELINED);
    let mut upload = pin!(async {
        let stop = requests::follow(up, due, held, connection).await;
        finish_upload(up, stop).await
    });
    let mut download = pin!(async {
        match responses::follow(down, next_due, connection).await {
            Ok(closing) => Ok(closing),
            Err(stop) => down.finish(stop).await.map(|()| Closing::WithClient),
        }
    });
    tokio::select! {
        biased;
        result = &mut upload => {
            result?;
            download.await
        }
        closing = &mut download => {
            let closing = closing?;
            if let Closing::WithClient = closing {
                upload.await?;
            }
            Ok(closing)
        }
    }
}

/// A server that takes no more may have said why, and the client is still to hear that.
async fn finish_upload(up: &mut Flow<'_>, stop: Stop) -> io::Result<()> {
    match up.finish(stop).await {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result,
    }
}

/// Passes both directions on, unread.
pub async fn tunnel(client: &mut TcpStream, server: &mut TcpStream) -> io::Result<()> {
    let (mut up, mut down) = flows(client, server);
    tokio::try_join!(
        finish_upload(&mut up, Stop::NotHttp),
        down.finish(Stop::NotHttp)
    )?;
    Ok(())
}
