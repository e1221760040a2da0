//! Plans and matrices as Python objects.

use numpy::ndarray::Array2;
use numpy::{IntoPyArray, PyArray2};
use pyo3::prelude::*;
use pyo3::types::{PyList, PyString};

use crate::explain::Explanation;
use crate::map::{Point, Pose};
use crate::matrix::{Matrix, Trip};
use crate::{Plan, Status, Waypoint};

/// A path, or the reason that there is none. It is true if there is a path. Lengths and costs are in metres.
#[pyclass(frozen, name = "Plan", module = "gridway")]
pub(super) struct PyPlan {
    pub plan: Plan,
    pub start: Pose,
    pub waypoints: Vec<Waypoint>,
    pub explanation: Option<Explanation>,
    /// An N x 3 array of x, y and yaw; N is 0 without a path.
    #[pyo3(get)]
    pub poses: Py<PyArray2<f64>>,
}

pub(super) fn as_array(py: Python, poses: &[Pose]) -> Py<PyArray2<f64>> {
    let rows: Vec<_> = poses.iter().map(|pose| [pose.position.x, pose.position.y, pose.yaw]).collect();
    Array2::from(rows).into_pyarray(py).unbind()
}

fn as_pair(point: Point) -> (f64, f64) {
    (point.x, point.y)
}

#[pymethods]
impl PyPlan {
    /// "ok", or why there is no path.
    #[getter]
    fn status(&self) -> String {
        self.plan.status.to_string()
    }

    /// The cause of a failure, in words.
    #[getter]
    fn detail(&self) -> &str {
        &self.plan.detail
    }

    /// The search that found the cell route.
    #[getter]
    fn algorithm(&self) -> String {
        self.plan.algorithm.to_string()
    }

    /// A list that may hold "escape_start" and "nearest_goal".
    #[getter]
    fn fallback(&self) -> Vec<String> {
        self.plan.fallback.iter().map(ToString::to_string).collect()
    }

    /// The cost of the cell route, before smoothing.
    #[getter]
    fn grid_cost(&self) -> f64 {
        self.plan.grid_cost
    }

    /// Along the poses.
    #[getter]
    fn length(&self) -> f64 {
        self.plan.length
    }

    /// How much of the path is driven backwards.
    #[getter]
    fn reverse_length(&self) -> f64 {
        self.plan.reverse_length
    }

    /// How often the robot changes between forwards and backwards.
    #[getter]
    fn cusps(&self) -> usize {
        self.plan.cusps
    }

    /// How far from the goal the path ends.
    #[getter]
    fn goal_offset(&self) -> f64 {
        self.plan.goal_offset
    }

    /// The radians between the last pose's heading and the goal's.
    #[getter]
    fn goal_yaw_offset(&self) -> f64 {
        self.plan.goal_yaw_offset
    }

    /// How much of the path lies over unknown cells.
    #[getter]
    fn unknown_length(&self) -> f64 {
        self.plan.unknown_length
    }

    /// How many cells the search expanded.
    #[getter]
    fn expanded(&self) -> u64 {
        self.plan.expanded
    }

    /// From the request to the finished poses.
    #[getter]
    fn planning_ms(&self) -> f64 {
        self.plan.planning_ms
    }

    /// For "no_path", the narrowest place on the widest route.
    #[getter]
    fn bottleneck(&self) -> Option<(f64, f64)> {
        self.explanation.as_ref()?.bottleneck.map(as_pair)
    }

    /// For "no_path", the radius of the largest round robot that would pass.
    #[getter]
    fn largest_radius(&self) -> Option<f64> {
        self.explanation.as_ref()?.largest_radius
    }

    /// For "no_path", what is in the way: "wall", "zone", "unknown" or "mark".
    #[getter]
    fn cause(&self) -> Option<String> {
        Some(self.explanation.as_ref()?.cause.to_string())
    }

    /// For "no_path", where the way meets that cause, unless it is a wall.
    #[getter]
    fn obstruction(&self) -> Option<(f64, f64)> {
        self.explanation.as_ref()?.obstruction.map(as_pair)
    }

    fn __bool__(&self) -> bool {
        self.plan.status == Status::Ok
    }

    fn __repr__(&self) -> String {
        let Plan { status, detail, length, poses, .. } = &self.plan;
        match &self.explanation {
            Some(explanation) => format!("<Plan {status}: {explanation}>"),
            None if poses.is_empty() => format!("<Plan {status}: {detail}>"),
            None => format!("<Plan {status}: {length:.2} m in {} poses>", poses.len()),
        }
    }
}

/// The trips between stations, indexed [from, to]. Figures are metres, and infinite where there is no path.
#[pyclass(frozen, get_all, name = "Matrix", module = "gridway")]
pub(super) struct PyMatrix {
    /// The stations, in order.
    names: Py<PyList>,
    /// Each trip's status, as a list of lists.
    status: Py<PyList>,
    /// Along each path.
    length: Py<PyArray2<f64>>,
    /// The cost of each cell route.
    grid_cost: Py<PyArray2<f64>>,
    /// How far short of a blocked or cut-off station each path ends.
    goal_offset: Py<PyArray2<f64>>,
}

impl PyMatrix {
    pub fn new(py: Python, names: Vec<String>, matrix: &Matrix) -> PyResult<Self> {
        let count = names.len();
        let figures = |figure: fn(Trip) -> f64| {
            Array2::from_shape_fn((count, count), |(from, to)| figure(matrix.trip(from, to))).into_pyarray(py).unbind()
        };
        let row = |from| (0..count).map(|to| PyString::intern(py, &matrix.trip(from, to).status.to_string())).collect();
        Ok(Self {
            status: PyList::new(py, (0..count).map::<Vec<_>, _>(row))?.unbind(),
            names: PyList::new(py, names)?.unbind(),
            length: figures(|trip| trip.length),
            grid_cost: figures(|trip| trip.grid_cost),
            goal_offset: figures(|trip| trip.goal_offset),
        })
    }
}
