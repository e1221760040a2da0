//! `gridway.Planner`.

use std::ffi::CString;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use numpy::{PyArray1, PyArray2, PyArray3, PyArrayMethods};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::{PyUserWarning, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::MapError;
use super::answers::{PyMatrix, PyPlan, as_array};
use super::arguments::{self, Placement};
use crate::config::{ParamFile, Settings, Value};
use crate::map::{self, Geometry, Patch};
use crate::matrix::Matrix;
use crate::picture::{Picture, Subject};
use crate::{Journey, Params, Planner, Status, explain};

/// How often long work looks for Ctrl-C.
const SIGNAL_PERIOD: Duration = Duration::from_millis(100);

/// Plans paths on a map, which is a map_server YAML, a Moving AI .map, or an array.
///
/// An array holds occupancy from 0 to 100 and -1 for unknown, or true for a wall. It is indexed [y, x] from `origin`,
/// and needs `resolution`. Any parameter may be a keyword, which overrides `params_file`.
///
/// Planning releases the GIL. Threads that share a planner take turns, so give each its own.
#[pyclass(frozen, name = "Planner", module = "gridway")]
pub(super) struct PyPlanner(Mutex<Planner>);

#[pymethods]
impl PyPlanner {
    #[new]
    #[pyo3(signature = (map, *, origin=None, params_file=None, node=None, **params))]
    fn new(
        map: &Bound<PyAny>,
        origin: Option<&Bound<PyAny>>,
        params_file: Option<PathBuf>,
        node: Option<&str>,
        params: Option<&Bound<PyDict>>,
    ) -> PyResult<Self> {
        let py = map.py();
        let from_file = params_file.map(|path| ParamFile::read(&path)?.settings_for_one(node));
        let mut settings = from_file.transpose()?.unwrap_or_default();
        arguments::add_settings(&mut settings, params)?;
        warn(py, &settings)?;
        let has_resolution = params.map_or(Ok(false), |params| params.contains("resolution"))?;
        let params = settings.over(&Params::default())?;
        params.check_files()?;
        let resolution = has_resolution.then_some(params.resolution);
        let map = arguments::map(map, Placement { resolution, origin, like: None })?;
        let planner = Self(Mutex::new(Planner::new(params)));
        planner.with(py, |planner| planner.set_map(map));
        Ok(planner)
    }

    /// Plans from `start` to `goal`, each (x, y) or (x, y, yaw), through the waypoints `via`.
    ///
    /// A request that has no path raises nothing: see the plan's `status`. With `explain`, a "no_path" comes with
    /// its bottleneck and cause, which takes a few more plans.
    #[pyo3(signature = (start, goal, *, via=None, profile=None, explain=true))]
    fn plan(
        &self,
        start: &Bound<PyAny>,
        goal: &Bound<PyAny>,
        via: Option<&Bound<PyAny>>,
        profile: Option<&str>,
        explain: bool,
    ) -> PyResult<PyPlan> {
        let (py, start) = (start.py(), arguments::pose("start", start)?);
        let via = via.map(|via| via.try_iter()).transpose()?.into_iter().flatten().take(Journey::MAX_WAYPOINTS);
        let mut waypoints =
            via.map(|place| arguments::waypoint("a waypoint", &place?)).collect::<PyResult<Vec<_>>>()?;
        waypoints.push(arguments::pose("goal", goal)?.into());
        let (plan, explanation) = self.with(py, |planner| -> PyResult<_> {
            profile.map(|name| planner.params().for_profile(name)).transpose()?;
            let mut journey = Journey::new(start, waypoints.iter().copied());
            journey.profile = profile.map(str::to_owned);
            let plan = until_signal(|keep_going| planner.advance(&mut journey, &mut |_| keep_going()))?;
            let is_wanted = explain && plan.status == Status::NoPath;
            Ok((plan, is_wanted.then(|| explain::why_not_through(planner, profile, start, &waypoints)).flatten()))
        })?;
        Ok(PyPlan { poses: as_array(py, &plan.poses), plan, start, waypoints, explanation })
    }

    /// Whether a plan has a path that is safe on the map as it is now.
    fn is_safe(&self, py: Python, plan: &PyPlan) -> bool {
        self.with(py, |planner| planner.still_clear(&plan.plan, 0))
    }

    /// Plans between every two stations: a table's file, a dictionary of poses by name, or a list of poses.
    fn matrix(&self, stations: &Bound<PyAny>) -> PyResult<PyMatrix> {
        let py = stations.py();
        let (names, poses): (_, Vec<_>) =
            arguments::stations(stations)?.into_iter().map(|it| (it.name, it.pose)).unzip();
        let matrix = self.with(py, |planner| until_signal(|keep_going| Matrix::plan(planner, &poses, keep_going)))?;
        PyMatrix::new(py, names, &matrix.map_err(|failure| PyValueError::new_err(failure.detail))?)
    }

    /// Draws a plan on the map as it is now. Returns rows of red, green and blue, and writes a PNG to `path`.
    #[pyo3(signature = (plan, path=None, *, crop=false))]
    fn picture<'py>(
        &self,
        py: Python<'py>,
        plan: &PyPlan,
        path: Option<PathBuf>,
        crop: bool,
    ) -> PyResult<Bound<'py, PyArray3<u8>>> {
        let explanation = plan.explanation.as_ref();
        let subject = Subject { explanation, crop, ..Subject::new(&plan.plan, plan.start, &plan.waypoints) };
        let picture = self.with(py, |planner| Picture::draw(planner.scene(), &subject));
        let picture = picture.ok_or_else(|| PyValueError::new_err("this planner lacks the plan's profile"))?;
        path.map_or(Ok(()), |path| py.detach(|| picture.save(&path)))?;
        let shape = [picture.height() as usize, picture.width() as usize, 3];
        PyArray1::from_vec(py, picture.into_rgb()).reshape(shape)
    }

    /// Changes parameters, all or none.
    #[pyo3(signature = (**params))]
    fn set_params(&self, py: Python, params: Option<&Bound<PyDict>>) -> PyResult<()> {
        let footprint = self.with(py, |planner| planner.params().get("footprint"))?;
        let mut settings = Settings { values: vec![("footprint".into(), footprint)], ..Settings::default() };
        arguments::add_settings(&mut settings, params)?;
        warn(py, &settings)?;
        self.with(py, |planner| {
            let params = settings.over(planner.params())?;
            params.check_files()?;
            planner.set_params(params);
            Ok(())
        })
    }

    /// Replaces the map. An array keeps the old one's resolution and origin, unless they are given.
    #[pyo3(signature = (map, *, resolution=None, origin=None))]
    fn set_map(&self, map: &Bound<PyAny>, resolution: Option<f64>, origin: Option<&Bound<PyAny>>) -> PyResult<()> {
        let py = map.py();
        let map = arguments::map(map, Placement { resolution, origin, like: Some(self.geometry(py)?) })?;
        self.with(py, |planner| planner.set_map(map));
        Ok(())
    }

    /// Keeps the whole robot out of a mask's walls; None lifts that. An array lies like the map, unless told otherwise.
    #[pyo3(signature = (mask, *, resolution=None, origin=None))]
    fn set_keepout(
        &self,
        py: Python,
        mask: Option<&Bound<PyAny>>,
        resolution: Option<f64>,
        origin: Option<&Bound<PyAny>>,
    ) -> PyResult<()> {
        let placement = Placement { resolution, origin, like: Some(self.geometry(py)?) };
        let mask = mask.map(|mask| arguments::map(mask, placement)).transpose()?;
        self.with(py, |planner| planner.set_keepout(mask));
        Ok(())
    }

    /// Writes an array over the map's cells, from column `x` and row `y` on. Returns whether any changed.
    fn patch(&self, x: i32, y: i32, values: &Bound<PyAny>) -> PyResult<bool> {
        let cells = arguments::occupancy(values)?;
        let [width, height] = [cells.ncols(), cells.nrows()].map(|side| u32::try_from(side).unwrap_or(u32::MAX));
        let patch = Patch { x, y, width, height, data: cells.into_raw_vec_and_offset().0 };
        Ok(self.with(values.py(), |planner| planner.apply_patch(&patch))?)
    }

    /// A copy of every parameter, by its full name.
    #[getter]
    fn params<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let params = PyDict::new(py);
        for (name, value) in self.with(py, |planner| planner.params().entries()) {
            let object = match value {
                Value::Bool(switch) => switch.into_py_any(py),
                Value::Integer(number) => number.into_py_any(py),
                Value::Float(number) => number.into_py_any(py),
                Value::Text(text) => text.into_py_any(py),
            };
            params.set_item(name, object?)?;
        }
        Ok(params)
    }

    /// A copy of the map with its patches, indexed [y, x].
    #[getter]
    fn occupancy<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray2<i8>>> {
        as_grid(py, self.with(py, |planner| planner.map().map(|map| (*map.geometry(), map.data().to_vec()))))
    }

    /// A copy of the costs, indexed [y, x]: up to 252 is passable, 253 too near an obstacle, and 254 one.
    #[getter]
    fn costs<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray2<u8>>> {
        as_grid(py, self.with(py, |planner| planner.costs().map(|grid| (*grid.geometry(), grid.costs().to_vec()))))
    }

    /// The side of a cell, in metres.
    #[getter]
    fn resolution(&self, py: Python) -> PyResult<f64> {
        Ok(self.geometry(py)?.resolution())
    }

    /// The x, y and yaw of the outer corner of the cell [0, 0].
    #[getter]
    fn origin(&self, py: Python) -> PyResult<(f64, f64, f64)> {
        let origin = self.geometry(py)?.origin();
        Ok((origin.position.x, origin.position.y, origin.yaw))
    }
}

