//! Faults on a filesystem, at a path as the target sees it.

mod burn;
mod fill;
mod filler;
mod folder;
mod space;

pub use self::burn::Burn;
pub use self::fill::Fill;
pub use self::folder::{FILE_PREFIX, Folder, PLACES_DIR, remove_entry};
