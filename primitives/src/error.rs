//! Errors that name the operation, the object and the reason.

use std::fmt::Display;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum ErrorKind {
    /// The request itself is wrong.
    Invalid,
    /// The target, or something in it, does not exist.
    NotFound,
    /// The agent's policy forbids it.
    Forbidden,
    /// It cannot work on this target as things stand.
    Refused,
    /// It cannot be combined with a live experiment.
    Conflict,
    /// The node lacks a module, a controller or a privilege.
    Unsupported,
    /// The runtime did not answer. It may later.
    Unavailable,
    /// A system call failed unexpectedly.
    System,
}

#[derive(Debug, Clone, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub kind: ErrorKind,
    pub message: String,
    /// Set when an apply failed before it could have had any effect.
    pub nothing_done: bool,
}

impl Error {
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self {
            kind,
            message: message.into(),
            nothing_done: false,
        }
    }

    pub(crate) fn before_acting(self) -> Self {
        Self {
            nothing_done: true,
            ..self
        }
    }
}

impl From<faultd_proto::Invalid> for Error {
    fn from(invalid: faultd_proto::Invalid) -> Self {
        Self::new(ErrorKind::Invalid, invalid.0)
    }
}

/// `error!(Refused, "…")` builds an [`Error`] of that kind.
macro_rules! error {
    ($kind:ident, $($argument:tt)*) => {
        $crate::Error::new($crate::ErrorKind::$kind, format!($($argument)*))
    };
}
pub(crate) use error;

pub(crate) trait Doing<T> {
    /// Turns a failure into "cannot {what}: {reason}".
    fn doing(self, what: impl Display) -> Result<T>;
}

impl<T, E: Display> Doing<T> for Result<T, E> {
    fn doing(self, what: impl Display) -> Result<T> {
        self.map_err(|reason| error!(System, "cannot {what}: {reason}"))
    }
}

/// The last two come from a path on which a folder has been replaced by a file or a symlink.
const GONE: [i32; 5] = [
    libc::ENOENT,
    libc::ESRCH,
    libc::ENODEV,
    libc::ENOTDIR,
    libc::ELOOP,
];

/// Treats "it is not there" as an answer, because a target may vanish at any moment.
pub(crate) fn unless_gone<T>(
    result: Result<T, impl Into<std::io::Error>>,
) -> std::io::Result<Option<T>> {
    match result.map_err(Into::into) {
        Ok(value) => Ok(Some(value)),
        Err(error)
            if error
                .raw_os_error()
                .is_some_and(|code| GONE.contains(&code)) =>
        {
            Ok(None)
        }
        Err(error) => Err(error),
    }
}
