//! The target's filesystems, for the faults that write to them or slow them.

mod bandwidth;
mod claims;
mod counter;
mod cover;
pub mod files;
mod folder;
mod handle;
pub mod regular;
mod scan;
mod space;
mod walk;

pub use self::bandwidth::{Bandwidth, Flow};
pub use self::claims::{PATHS_LOCK, claim_path, vet_privilege, vet_privilege_of_pod};
pub use self::counter::Counter;
pub use self::cover::Cover;
pub use self::folder::{Folder, IMAGE_FOLDERS, Storage};
pub use self::handle::Handle;
pub use self::scan::{forget_place, note_place, scan};
pub use self::space::{Floor, Goal, Space};
pub use self::walk::{Visit, walk};
