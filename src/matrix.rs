//! How far it is between every two of a set of stations.
//!
//! ```
//! use gridway::map::{self, Pose};
//! use gridway::matrix::Matrix;
//! use gridway::{Params, Planner};
//!
//! let mut planner = Planner::new(Params::default());
//! planner.set_map(map::load("maps/office.yaml".as_ref())?);
//! let stations = [Pose::new(1.5, 7.5, 0.0), Pose::new(22.0, 13.0, 0.0)];
//! let matrix = Matrix::plan(&mut planner, &stations, &mut || true)?;
//! assert!(matrix.trip(0, 1).length > 20.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use crate::map::Pose;
use crate::search::Algorithm;
use crate::{Failure, Plan, Planner, Status};

/// The figures of the plan from one station to another, in metres. They are infinite where there is no path.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Trip {
    /// As in [`Plan`](crate::Plan).
    pub status: Status,
    /// Along the path.
    pub length: f64,
    /// Of the cell route.
    pub grid_cost: f64,
    /// How far from the station the path ends, if it is blocked or cut off.
    pub goal_offset: f64,
}

impl Trip {
    fn of(plan: &Plan) -> Self {
        let figures = [plan.length, plan.grid_cost, plan.goal_offset];
        let [length, grid_cost, goal_offset] = if plan.status == Status::Ok { figures } else { [f64::INFINITY; 3] };
        Self { status: plan.status, length, grid_cost, goal_offset }
    }
}

/// A [`Trip`] for each ordered pair of stations.
#[derive(Clone, Debug, PartialEq)]
pub struct Matrix {
    count: usize,
    /// All those to the first station, then all those to the second.
    trips: Vec<Trip>,
}

impl Matrix {
    /// The most stations that a matrix may have.
    pub const MAX_STATIONS: usize = 2000;

    /// Plans every trip. For a round robot under `astar` or `dijkstra`, all the trips to one station share one search,
    /// and a trip serves for the way back too.
    ///
    /// `keep_going` is asked once before each trip, and false ends it with [`Status::Cancelled`].
    pub fn plan(
        planner: &mut Planner,
        stations: &[Pose],
        keep_going: &mut dyn FnMut() -> bool,
    ) -> Result<Self, Failure> {
        let count = stations.len();
        if count > Self::MAX_STATIONS {
            let detail = format!("{count} stations are past the limit of {}", Self::MAX_STATIONS);
            return Err(Failure::new(Status::InvalidGoal, detail));
        }
        // Only a search for the cheapest route gives the same answer whatever it has settled before.
        let shares_search = planner.scene().profile_params(None).is_some_and(|params| {
            params.robot().is_free_disc() && matches!(params.algorithm, Algorithm::AStar | Algorithm::Dijkstra)
        });
        let mut trips = vec![None; count * count];
        for (to, from) in outermost_first(stations).into_iter().flat_map(|to| (0..count).map(move |from| (to, from))) {
            if !keep_going() {
                return Err(Failure::new(Status::Cancelled, "the matrix was interrupted"));
            }
            if trips[to * count + from].is_some() {
                continue;
            }
            let (start, goal) = (stations[from], stations[to]);
            let plan = if shares_search { planner.plan_to_same_goal(start, goal) } else { planner.plan(start, goal) };
            let trip = Some(Trip::of(&plan));
            trips[to * count + from] = trip;
            if shares_search && is_reversible(planner, &plan) {
                trips[from * count + to] = trip;
            }
        }
        Ok(Self { count, trips: trips.into_iter().flatten().collect() })
    }

    /// By the stations' places in the list.
    ///
    /// # Panics
    /// If there is no such station.
    pub fn trip(&self, from: usize, to: usize) -> Trip {
        self.trips[to * self.count..][..self.count][from]
    }
}

/// Whether a round robot's plan is also the best one for the way back.
fn is_reversible(planner: &Planner, plan: &Plan) -> bool {
    // Specks of the map are overlooked under the start, but not under the goal.
    let is_clear = |start: &Pose| {
        planner
            .costs()
            .is_some_and(|grid| grid.geometry().cell_at(start.position).is_some_and(|it| grid.is_passable(it)))
    };
    plan.fallback.is_empty() && plan.poses.first().is_some_and(is_clear)
}

/// The stations' numbers, furthest from the first station first. The ones still to be joined then lie ever closer
/// together, and each search covers less of the map.
fn outermost_first(stations: &[Pose]) -> Vec<usize> {
    let distance = |index: usize| (stations[index].position - stations[0].position).norm();
    let mut order: Vec<usize> = (0..stations.len()).collect();
    order.sort_by(|&a, &b| distance(b).total_cmp(&distance(a)));
    order
}
