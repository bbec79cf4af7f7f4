//! The body of one HTTP/2 stream, on its way through.

use std::collections::VecDeque;
use std::future::poll_fn;

use bytes::Bytes;
use h2::{Reason, RecvStream, SendStream};

use crate::faults::http::patch::MAX_MERGED_BYTES;

pub struct Body {
    stream: RecvStream,
    /// Read ahead, or put in the stream's place.
    held: VecDeque<Bytes>,
    is_replaced: bool,
}

impl Body {
    pub fn new(stream: RecvStream) -> Self {
        Self {
            stream,
            held: VecDeque::new(),
            is_replaced: false,
        }
    }

    pub fn is_over(&self) -> bool {
        self.held.is_empty() && (self.is_replaced || self.stream.is_end_stream())
    }

    pub fn replace(&mut self, content: Vec<u8>) {
        self.held = [content.into()].into();
        self.is_replaced = true;
    }

    /// All of it, which is still passed on afterwards. `None` if it is too large or is cut off.
    pub async fn gather(&mut self) -> Option<Vec<u8>> {
        let mut content = Vec::new();
        while let Some(chunk) = self.stream.data().await {
            let chunk = chunk.ok()?;
            content.extend(&chunk);
            self.stream
                .flow_control()
                .release_capacity(chunk.len())
                .ok()?;
            self.held.push_back(chunk);
            if content.len() > MAX_MERGED_BYTES {
                return None;
            }
        }
        Some(content)
    }

    /// For a body that was not over when its headers were sent. A reset is passed on.
    pub async fn pass(mut self, mut to: SendStream<Bytes>) -> Result<(), h2::Error> {
        let copied = self.copy(&mut to).await;
        copied.inspect_err(|error| to.send_reset(reason_of(error)))
    }

    async fn copy(&mut self, to: &mut SendStream<Bytes>) -> Result<(), h2::Error> {
        while let Some(chunk) = self.held.pop_front() {
            let is_last = self.is_over();
            send(to, chunk, is_last).await?;
            if is_last {
                return Ok(());
            }
        }
        loop {
            let next = tokio::select! {
                biased;
                next = self.stream.data() => next,
                reason = poll_fn(|context| to.poll_reset(context)) => return Err(reason?.into()),
            };
            let Some(chunk) = next.transpose()? else {
                return match self.stream.trailers().await? {
                    Some(trailers) => to.send_trailers(trailers),
                    None => to.send_data(Bytes::new(), true),
                };
            };
            let length = chunk.len();
            let is_last = self.is_over();
            send(to, chunk, is_last).await?;
            if is_last {
                return Ok(());
            }
            // Only now may the sender go on, so it feels a slow receiver.
            self.stream.flow_control().release_capacity(length)?;
        }
    }
}

pub fn reason_of(error: &h2::Error) -> Reason {
    match error.reason() {
        // The server has not begun on it, so the client may send it again.
        Some(Reason::NO_ERROR) if error.is_go_away() => Reason::REFUSED_STREAM,
        Some(reason) => reason,
        None => Reason::INTERNAL_ERROR,
    }
}

async fn send(
    to: &mut SendStream<Bytes>,
    mut chunk: Bytes,
    is_last: bool,
) -> Result<(), h2::Error> {
    to.reserve_capacity(chunk.len());
    while to.capacity() < chunk.len() {
        if to.capacity() > 0 {
            to.send_data(chunk.split_to(to.capacity()), false)?;
            continue;
        }
        poll_fn(|context| to.poll_capacity(context))
            .await
            .ok_or(Reason::CANCEL)??;
    }
    to.send_data(chunk, is_last)
}
