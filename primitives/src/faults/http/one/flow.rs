//! One direction of a connection. Bytes are passed on as they came, unless they are replaced.

use std::io;

use bytes::{Buf, BytesMut};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::tcp::{ReadHalf, WriteHalf};

use super::body::Body;
use super::head::{Head, Parsed};
use crate::faults::http::patch::MAX_MERGED_BYTES;

const HEAD_READ_BYTES: usize = 4 << 10;
const BODY_READ_BYTES: usize = 64 << 10;

pub struct Flow<'a> {
    from: ReadHalf<'a>,
    to: WriteHalf<'a>,
    /// Read, and not yet passed on.
    pending: BytesMut,
    /// The socket gives a failure only once, so one that was not acted on is kept.
    failure: Option<Stop>,
}

/// What is sent in place of a message.
pub enum Change {
    None,
    Head(Vec<u8>),
    Whole(Vec<u8>),
}

/// Why no more messages can be followed.
pub enum Stop {
    /// The sender has closed its end. What is pending may be half a message.
    Closed,
    NotHttp,
    /// The receiver takes no more.
    Refused,
    /// The sender's end was reset, so the receiver's must be.
    Failed(io::Error),
}

/// Resets both ends on purpose.
pub fn aborted() -> Stop {
    Stop::Failed(io::ErrorKind::ConnectionAborted.into())
}

impl<'a> Flow<'a> {
    pub fn new(from: ReadHalf<'a>, to: WriteHalf<'a>) -> Self {
        Self {
            from,
            to,
            pending: BytesMut::new(),
            failure: None,
        }
    }

    pub fn pending(&self) -> &[u8] {
        &self.pending
    }

    pub fn swap_pending(&mut self, other: &mut BytesMut) {
        std::mem::swap(&mut self.pending, other);
    }

    /// Returns once the sender has closed or failed, unless it sends much more before that.
    /// Nothing is lost if this is dropped.
    pub async fn wait_for_close(&mut self) -> Stop {
        while self.pending.len() < BODY_READ_BYTES {
            if let Err(stop) = self.read(HEAD_READ_BYTES).await {
                return stop;
            }
        }
        std::future::pending().await
    }

    /// Nothing is lost if this is dropped.
    async fn read(&mut self, room: usize) -> Result<(), Stop> {
        if let Some(failure) = self.failure.take() {
            return Err(failure);
        }
        // A connection that waits holds no buffer.
        if self.pending.is_empty() {
            self.pending = BytesMut::new();
            self.from.readable().await.map_err(Stop::Failed)?;
        }
        self.pending.reserve(room);
        match self
            .from
            .read_buf(&mut self.pending)
            .await
            .map_err(Stop::Failed)?
        {
            0 => Err(Stop::Closed),
            _ => Ok(()),
        }
    }

    /// Returns once some bytes are pending. Nothing is lost if this is dropped.
    pub async fn wait(&mut self) -> Result<(), Stop> {
        if self.pending.is_empty() {
            self.read(HEAD_READ_BYTES).await?;
        }
        Ok(())
    }

    /// The next head, which stays pending. Nothing is lost if this is dropped.
    pub async fn head<T>(&mut self, parse: fn(&[u8]) -> Parsed<T>) -> Result<Head<T>, Stop> {
        self.wait().await?;
        loop {
            match parse(&self.pending) {
                Parsed::Whole(head) => return Ok(head),
                Parsed::Partial => self.read(HEAD_READ_BYTES).await?,
                Parsed::NotHttp => return Err(Stop::NotHttp),
            }
        }
    }

    /// Sends bytes of our own.
    pub async fn send(&mut self, bytes: &[u8]) -> Result<(), Stop> {
        self.to.write_all(bytes).await.map_err(|_| Stop::Refused)
    }

    /// Passes on a head of this length, and its body as that arrives.
    pub async fn pass(&mut self, head_length: usize, body: Body) -> Result<(), Stop> {
        self.follow(head_length, body, true).await
    }

    /// As [`Self::pass`], to nowhere.
    pub async fn discard(&mut self, head_length: usize, body: Body) -> Result<(), Stop> {
        let followed = self.follow(head_length, body, false).await;
        if followed.is_err() {
            self.pending.clear();
        }
        followed
    }

    /// As [`Self::pass`], with a part of the message replaced.
    pub async fn pass_changed(
        &mut self,
        change: Change,
        head_length: usize,
        body: Body,
    ) -> Result<(), Stop> {
        match change {
            Change::None => self.pass(head_length, body).await,
            Change::Head(head) => {
                self.pending = [&head, &self.pending[head_length..]]
                    .concat()
                    .as_slice()
                    .into();
                self.pass(head.len(), body).await
            }
            Change::Whole(message) => {
                self.send(&message).await?;
                self.discard(head_length, body).await
            }
        }
    }

    async fn follow(
        &mut self,
        mut cleared: usize,
        mut body: Body,
        is_kept: bool,
    ) -> Result<(), Stop> {
        loop {
            cleared += body.advance(&self.pending[cleared..], |_| {});
            if is_kept {
                self.to
                    .write_all(&self.pending[..cleared])
                    .await
                    .map_err(|_| Stop::Refused)?;
            }
            self.pending.advance(std::mem::take(&mut cleared));
            if body == Body::NONE {
                return Ok(());
            }
            self.read(BODY_READ_BYTES).await?;
        }
    }

    /// The content of the body after the pending head, all of which stays pending. `None` if it is
    /// too large or does not end.
    pub async fn gather(&mut self, head_length: usize, mut body: Body) -> Option<Vec<u8>> {
        let mut content = Vec::new();
        let mut place = head_length;
        loop {
            place += body.advance(&self.pending[place..], |part| content.extend(part));
            if content.len() > MAX_MERGED_BYTES || place > 2 * MAX_MERGED_BYTES {
                return None;
            }
            if body == Body::NONE {
                return Some(content);
            }
            match self.read(BODY_READ_BYTES).await {
                Ok(()) => {}
                Err(Stop::Closed) => return (body == Body::UntilClose).then_some(content),
                Err(stop) => {
                    self.failure = Some(stop);
                    return None;
                }
            }
        }
    }

    /// Passes on all that is still to come, and then the sender's close. A receiver that takes no
    /// more gives `BrokenPipe`.
    pub async fn finish(&mut self, stop: Stop) -> io::Result<()> {
        let stop = match stop {
            Stop::Closed | Stop::NotHttp => self.pass(0, Body::UntilClose).await.err(),
            stop => Some(stop),
        };
        match stop {
            Some(Stop::Failed(error)) => Err(io::Error::other(error)),
            Some(Stop::Refused) => Err(io::ErrorKind::BrokenPipe.into()),
            _ => {
                // It fails only if the receiver is gone, which the other direction finds too.
                let _ = self.to.shutdown().await;
                Ok(())
            }
        }
    }
}
