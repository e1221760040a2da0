//! The image half of a map_server map: pixels to occupancy, in the buffer that they were decoded into.

use std::error::Error;
use std::path::Path;

use image::{ColorType, ImageDecoder, ImageFormat, ImageReader};

use super::{Geometry, OccupancyMap, Pose};

/// `occupancy` gives the value of each grey, and `transparent` that of a pixel that is not opaque, if it has its own.
pub(super) fn load(
    path: &Path,
    resolution: f64,
    origin: Pose,
    occupancy: &[i8; 256],
    transparent: Option<i8>,
) -> Result<OccupancyMap, Box<dyn Error>> {
    let file = path.metadata()?;
    if !file.is_file() {
        return Err("it is not a file".into());
    }
    let reader = ImageReader::open(path)?.with_guessed_format()?;
    // Deflate shrinks data 1032 times at best, and a pixel takes at least a bit.
    let most_pixels_a_byte = match reader.format() {
        Some(ImageFormat::Png | ImageFormat::Bmp | ImageFormat::Jpeg) => 8 * 1032,
        Some(ImageFormat::Pnm) => 8,
        _ => return Err("it is not a PGM, PPM, PNG, BMP or JPEG image".into()),
    };
    // The decoder paints what is missing grey, which may read as free space.
    if reader.format() == Some(ImageFormat::Jpeg) && !has_jpeg_end(path)? {
        return Err("it is cut short".into());
    }
    let decoder = reader.into_decoder()?;
    let (width, height) = decoder.dimensions();
    let geometry = Geometry::new(width.into(), height.into(), resolution, origin)?;
    if geometry.cell_count() as u64 / most_pixels_a_byte > file.len() {
        return Err(format!("it is cut short: {} bytes cannot hold {width} x {height} pixels", file.len()).into());
    }

    let colour = decoder.color_type();
    let mut bytes = vec![0; decoder.total_bytes().try_into()?];
    decoder.read_image(&mut bytes).map_err(|error| format!("it is damaged or cut short: {error}"))?;
    let pixel_size = usize::from(colour.bytes_per_pixel());
    if colour == ColorType::L8 {
        bytes.iter_mut().for_each(|byte| *byte = occupancy[usize::from(*byte)] as u8);
    } else {
        for index in 0..geometry.cell_count() {
            let (grey, opaque) = grey_and_opacity(&bytes[index * pixel_size..][..pixel_size], colour);
            bytes[index] = transparent.filter(|_| !opaque).unwrap_or(occupancy[usize::from(grey)]) as u8;
        }
        bytes.truncate(geometry.cell_count());
        bytes.shrink_to_fit();
    }
    Ok(from_top_down(geometry, bytes.into_iter().map(|byte| byte as i8).collect())?)
}

/// Whether the marker for the end of the image follows that for the start of its last scan.
fn has_jpeg_end(path: &Path) -> std::io::Result<bool> {
    let bytes = std::fs::read(path)?;
    Ok(bytes.windows(2).rfind(|pair| matches!(pair, [0xff, 0xd9 | 0xda])) == Some(&[0xff, 0xd9]))
}

/// A map from rows in the order of a picture, where the first is furthest from the origin.
pub(super) fn from_top_down(geometry: Geometry, mut data: Vec<i8>) -> Result<OccupancyMap, super::MapError> {
    let mut rows = data.chunks_exact_mut(geometry.width());
    while let (Some(top), Some(bottom)) = (rows.next(), rows.next_back()) {
        top.swap_with_slice(bottom);
    }
    OccupancyMap::new(geometry, data)
}

#[inline]
fn grey_and_opacity(pixel: &[u8], colour: ColorType) -> (u8, bool) {
    let channels = usize::from(colour.channel_count());
    let sample = |channel: usize| {
        if pixel.len() == channels {
            u32::from(pixel[channel])
        } else {
            u32::from(u16::from_ne_bytes([pixel[2 * channel], pixel[2 * channel + 1]]) >> 8)
        }
    };
    // Rec. 601 luma, which leaves a grey as it is.
    let grey =
        if colour.has_color() { (299 * sample(0) + 587 * sample(1) + 114 * sample(2) + 500) / 1000 } else { sample(0) };
    (grey as u8, !colour.has_alpha() || sample(channels - 1) == 255)
}