impl PyPlanner {
    /// Waits for the planner and works on it, both without the GIL.
    fn with<T: Send>(&self, py: Python, work: impl FnOnce(&mut Planner) -> T + Send) -> T {
        py.detach(|| work(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner)))
    }

    fn geometry(&self, py: Python) -> PyResult<Geometry> {
        Ok(self.with(py, |planner| planner.map().map(|map| *map.geometry())).ok_or(map::MapError::NoMap)?)
    }
}

fn as_grid<T: numpy::Element>(py: Python, grid: Option<(Geometry, Vec<T>)>) -> PyResult<Bound<PyArray2<T>>> {
    let (geometry, cells) = grid.ok_or_else(|| MapError::new_err("there is no map"))?;
    PyArray1::from_vec(py, cells).reshape([geometry.height(), geometry.width()])
}

fn warn(py: Python, settings: &Settings) -> PyResult<()> {
    let category = py.get_type::<PyUserWarning>();
    settings.warnings.iter().try_for_each(|warning| PyErr::warn(py, &category, &CString::new(warning.as_str())?, 1))
}

/// Gives `work` a `keep_going` that says no once a signal's handler has raised, and then raises that.
fn until_signal<T>(work: impl FnOnce(&mut dyn FnMut() -> bool) -> T) -> PyResult<T> {
    let (mut due, mut signal) = (Instant::now() + SIGNAL_PERIOD, Ok(()));
    let result = work(&mut || {
        if signal.is_ok() && Instant::now() >= due {
            signal = Python::attach(|py| py.check_signals());
            due = Instant::now() + SIGNAL_PERIOD;
        }
        signal.is_ok()
    });
    signal.map(|()| result)
}
