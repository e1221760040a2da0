//! Lasers, point clouds and range finders.

mod source;

pub use source::{DataType, Source};
