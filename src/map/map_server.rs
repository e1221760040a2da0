//! The YAML half of a map_server map: where the image is, where it lies, and what its greys mean.

use std::path::{Path, PathBuf};

use super::{Geometry, OCCUPIED, OccupancyMap, Pose, UNKNOWN, picture};
use crate::input::yaml::{self, Yaml};
use crate::input::{FileError, expand_home, is_misspelling, parse_file, parse_switch, quoted};

/// The grey with which map savers mark unknown cells.
const UNKNOWN_GREY: u8 = 205;

pub(super) fn load(path: &Path) -> Result<OccupancyMap, FileError> {
    parse_file(path, yaml::LIMIT_MIB, |text| {
        let description = MapDescription::parse(text)?;
        let image = description.image_beside(&expand_home(path));
        let occupancy = std::array::from_fn(|grey| description.occupancy(grey as u8));
        let transparent = (description.mode != Mode::Raw).then_some(UNKNOWN);
        picture::load(&image, description.resolution, description.origin, &occupancy, transparent)
            .map_err(|cause| format!("image {}: {cause}", image.display()))
    })
}

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Trinary,
    Scale,
    Raw,
}

struct MapDescription {
    image: String,
    resolution: f64,
    origin: Pose,
    mode: Mode,
    negate: bool,
    free_thresh: f64,
    occupied_thresh: f64,
}

impl MapDescription {
    fn parse(text: &str) -> Result<Self, String> {
        let Yaml::Map(entries) = Yaml::parse(text)? else {
            return Err("a map's YAML needs the lines `image: ...`, `resolution: ...` and `origin: ...`".into());
        };
        let keys = Keys(&entries);
        let threshold = "a number from 0 to 1";
        let fraction = |value: &Yaml| number(value).filter(|number| (0.0..=1.0).contains(number));
        let description = Self {
            image: keys.required("image", "a file name", |value| {
                value.as_text().filter(|name| !name.is_empty()).map(str::to_owned)
            })?,
            resolution: keys.required("resolution", "a number of metres, such as 0.05", number)?,
            origin: keys.required("origin", "three numbers, [x, y, yaw]", origin)?,
            mode: keys.optional("mode", "trinary, scale or raw", mode)?.unwrap_or(Mode::Trinary),
            negate: keys.optional("negate", "0, 1, true or false", switch)?.unwrap_or(false),
            free_thresh: keys.optional("free_thresh", threshold, fraction)?.unwrap_or(0.196),
            occupied_thresh: keys.optional("occupied_thresh", threshold, fraction)?.unwrap_or(0.65),
        };
        let Self { free_thresh, occupied_thresh, resolution, origin, mode, .. } = description;
        if free_thresh > occupied_thresh && mode != Mode::Raw {
            return Err(format!("free_thresh ({free_thresh}) must not be above occupied_thresh ({occupied_thresh})"));
        }
        // These are faults of the YAML, so they are reported before the image is opened.
        Geometry::new(1, 1, resolution, origin).map_err(|error| error.to_string())?;
        Ok(description)
    }

    /// Savers write absolute paths, which stop being true when a map is copied to another machine.
    fn image_beside(&self, yaml: &Path) -> PathBuf {
        let folder = yaml.parent().unwrap_or(Path::new(""));
        let named = folder.join(expand_home(Path::new(&self.image)));
        let absolute = self.image.starts_with(['/', '~']) || self.image.get(1..2) == Some(":");
        let moved = folder.join(self.image.rsplit(['/', '\\']).next().unwrap_or_default());
        if absolute && !named.exists() && moved.is_file() { moved } else { named }
    }

    fn occupancy(&self, grey: u8) -> i8 {
        let darkness = f64::from(if self.negate { grey } else { u8::MAX - grey }) / 255.0;
        match self.mode {
            Mode::Raw if grey <= OCCUPIED as u8 => grey as i8,
            Mode::Raw => UNKNOWN,
            Mode::Trinary if grey == UNKNOWN_GREY && !self.negate => UNKNOWN,
            _ if darkness <= self.free_thresh => 0,
            _ if darkness >= self.occupied_thresh => OCCUPIED,
            Mode::Trinary => UNKNOWN,
            Mode::Scale => {
                (100.0 * (darkness - self.free_thresh) / (self.occupied_thresh - self.free_thresh)).round() as i8
            }
        }
    }
}

struct Keys<'a>(&'a [(String, Yaml)]);

impl Keys<'_> {
    fn optional<T>(&self, key: &str, wanted: &str, read: impl Fn(&Yaml) -> Option<T>) -> Result<Option<T>, String> {
        let mut values = self.0.iter().filter(|(name, _)| name == key).map(|(_, value)| value);
        let Some(value) = values.next() else {
            // Other keys are ignored, but a default must not stand in for a value that the user did give.
            let meant = |name: &str| is_misspelling(name, key) || name.strip_suffix("old") == Some(key);
            return match self.0.iter().find(|(name, _)| meant(name)) {
                Some((name, _)) => Err(format!("unknown key {}; did you mean {key}?", quoted(name))),
                None => Ok(None),
            };
        };
        if let Some(other) = values.find(|other| *other != value) {
            return Err(format!("{key} is given twice, as {value} and as {other}"));
        }
        read(value).map(Some).ok_or_else(|| format!("{key} must be {wanted}, not {value}"))
    }

    fn required<T>(&self, key: &str, wanted: &str, read: impl Fn(&Yaml) -> Option<T>) -> Result<T, String> {
        self.optional(key, wanted, read)?.ok_or_else(|| format!("the key {key} is missing; it must be {wanted}"))
    }
}

fn number(value: &Yaml) -> Option<f64> {
    value.as_text()?.trim().parse().ok()
}

fn origin(value: &Yaml) -> Option<Pose> {
    let Yaml::List(items) = value else { return None };
    let ([x, y, yaw] | [x, y, yaw, _]) = items.as_slice() else { return None };
    // Old savers wrote `-nan` for a map that is not turned.
    let yaw = number(yaw).map(|yaw| if yaw.is_nan() { 0.0 } else { yaw })?;
    Some(Pose::new(number(x)?, number(y)?, yaw))
}

fn mode(value: &Yaml) -> Option<Mode> {
    match value.as_text()?.trim().to_ascii_lowercase().as_str() {
        "trinary" => Some(Mode::Trinary),
        "scale" => Some(Mode::Scale),
        "raw" => Some(Mode::Raw),
        _ => None,
    }
}

fn switch(value: &Yaml) -> Option<bool> {
    let whole = number(value).filter(|number| number.fract() == 0.0);
    whole.map(|number| number != 0.0).or_else(|| parse_switch(value.as_text()?))
}
