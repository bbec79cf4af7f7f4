//! Queries over TCP, on a connection that has been diverted to the worker.

use std::cell::Cell;
use std::io;
use std::pin::pin;
use std::time::Duration;

use futures_util::{Stream, TryStreamExt, stream};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::sync::Mutex;
use tokio::time::sleep;

use super::rule::{Rule, Treatment};
use crate::intercept::{Dial, Session};

/// On one connection. No more is read from it until one has been passed on.
const MAX_HELD: usize = 64;

/// How long the server has to answer the last queries, once the fault has ended.
const LAST_ANSWERS: Duration = Duration::from_millis(500);

/// Each message comes after its length. The stream ends with the connection.
fn messages(reader: impl AsyncRead + Unpin) -> impl Stream<Item = io::Result<Vec<u8>>> {
    stream::try_unfold(reader, async |mut reader| {
        let length = match reader.read_u16().await {
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => return Ok(None),
            length => length?,
        };
        let mut message = vec![0; length.into()];
        reader.read_exact(&mut message).await?;
        Ok(Some((message, reader)))
    })
}

async fn send(writer: &Mutex<impl AsyncWrite + Unpin>, message: &[u8]) -> io::Result<()> {
    let length = u16::try_from(message.len()).map_err(io::Error::other)?;
    writer
        .lock()
        .await
        .write_all(&[&length.to_be_bytes(), message].concat())
        .await
}

pub async fn relay(
    client: &mut TcpStream,
    server: &mut TcpStream,
    redial: impl Dial,
    rule: &Rule,
    session: &Session,
) -> io::Result<()> {
    let (from_client, to_client) = client.split();
    let (from_server, to_server) = server.split();
    let to_client = Mutex::new(to_client);
    let to_server = Mutex::new(to_server);
    // A server soon closes a connection that is silent. A client whose query was withheld must not
    // hear of that.
    let has_withheld = Cell::new(false);
    let has_server_closed = Cell::new(false);

    let forward = async |query: &[u8]| {
        if !has_server_closed.get() {
            return send(&to_server, query).await;
        }
        let mut server = redial().await?;
        send(&Mutex::new(&mut server), query).await?;
        let answer = pin!(messages(&mut server)).try_next().await?;
        send(&to_client, &answer.ok_or(io::ErrorKind::UnexpectedEof)?).await
    };
    let treat = async |query: Vec<u8>| match rule.treat(&query, session) {
        Treatment::Pass => forward(&query).await,
        Treatment::Hold(hit, delay) => {
            has_withheld.set(true);
            hit.hold(delay).await;
            forward(&query).await
        }
        Treatment::Drop(hit) => {
            has_withheld.set(true);
            hit.count();
            Ok(())
        }
        Treatment::Reply(hit, reply) => {
            hit.count();
            send(&to_client, &reply).await
        }
    };
    let has_client_closed = Cell::new(false);
    let queries = async {
        // Side by side, so that a query that is held does not hold up the next.
        messages(from_client)
            .try_for_each_concurrent(MAX_HELD, treat)
            .await?;
        has_client_closed.set(true);
        if !has_server_closed.get() {
            to_server.lock().await.shutdown().await?;
            std::future::pending::<()>().await;
        }
        Ok(())
    };
    let answers = async {
        let mut answers = pin!(messages(from_server));
        while let Some(answer) = answers.try_next().await? {
            send(&to_client, &answer).await?;
        }
        has_server_closed.set(true);
        if has_withheld.get() && !has_client_closed.get() {
            std::future::pending::<()>().await;
        }
        Ok(())
    };
    let end = async {
        session.ended().await;
        sleep(LAST_ANSWERS).await;
    };
    tokio::select! {
        result = queries => result,
        result = answers => result,
        () = end => Ok(()),
    }
}
