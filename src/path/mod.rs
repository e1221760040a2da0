//! From a route over cells to poses that a robot can follow.
//!
//! A [`Polyline`] is straightened where a shortcut is cheaper, its corners are rounded with what
//! that saved, and it is resampled at even steps. [`Sight`] judges every line on the way, and last
//! of all the lines between the final poses. Everything here is measured in cells.

mod polyline;
mod resample;
mod round;
mod sight;
mod straighten;

pub(crate) use polyline::{Polyline, Spot, spot_of, to_spot, to_world};
pub(crate) use resample::{Stations, resample};
pub(crate) use round::round_corners;
pub(crate) use sight::Sight;
pub(crate) use straighten::straighten;
