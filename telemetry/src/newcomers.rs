//! Accepts TCP connections from strangers, who may stall on purpose.

use std::collections::VecDeque;
use std::time::Duration;

use tokio::net::{TcpListener, TcpStream};
use tokio::task::AbortHandle;

const MAX_WAITING: usize = 256;

pub struct Newcomers {
    listener: TcpListener,
    time_limit: Duration,
    waiting: VecDeque<AbortHandle>,
}

impl Newcomers {
    pub fn new(listener: TcpListener, time_limit: Duration) -> Self {
        Self {
            listener,
            time_limit,
            waiting: VecDeque::new(),
        }
    }

    /// Starts `greet` for the next connection. With too many under way, the oldest is dropped: a
    /// real caller needs only a moment, so those that stall cannot keep it out.
    pub async fn admit<Greeting: Future<Output = ()> + Send + 'static>(
        &mut self,
        greet: impl FnOnce(TcpStream) -> Greeting,
    ) {
        let Ok((stream, _)) = self.listener.accept().await else {
            return tokio::time::sleep(Duration::from_millis(100)).await;
        };
        let _ = stream.set_nodelay(true);
        self.waiting.retain(|task| !task.is_finished());
        if self.waiting.len() == MAX_WAITING {
            self.waiting.pop_front().iter().for_each(AbortHandle::abort);
        }
        self.waiting.push_back(
            tokio::spawn(tokio::time::timeout(self.time_limit, greet(stream))).abort_handle(),
        );
    }
}
