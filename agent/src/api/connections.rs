//! Bounds the open connections, so that clients cannot use up the descriptors that an undo needs.
//!
//! At the limit the connection that has been quiet longest is closed. Refusing the new one instead
//! would let idle clients keep a Halt out.

use std::io;
use std::pin::Pin;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, Weak};
use std::task::{Context, Poll};
use std::time::Instant;

use futures_util::task::AtomicWaker;
use futures_util::{Stream, StreamExt};
use rustix::process::{Resource, getrlimit};
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tonic::transport::server::Connected;

use crate::engine::locked;

/// For each listener. A connection takes about 13 KB.
const MAX_CONNECTIONS: usize = 2048;

struct Activity {
    last_heard: Mutex<Instant>,
    is_evicted: AtomicBool,
    task: AtomicWaker,
}

pub struct Connection<S> {
    stream: S,
    activity: Arc<Activity>,
}

/// Each listener gets a quarter of the descriptors, and the faults keep the other half.
pub fn limit() -> usize {
    let descriptors = getrlimit(Resource::Nofile).current.unwrap_or(u64::MAX);
    usize::try_from(descriptors / 4)
        .unwrap_or(usize::MAX)
        .min(MAX_CONNECTIONS)
}

pub fn bounded<S>(
    incoming: impl Stream<Item = S>,
    limit: usize,
) -> impl Stream<Item = io::Result<Connection<S>>> {
    let mut open = Vec::new();
    incoming.map(move |stream| {
        if open.len() >= limit {
            make_room(&mut open, limit);
        }
        let activity = Arc::new(Activity {
            last_heard: Mutex::new(Instant::now()),
            is_evicted: AtomicBool::new(false),
            task: AtomicWaker::new(),
        });
        open.push(Arc::downgrade(&activity));
        Ok(Connection { stream, activity })
    })
}

fn make_room(open: &mut Vec<Weak<Activity>>, limit: usize) {
    let mut alive: Vec<_> = open.iter().filter_map(Weak::upgrade).collect();
    let quietest = (0..alive.len()).min_by_key(|&index| *locked(&alive[index].last_heard));
    if let Some(index) = quietest.filter(|_| alive.len() >= limit) {
        let evicted = alive.swap_remove(index);
        evicted.is_evicted.store(true, Ordering::Relaxed);
        evicted.task.wake();
    }
    *open = alive.iter().map(Arc::downgrade).collect();
}

impl<S: Unpin> Connection<S> {
    /// An error ends the connection's task, which closes it.
    fn usable(&mut self, context: &Context) -> io::Result<Pin<&mut S>> {
        self.activity.task.register(context.waker());
        if self.activity.is_evicted.load(Ordering::Relaxed) {
            return Err(io::ErrorKind::ConnectionAborted.into());
        }
        Ok(Pin::new(&mut self.stream))
    }
}

impl<S: AsyncRead + Unpin> AsyncRead for Connection<S> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        buffer: &mut ReadBuf,
    ) -> Poll<io::Result<()>> {
        let read = self.usable(context)?.poll_read(context, buffer);
        if read.is_ready() {
            *locked(&self.activity.last_heard) = Instant::now();
        }
        read
    }
}

impl<S: AsyncWrite + Unpin> AsyncWrite for Connection<S> {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.usable(context)?.poll_write(context, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        self.usable(context)?.poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        self.usable(context)?.poll_shutdown(context)
    }
}

impl<S: Connected> Connected for Connection<S> {
    type ConnectInfo = S::ConnectInfo;

    fn connect_info(&self) -> S::ConnectInfo {
        self.stream.connect_info()
    }
}

#[cfg(test)]
mod tests {
    use tokio::io::{AsyncReadExt, AsyncWriteExt, duplex};

    use super::*;

    #[tokio::test]
    async fn the_quietest_connection_makes_room_and_a_closed_one_takes_none() {
        let (mut clients, streams): (Vec<_>, Vec<_>) = (0..4).map(|_| duplex(8)).unzip();
        let mut incoming = bounded(futures_util::stream::iter(streams), 2);
        let mut accept = async || incoming.next().await.unwrap().unwrap();
        let mut talkative = accept().await;
        let mut quiet = accept().await;
        clients[0].write_all(b"ab").await.unwrap();
        assert_eq!(talkative.read_u8().await.unwrap(), b'a');

        let third = accept().await;
        assert_eq!(
            quiet.read_u8().await.unwrap_err().kind(),
            io::ErrorKind::ConnectionAborted
        );
        drop(third);
        let _fourth = accept().await;
        assert_eq!(talkative.read_u8().await.unwrap(), b'b');
    }
}
