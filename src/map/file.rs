//! Choosing the reader for a map file.

use std::path::Path;

use super::{OccupancyMap, map_server, moving_ai};
use crate::input::FileError;

/// Reads a map_server YAML with its image, or a Moving AI `.map` as 1 m cells.
///
/// ```
/// let map = gridway::map::load("maps/office.yaml".as_ref())?;
/// assert_eq!(map.geometry().resolution(), 0.05);
/// # Ok::<(), gridway::input::FileError>(())
/// ```
pub fn load(path: &Path) -> Result<OccupancyMap, FileError> {
    match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("map") => moving_ai::load(path),
        Some("pgm" | "ppm" | "png" | "bmp" | "jpg" | "jpeg") => {
            Err(FileError::new(path, "an image has no resolution or origin; give the map's YAML file, which names it"))
        }
        _ => map_server::load(path),
    }
}
