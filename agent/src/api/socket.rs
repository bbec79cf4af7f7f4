//! The Unix socket.

use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, ensure};
use futures_util::{Stream, stream};
use tokio::net::{UnixListener, UnixStream};
use tokio::time::{sleep, timeout};

/// How soon a socket file that someone has removed is made again.
const CHECK_INTERVAL: Duration = Duration::from_secs(2);

/// An accept that fails for want of descriptors would fail again at once.
const PAUSE_AFTER_FAILURE: Duration = Duration::from_millis(100);

pub struct Socket {
    path: PathBuf,
    listener: UnixListener,
}

impl Socket {
    /// Fails if another agent serves at `path`.
    pub fn check_vacant(path: &Path) -> anyhow::Result<()> {
        let shown = path.display();
        ensure!(
            std::os::unix::net::UnixStream::connect(path).is_err(),
            "another agent serves on {shown}; stop it, or give this one its own --socket"
        );
        let is_other_file = path
            .symlink_metadata()
            .is_ok_and(|found| !found.file_type().is_socket());
        ensure!(
            !is_other_file,
            "{shown} exists and is not a socket; give another --socket"
        );
        Ok(())
    }

    /// The process's umask makes the socket root's alone.
    pub fn bind(path: &Path) -> anyhow::Result<Self> {
        let bind = || {
            std::fs::create_dir_all(path.with_file_name(""))?;
            let _ = std::fs::remove_file(path);
            UnixListener::bind(path)
        };
        let listener = bind().with_context(|| format!("cannot listen on {}", path.display()))?;
        Ok(Self {
            path: path.to_owned(),
            listener,
        })
    }

    pub fn incoming(self) -> impl Stream<Item = UnixStream> {
        stream::unfold(self, async |mut socket| {
            Some((socket.accept().await, socket))
        })
    }

    async fn accept(&mut self) -> UnixStream {
        loop {
            match timeout(CHECK_INTERVAL, self.listener.accept()).await {
                Ok(Ok((stream, _))) => return stream,
                Ok(Err(_)) => sleep(PAUSE_AFTER_FAILURE).await,
                Err(_) => self.restore(),
            }
        }
    }

    /// Without its file, nobody could halt this agent.
    fn restore(&mut self) {
        if !self.path.exists()
            && let Ok(bound) = Self::bind(&self.path)
        {
            tracing::warn!(target: "faultd", "the socket's file was gone, and is made again");
            *self = bound;
        }
    }
}
