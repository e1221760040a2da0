//! All that the sensors have shown: the marks, and the unknown space that rays have passed through.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::marks::{Author, Marks};
use super::observation::Observation;
use super::seen::SeenFree;
use super::{Measurement, MeasurementError, Source, Viewpoint};
use crate::map::{Cell, Geometry, OccupancyMap, Point, Region, UNKNOWN, cells_along};

/// The robot's body, where it stood at a measurement.
pub(crate) struct Body<'a> {
    pub centre: Point,
    /// It covers nothing further from its centre.
    pub radius: f64,
    pub covers: &'a dyn Fn(Point) -> bool,
}

/// What a measurement is set against.
pub(crate) struct Surroundings<'a> {
    pub map: &'a OccupancyMap,
    /// The occupancies that are walls to everyone, and so need no marks.
    pub is_wall: &'a dyn Fn(i8) -> bool,
    pub body: Option<Body<'a>>,
    /// Seconds, on any clock that does not go back.
    pub now: f64,
}

#[derive(Clone)]
pub(crate) struct Memory {
    pub marks: Marks,
    pub seen: SeenFree,
    newly_seen: Vec<Cell>,
}

impl Memory {
    pub fn new(geometry: &Geometry) -> Self {
        Self { marks: Marks::new(geometry), seen: SeenFree::new(geometry), newly_seen: Vec::new() }
    }

    /// Moves to another grid, on which every cell that it knows of is a change.
    pub fn regrid(&mut self, geometry: &Geometry) {
        self.marks.regrid(geometry);
        self.seen.regrid(geometry);
        self.newly_seen = self.seen.cells().collect();
    }

    /// Marks and clears by one measurement of the source of this name, or changes nothing.
    pub fn record(
        &mut self,
        (name, source): (&str, &Source),
        measurement: &Measurement,
        viewpoint: &Viewpoint,
        around: &Surroundings,
    ) -> Result<(), MeasurementError> {
        let mut observation = Observation::new(measurement, source, viewpoint, self.marks.lattice())?;
        let lifetime = if source.mark_lifetime > 0.0 { source.mark_lifetime } else { f64::INFINITY };
        let author = Author { id: author_id(name, source), lifetime };
        if !source.persistent {
            self.marks.remove(|mark, _| mark.author == author.id);
        }
        let is_wanted = |cell| !around.map.get(cell).is_some_and(around.is_wall);
        self.marks.observe(&mut observation, author, around.now, is_wanted);
        if let Some(body) = &around.body {
            self.marks.remove_near(body.centre, body.radius, |_, place| (body.covers)(place));
        }
        if source.clearing {
            self.see_through(&observation, around);
        }
        Ok(())
    }

    pub fn clear(&mut self) {
        self.marks.remove(|_, _| true);
        self.newly_seen.extend(self.seen.cells());
        self.seen.clear();
    }

    /// Drops the marks of every source but these.
    pub fn keep_only<'a>(&mut self, sources: impl Iterator<Item = (&'a str, Source)>) {
        let authors: Vec<u32> = sources.map(|(name, source)| author_id(name, &source)).collect();
        self.marks.remove(|mark, _| mark.author != Author::USER && !authors.contains(&mark.author));
    }

    /// The cells, on the map or off it, that may have changed since it was last called.
    pub fn take_changes(&mut self) -> Vec<Cell> {
        let mut changes = std::mem::take(&mut self.newly_seen);
        self.marks.take_changes(&mut changes);
        changes
    }

    fn see_through(&mut self, observation: &Observation, around: &Surroundings) {
        let (map, geometry, to_world) = (around.map, around.map.geometry(), self.marks.lattice().to_world);
        let on_ground = |place: Point| (to_world * nalgebra::Point3::new(place.x, place.y, 0.0)).xy();
        let in_reach = square(geometry, on_ground(observation.eye.xy()), observation.reach);
        if in_reach.is_empty()
            || !in_reach.rows().any(|y| map.data()[geometry.row_span(in_reach, y)].contains(&UNKNOWN))
        {
            return;
        }
        let mut see = |cell: Cell| {
            if map.data()[geometry.index(cell)] == UNKNOWN && self.seen.insert(cell) {
                self.newly_seen.push(cell);
            }
        };
        // The cell that an obstacle stands in is not free, even if it is too far away to be marked.
        for [from, to] in observation.clear_lines(1.5 * geometry.resolution()) {
            cells_along(geometry, on_ground(from), on_ground(to)).for_each(&mut see);
        }
        if let Some(body) = &around.body {
            let cells = square(geometry, body.centre, body.radius).cells();
            cells.filter(|&cell| (body.covers)(geometry.centre(cell))).for_each(see);
        }
    }
}

/// A source stays the same one for as long as its name and its input do.
fn author_id(name: &str, source: &Source) -> u32 {
    FxBuildHasher.hash_one((name, &source.topic, source.data_type)) as u32 | 1
}

/// The map's cells within `radius` of `centre` along both axes.
fn square(geometry: &Geometry, centre: Point, radius: f64) -> Region {
    let ([x, y], radius) = (geometry.to_grid(centre), radius / geometry.resolution());
    let [min, end] = [-radius, radius + 1.0].map(|away| Cell::new((x + away) as i32, (y + away) as i32));
    Region { min, end }.intersection(geometry.bounds())
}
