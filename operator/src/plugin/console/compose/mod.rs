//! Makes a new Experiment, Workflow or Schedule.
//!
//! A draft is the resource itself, as JSON. A form shows it by its `shape`; `fields` reads back what
//! was typed, and `edit` what was pressed. Whatever the form does not change stays as it was, so a
//! pasted file loses nothing.

pub mod catalogue;
pub mod draft;
pub mod edit;
pub mod editor;
mod experiment_form;
pub mod fields;
mod form;
mod inventory;
pub mod paste;
pub mod review;
pub mod shape;
pub mod side;
mod steps;
pub mod templates;
#[cfg(test)]
mod tests;
mod workflow_form;

pub use self::inventory::Inventories;
