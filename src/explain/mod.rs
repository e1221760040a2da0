//! Why there is no path: the narrowest place, the radius that would pass, and what is in the way.
//!
//! Every answer comes from planning again on a copy of the planner, with another radius or with one kind of obstacle
//! taken away. So it holds for the planner's own rules.
//!
//! ```
//! use gridway::map::{self, Pose};
//! use gridway::{Params, Planner, explain};
//!
//! let mut planner = Planner::new(Params { robot_radius: 0.7, ..Params::default() });
//! planner.set_map(map::load("maps/office.yaml".as_ref())?);
//! let (start, goal) = (Pose::new(1.5, 7.5, 0.0), Pose::new(22.0, 13.0, 0.0));
//! let explanation = explain::why_no_path(&planner, None, start, goal, &mut || true).unwrap();
//! assert!(explanation.largest_radius.is_some_and(|radius| radius < 0.7));
//! # Ok::<(), gridway::input::FileError>(())
//! ```

mod cell_set;
mod estimate;
mod probe;
mod widest;

use std::fmt;

use serde::{Serialize, Serializer};

use crate::choices::choices;
use crate::map::{Point, Pose};
use crate::{Journey, Params, Planner, Status, Waypoint};
use probe::{Experiment, Interrupted};

choices! {
    /// What stands between the start and the goal.
    Cause {
        /// The map's own walls leave no way.
        Wall = "wall",
        /// There would be a path without the keepout zones.
        Zone = "zone",
        /// There would be a path through unknown space.
        Unknown = "unknown",
        /// There would be a path without what the sensors marked.
        Mark = "mark",
    }
}

/// The reason for a [`Status::NoPath`].
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Explanation {
    /// The narrowest place on the widest route; `None` if there is not even a crack.
    #[serde(serialize_with = "as_pair")]
    pub bottleneck: Option<Point>,
    /// The radius of the largest round robot that would pass, to the millimetre below.
    pub largest_radius: Option<f64>,
    /// What is in the way.
    pub cause: Cause,
    /// Where the path meets a zone, unknown space or a mark that is the cause.
    #[serde(serialize_with = "as_pair")]
    pub obstruction: Option<Point>,
}

impl Explanation {
    /// The place to look at.
    pub fn place(&self) -> Option<Point> {
        self.obstruction.or(self.bottleneck)
    }
}

/// Explains a plan that ended in [`Status::NoPath`]. It takes a few plans, each on freshly inflated costs.
///
/// `None` if `keep_going`, which is asked between them and during them, said no, or if the planner has no map or no
/// such profile.
pub fn why_no_path(
    planner: &Planner,
    profile: Option<&str>,
    start: Pose,
    goal: Pose,
    keep_going: &mut dyn FnMut() -> bool,
) -> Option<Explanation> {
    let params = planner.scene().profile_params(profile)?;
    planner.map()?;
    let mut probe = Experiment { planner: planner.fork(), start, goal, keep_going };
    let widest = widest::route(&mut probe, params).ok()?;
    let (cause, obstruction) = find_cause(&mut probe, planner, profile, params).ok()?;
    let (bottleneck, largest_radius) = widest.map_or((None, None), |route| (route.neck, Some(route.radius)));
    Some(Explanation { bottleneck, largest_radius, cause, obstruction })
}

/// The same for the first leg of a journey that has no path. `None` if none ends in [`Status::NoPath`].
pub fn why_not_through(
    planner: &mut Planner,
    profile: Option<&str>,
    start: Pose,
    waypoints: &[Waypoint],
) -> Option<Explanation> {
    let mut journey = Journey::new(start, waypoints.iter().copied());
    journey.profile = profile.map(str::to_owned);
    if waypoints.len() > 1 && planner.advance(&mut journey, &mut |_| true).status != Status::NoPath {
        return None;
    }
    let start = planner.partial_plan(&journey).and_then(|plan| plan.poses.last().copied()).unwrap_or(start);
    let Waypoint { position, yaw } = *waypoints.get(journey.legs_done())?;
    why_no_path(planner, profile, start, Pose { position, yaw: yaw.unwrap_or_default() }, &mut || true)
}

/// Takes away one kind of obstacle after another, the most fleeting first, until the robot itself gets through.
fn find_cause(
    probe: &mut Experiment,
    original: &Planner,
    profile: Option<&str>,
    params: &Params,
) -> Result<(Cause, Option<Point>), Interrupted> {
    let mut params = params.clone();
    for cause in [Cause::Mark, Cause::Zone, Cause::Unknown] {
        let was_there = match cause {
            Cause::Mark => probe.planner.clear_obstacles(|_| true),
            Cause::Zone => std::mem::replace(&mut params.keepout_enabled, false) && original.keepout().is_some(),
            _ => !std::mem::replace(&mut params.allow_unknown, true),
        };
        if was_there && let Some(poses) = probe.path(&params)? {
            let blocked = original.scene().unsafe_poses(profile, &poses, 0);
            return Ok((cause, middle_of_first_run(&blocked).map(|index| poses[index].position)));
        }
    }
    Ok((Cause::Wall, None))
}

fn middle_of_first_run(indices: &[usize]) -> Option<usize> {
    indices.chunk_by(|one, next| one + 1 == *next).next().map(|run| run[run.len() / 2])
}

fn as_pair<S: Serializer>(point: &Option<Point>, serializer: S) -> Result<S::Ok, S::Error> {
    point.map(|point| [point.x, point.y]).serialize(serializer)
}

/// One sentence, without a capital or a full stop.
impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let at = |point: Option<Point>| point.map(|at| format!(" at ({:.2}, {:.2})", at.x, at.y)).unwrap_or_default();
        let place = at(self.obstruction);
        match self.cause {
            Cause::Wall => write!(f, "walls are in the way"),
            Cause::Zone => write!(f, "a keepout zone is in the way{place}"),
            Cause::Unknown => write!(f, "unknown space is in the way{place}, and allow_unknown is false"),
            Cause::Mark => write!(f, "an obstacle that a sensor marked is in the way{place}"),
        }?;
        match self.largest_radius {
            Some(radius) => {
                write!(
                    f,
                    "; a round robot of radius {radius:.3} m would pass the narrowest place{}",
                    at(self.bottleneck)
                )
            }
            None => write!(f, "; no robot would pass, however small"),
        }
    }
}
