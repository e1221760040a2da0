//! From Python's objects to poses, maps and parameters.

use std::path::PathBuf;

use numpy::ndarray::Array2;
use numpy::{AllowTypeChange, PyArrayLike2, PyArrayLikeDyn, PyReadonlyArray2};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyMapping};

use super::{MapError, ParameterError};
use crate::Waypoint;
use crate::config::{Settings, Value};
use crate::input::quoted;
use crate::map::{self, Geometry, OCCUPIED, OccupancyMap, Point, Pose, UNKNOWN};
use crate::queries::{Station, read_stations};

/// As in `profiles={"loaded": {"robot_radius": 1}}`.
const MAX_NESTING: usize = 2;

pub(super) fn waypoint(name: &str, object: &Bound<PyAny>) -> PyResult<Waypoint> {
    match object.extract::<Vec<f64>>().as_deref() {
        Ok(&[x, y]) if x.is_finite() && y.is_finite() => Ok(Point::new(x, y).into()),
        Ok(&[x, y, yaw]) if Pose::new(x, y, yaw).is_finite() => Ok(Pose::new(x, y, yaw).into()),
        _ => {
            Err(PyValueError::new_err(format!("{name} must be a finite (x, y) or (x, y, yaw), not {}", shown(object))))
        }
    }
}

/// With a heading of 0 if it has none.
pub(super) fn pose(name: &str, object: &Bound<PyAny>) -> PyResult<Pose> {
    waypoint(name, object).map(|Waypoint { position, yaw }| Pose { position, yaw: yaw.unwrap_or_default() })
}

/// A table's file, poses by name, or poses alone, which are named by their places.
pub(super) fn stations(object: &Bound<PyAny>) -> PyResult<Vec<Station>> {
    if let Ok(path) = object.extract::<PathBuf>() {
        return Ok(read_stations(&path)?);
    }
    let by_name = object.cast::<PyMapping>().ok();
    let station = |(index, item): (usize, PyResult<Bound<PyAny>>)| {
        let item = item?;
        let (name, place) = match by_name {
            Some(mapping) => (item.to_string(), mapping.get_item(&item)?),
            None => (index.to_string(), item),
        };
        Ok(Station { pose: pose(&format!("the station {}", quoted(&name)), &place)?, name })
    };
    object.try_iter()?.enumerate().map(station).collect()
}

/// Where an array of cells lies.
pub(super) struct Placement<'a, 'py> {
    pub resolution: Option<f64>,
    pub origin: Option<&'a Bound<'py, PyAny>>,
    /// Stands in for what is left out.
    pub like: Option<Geometry>,
}

/// A map's file, or an array.
pub(super) fn map(source: &Bound<PyAny>, placement: Placement) -> PyResult<OccupancyMap> {
    let Placement { resolution, origin, like } = placement;
    if let Ok(path) = source.extract::<PathBuf>() {
        if resolution.is_some() || origin.is_some() {
            return Err(MapError::new_err("a map's file gives its own resolution and origin"));
        }
        return Ok(source.py().detach(|| map::load(&path))?);
    }
    let cells = occupancy(source)?;
    let resolution = resolution.or(like.map(|geometry| geometry.resolution()));
    let resolution = resolution.ok_or_else(|| MapError::new_err("an array needs resolution=, its metres a cell"))?;
    let origin = origin.map(|origin| pose("origin", origin)).transpose()?.or(like.map(|geometry| geometry.origin()));
    let geometry = Geometry::new(cells.ncols() as u64, cells.nrows() as u64, resolution, origin.unwrap_or_default())?;
    Ok(OccupancyMap::new(geometry, cells.into_raw_vec_and_offset().0)?)
}

/// Occupancy from -1 to 100, or true for a wall, in row-major order.
pub(super) fn occupancy(object: &Bound<PyAny>) -> PyResult<Array2<i8>> {
    let array = object.py().import("numpy")?.call_method1("ascontiguousarray", (object,))?;
    if let Ok(walls) = array.extract::<PyReadonlyArray2<bool>>() {
        return Ok(walls.as_array().mapv(|is_wall| if is_wall { OCCUPIED } else { 0 }));
    }
    const WANTED: &str = "a map must be a file's name, or a 2D array of booleans or of whole numbers from -1 to 100";
    let cells = match array.extract::<PyReadonlyArray2<i8>>() {
        Ok(cells) => cells.as_array().to_owned(),
        Err(_) => {
            let numbers =
                array.extract::<PyArrayLike2<f64, AllowTypeChange>>().map_err(|_| MapError::new_err(WANTED))?;
            let is_occupancy = |value: f64| value.fract() == 0.0 && (f64::from(UNKNOWN)..=100.0).contains(&value);
            if let Some(value) = numbers.as_array().iter().find(|&&value| !is_occupancy(value)) {
                return Err(MapError::new_err(format!("{WANTED}, and this holds {value}")));
            }
            numbers.as_array().mapv(|value| value as i8)
        }
    };
    if cells.iter().max() == Some(&1) {
        let cause = "the array's greatest value is 1, which is free space";
        return Err(MapError::new_err(format!("{cause}; for walls give booleans, or multiply by 100")));
    }
    Ok(cells)
}

/// Adds keyword arguments, in which a dictionary stands for names with dots.
pub(super) fn add_settings(settings: &mut Settings, keywords: Option<&Bound<PyDict>>) -> PyResult<()> {
    keywords.into_iter().flatten().try_for_each(|(name, object)| add_setting(settings, &name.to_string(), &object, 0))
}

fn add_setting(settings: &mut Settings, name: &str, object: &Bound<PyAny>, depth: usize) -> PyResult<()> {
    if let Ok(nested) = object.cast::<PyMapping>()
        && depth < MAX_NESTING
    {
        return nested
            .keys()?
            .iter()
            .try_for_each(|key| add_setting(settings, &format!("{name}.{key}"), &nested.get_item(&key)?, depth + 1));
    }
    let refusal = || ParameterError::new_err(format!("{name} cannot be {}", shown(object)));
    settings.push(name, value(object).ok_or_else(refusal)?);
    Ok(())
}

fn value(object: &Bound<PyAny>) -> Option<Value> {
    if let Ok(switch) = object.extract::<bool>() {
        return Some(switch.into());
    }
    if let Ok(text) = object.extract::<PathBuf>() {
        return Some(text.to_str()?.into());
    }
    if let Ok(whole) = object.extract::<i64>() {
        return Some(whole.into());
    }
    let numbers = object.extract::<PyArrayLikeDyn<f64, AllowTypeChange>>().ok().filter(|_| !object.is_none())?;
    let numbers = numbers.as_array();
    if numbers.ndim() == 0 {
        return numbers.first().map(|&number| number.into());
    }
    let corners: Vec<Vec<f64>> = numbers.outer_iter().map(|corner| corner.iter().copied().collect()).collect();
    Some(format!("{corners:?}").into())
}

fn shown(object: &Bound<PyAny>) -> String {
    object.repr().map(|text| text.to_string().chars().take(80).collect()).unwrap_or_default()
}
