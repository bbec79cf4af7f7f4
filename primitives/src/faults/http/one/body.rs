//! Where an HTTP/1 body ends. It only follows the bytes, so that they can be passed on as they are.

use crate::faults::http::fields::Fields;

/// Of a chunk's size with its extensions, or of one trailer.
const MAX_LINE_BYTES: usize = 8 << 10;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Body {
    /// So many bytes are left.
    Length(u64),
    ChunkSize,
    ChunkData(u64),
    ChunkEnd,
    Trailers,
    /// Also for bytes that are not understood, since no later message can be found in those.
    UntilClose,
}

impl Body {
    pub const NONE: Self = Self::Length(0);

    /// `otherwise` is for headers that say nothing. `None` if they could be read in two ways.
    pub fn announced(fields: &Fields, otherwise: Self) -> Option<Self> {
        let mut lengths = fields.items("content-length");
        match (fields.items("transfer-encoding").last(), lengths.next()) {
            (None, None) => Some(otherwise),
            (Some(coding), None) => coding
                .eq_ignore_ascii_case(b"chunked")
                .then_some(Self::ChunkSize),
            (None, Some(length))
                if length.iter().all(u8::is_ascii_digit)
                    && lengths.all(|other| other == length) =>
            {
                str::from_utf8(length).ok()?.parse().ok().map(Self::Length)
            }
            _ => None,
        }
    }

    /// Returns how many of the bytes belong to it, and gives `content` those without the framing.
    /// Half a line is left for the next call.
    pub fn advance(&mut self, bytes: &[u8], mut content: impl FnMut(&[u8])) -> usize {
        let mut taken = 0;
        while *self != Self::NONE && taken < bytes.len() {
            let rest = &bytes[taken..];
            let mut take = |left: u64| {
                let count = rest.len().min(left.try_into().unwrap_or(usize::MAX));
                content(&rest[..count]);
                taken += count;
                left - count as u64
            };
            *self = match *self {
                Self::Length(left) => Self::Length(take(left)),
                Self::ChunkData(left) => match take(left) {
                    0 => Self::ChunkEnd,
                    left => Self::ChunkData(left),
                },
                Self::UntilClose => {
                    take(u64::MAX);
                    Self::UntilClose
                }
                Self::ChunkSize | Self::ChunkEnd | Self::Trailers => {
                    match rest
                        .iter()
                        .take(MAX_LINE_BYTES)
                        .position(|byte| *byte == b'\n')
                    {
                        Some(end) => {
                            taken += end + 1;
                            self.after_line(&rest[..=end])
                        }
                        None if rest.len() < MAX_LINE_BYTES => break,
                        None => Self::UntilClose,
                    }
                }
            };
        }
        taken
    }

    fn after_line(self, line: &[u8]) -> Self {
        match (self, line) {
            (Self::ChunkEnd, b"\r\n") => Self::ChunkSize,
            (Self::Trailers, b"\r\n") => Self::NONE,
            (Self::Trailers, [.., b'\r', b'\n']) => Self::Trailers,
            (Self::ChunkSize, _) => match httparse::parse_chunk_size(line) {
                Ok(httparse::Status::Complete((_, 0))) => Self::Trailers,
                Ok(httparse::Status::Complete((_, size))) => Self::ChunkData(size),
                _ => Self::UntilClose,
            },
            _ => Self::UntilClose,
        }
    }
}
