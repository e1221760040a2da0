//! Pictures of a plan: the world, the area searched or reachable, the path and the body along it.
//!
//! ```
//! use gridway::map::{self, Pose};
//! use gridway::picture::{Picture, Subject};
//! use gridway::{Params, Planner};
//!
//! let mut planner = Planner::new(Params::default());
//! planner.set_map(map::load("maps/office.yaml".as_ref())?);
//! let (start, goal) = (Pose::new(1.5, 7.5, 0.0), Pose::new(22.0, 13.0, 0.0));
//! let plan = planner.plan(start, goal);
//! let picture = Picture::draw(planner.scene(), &Subject::new(&plan, start, &[goal.into()])).unwrap();
//! assert!(picture.width() > 1000);
//! # Ok::<(), gridway::input::FileError>(())
//! ```

mod canvas;
mod frame;
mod ground;
mod palette;
mod route;

use std::path::Path;

use image::{ImageFormat, RgbImage, imageops};

use crate::explain::Explanation;
use crate::input::{FileError, expand_home};
use crate::map::{Point, Pose, Region};
use crate::{Plan, Scene, Status, Waypoint};
use canvas::{Canvas, Viewport};

/// What to draw on the world.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    /// With a path or without.
    pub plan: &'a Plan,
    /// Where it was asked to begin.
    pub start: Pose,
    /// What it was asked to pass through. The last is the goal.
    pub waypoints: &'a [Waypoint],
    /// The cells to shade as searched.
    pub searched: &'a [Region],
    /// Why there is no path.
    pub explanation: Option<&'a Explanation>,
    /// Show only the part of the map around the path.
    pub crop: bool,
    /// The most pixels along the map's longer side, up to 8000.
    pub side: u32,
}

impl<'a> Subject<'a> {
    /// A plan on the whole map, 1600 pixels long.
    pub fn new(plan: &'a Plan, start: Pose, waypoints: &'a [Waypoint]) -> Self {
        Self { plan, start, waypoints, searched: &[], explanation: None, crop: false, side: 1600 }
    }

    fn places(&self) -> impl Iterator<Item = Point> {
        let poses = self.plan.poses.iter().chain([&self.start]).map(|pose| pose.position);
        let waypoints = self.waypoints.iter().map(|waypoint| waypoint.position);
        poses.chain(waypoints).chain(self.explanation.and_then(Explanation::place))
    }

    fn caption(&self) -> Vec<String> {
        let plan = self.plan;
        let outcome = match plan.status {
            Status::Ok if plan.cusps + usize::from(plan.reverse_length > 0.0) > 0 => {
                format!("{:.1} m, of which {:.1} m in reverse; cusps: {}", plan.length, plan.reverse_length, plan.cusps)
            }
            Status::Ok => format!("{:.1} m, cost {:.1}", plan.length, plan.grid_cost),
            failure => failure.to_string(),
        };
        let detail = match self.explanation {
            Some(explanation) => explanation.to_string(),
            None if plan.status == Status::Ok => format!("{} cells expanded", plan.expanded),
            None => plan.detail.clone(),
        };
        vec![format!("{}: {outcome}", plan.algorithm), detail]
    }
}

/// A finished picture, with a caption, axes in metres and a legend.
pub struct Picture(RgbImage);

impl Picture {
    /// `None` if the scene has no map, or not the plan's profile.
    pub fn draw(scene: &Scene, subject: &Subject) -> Option<Self> {
        let profile = subject.plan.profile.as_deref();
        let (terrain, params) = (scene.terrain(profile)?, scene.profile_params(profile)?);
        let robot = params.robot();
        let mut view = Viewport::of_map(terrain.geometry());
        if subject.crop {
            view = view.around(subject.places(), 1.0 + robot.shape.circumscribed_radius());
        }
        let mut canvas = Canvas::new(view, terrain.geometry().resolution(), subject.side);
        ground::paint(&mut canvas, terrain, subject, params.start_tolerance);
        route::draw(&mut canvas, &robot, subject);
        Some(Self(frame::around(&canvas, &subject.caption())))
    }

    /// Several pictures in rows.
    pub fn sheet(panels: &[Self]) -> Self {
        let width = panels.iter().map(Self::width).max().unwrap_or(1);
        let height = panels.iter().map(Self::height).max().unwrap_or(1);
        let count = panels.len().max(1) as u32;
        let across = count.min(if width > height { 3 } else { 4 });
        let mut sheet = RgbImage::from_pixel(across * width, count.div_ceil(across) * height, palette::PAPER);
        for (index, Self(panel)) in (0..).zip(panels) {
            imageops::replace(&mut sheet, panel, (index % across * width).into(), (index / across * height).into());
        }
        Self(sheet)
    }

    /// In pixels.
    pub fn width(&self) -> u32 {
        self.0.width()
    }

    /// In pixels.
    pub fn height(&self) -> u32 {
        self.0.height()
    }

    /// Red, green and blue for each pixel, row by row from the top.
    pub fn into_rgb(self) -> Vec<u8> {
        self.0.into_raw()
    }

    /// Refuses the name of any format but PNG.
    pub fn check_path(path: &Path) -> Result<(), FileError> {
        let is_png = ImageFormat::from_path(path).is_ok_and(|format| format == ImageFormat::Png);
        is_png.then_some(()).ok_or_else(|| FileError::new(path, "pictures are PNG, so the name must end in .png"))
    }

    /// Writes a PNG file.
    pub fn save(&self, path: &Path) -> Result<(), FileError> {
        Self::check_path(path)?;
        let saved = self.0.save(expand_home(path));
        saved.map_err(|error| FileError::new(path, format!("cannot write the picture: {error}")))
    }
}
