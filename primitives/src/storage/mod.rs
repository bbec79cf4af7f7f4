//! The target's filesystems, for the faults that write to them or slow them.

mod bandwidth;
pub mod files;
mod folder;
mod handle;
mod scan;
mod space;
mod walk;

pub use self::bandwidth::{Bandwidth, Flow};
pub use self::folder::{Folder, Storage};
pub use self::handle::Handle;
pub use self::scan::{forget_place, note_place, scan};
pub use self::space::{Floor, Goal, Space};
pub use self::walk::{Visit, walk};
