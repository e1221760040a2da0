//! Where obstacles were seen, in three dimensions.
//!
//! A mark keeps the very place of its return, not a cell, so no change of the map's grid can move it.

use nalgebra::Point3;
use rustc_hash::FxHashMap;

use super::hits::Nearness;
use super::observation::Observation;
use super::range_image::Evidence;
use super::{Lattice, Voxel};
use crate::map::{Cell, Geometry, OCCUPIED, OccupancyMap, Point, Region};

/// Past this, the marks that were seen longest ago go.
const MAX_MARKS: usize = 1_000_000;
/// What a chunk costs in memory, counted in marks.
const CHUNK_WEIGHT: usize = 8;
/// A chunk's side, in cells.
const CHUNK: i32 = 32;

/// Times are seconds on any clock that does not go back.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Mark {
    place: Point3<f64>,
    voxel: Voxel,
    /// The [`Author`] that made it.
    pub author: u32,
    /// When it was last in view, or too near to be.
    pub seen: f64,
    expires: f64,
}

/// The source of an observation, as its marks remember it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Author {
    pub id: u32,
    /// In seconds; may be infinite.
    pub lifetime: f64,
}

impl Author {
    /// The id of marks that no sensor made.
    pub const USER: u32 = 0;
}

#[derive(Clone, Default)]
struct Chunk {
    marks: Vec<Mark>,
    /// A bit for each cell that held a mark when changes were last taken.
    cells: [u32; CHUNK as usize],
    is_dirty: bool,
}

#[derive(Clone)]
pub(crate) struct Marks {
    lattice: Lattice,
    resolution: f64,
    chunks: FxHashMap<Cell, Chunk>,
    /// No mark expires before this.
    next_expiry: f64,
}

impl Marks {
    pub fn new(geometry: &Geometry) -> Self {
        let (lattice, resolution) = (Lattice::new(geometry), geometry.resolution());
        Self { lattice, resolution, chunks: FxHashMap::default(), next_expiry: f64::INFINITY }
    }

    pub fn lattice(&self) -> &Lattice {
        &self.lattice
    }

    pub fn iter(&self) -> impl Iterator<Item = &Mark> {
        self.chunks.values().flat_map(|chunk| &chunk.marks)
    }

    /// Where on the ground a mark is, in the map's frame.
    pub fn place_of(&self, mark: &Mark) -> Point {
        (self.lattice.to_world * mark.place).xy()
    }

    fn len(&self) -> usize {
        self.chunks.values().map(|chunk| chunk.marks.len()).sum()
    }

    /// Sorts the marks into another grid, where all their cells are changes.
    pub fn regrid(&mut self, geometry: &Geometry) {
        let old = std::mem::replace(self, Self::new(geometry));
        let moved = self.lattice.to_world.inv_mul(&old.lattice.to_world);
        for mark in old.chunks.into_values().flat_map(|chunk| chunk.marks) {
            let place = moved * mark.place;
            if self.lattice.holds(place) {
                self.insert(Mark { place, voxel: self.lattice.voxel_at(place), ..mark });
            }
        }
    }

    /// Drops the marks that the observation sees through, and adds its hits where they are `wanted`.
    pub(super) fn observe(&mut self, view: &mut Observation, author: Author, now: f64, wanted: impl Fn(Cell) -> bool) {
        let (lattice, expires) = (self.lattice, now + author.lifetime);
        let in_reach = self.chunks_around(view.eye.xy(), view.reach);
        for (_, chunk) in self.chunks.iter_mut().filter(|(key, _)| in_reach.contains(**key)) {
            chunk.retain(|mark| {
                let is_own = mark.author == author.id;
                let evidence = match view.hits.compare(mark.voxel, is_own) {
                    Nearness::Claimed => {
                        mark.expires = expires;
                        Evidence::Present
                    }
                    // A change of grid can leave two marks in a voxel, and one is enough.
                    Nearness::Duplicate => Evidence::Gone,
                    Nearness::Touching => Evidence::Present,
                    Nearness::Apart => view.evidence(mark.place, is_own),
                };
                if evidence == Evidence::Present || (evidence == Evidence::TooNear && is_own) {
                    mark.seen = now;
                }
                evidence != Evidence::Gone
            });
        }
        for hit in view.hits.unclaimed() {
            if wanted(lattice.cell_of(hit.voxel)) {
                self.insert(Mark { place: hit.place, voxel: hit.voxel, author: author.id, seen: now, expires });
            }
        }
        self.next_expiry = self.next_expiry.min(expires);
        self.shed_oldest();
    }

    /// Takes out the marks that `doomed` picks, by themselves or by their place on the ground.
    pub fn remove(&mut self, doomed: impl FnMut(&Mark, Point) -> bool) -> Vec<Mark> {
        self.remove_in(None, doomed)
    }

    /// As [`remove`](Self::remove), but quick, as it need only look within `radius` of `centre`.
    pub fn remove_near(&mut self, centre: Point, radius: f64, doomed: impl FnMut(&Mark, Point) -> bool) -> Vec<Mark> {
        let centre = self.lattice.to_world.inverse_transform_point(&centre.coords.push(0.0).into());
        self.remove_in(Some(self.chunks_around(centre.xy(), radius)), doomed)
    }

    /// Puts back a mark that was removed since the last change of grid.
    pub fn insert(&mut self, mark: Mark) {
        let chunk = self.chunks.entry(chunk_of(self.lattice.cell_of(mark.voxel))).or_default();
        chunk.marks.push(mark);
        chunk.is_dirty = true;
        self.next_expiry = self.next_expiry.min(mark.expires);
    }

    /// Replaces the marks of [`Author::USER`] by the occupied cells of a grid.
    pub fn pin(&mut self, grid: &OccupancyMap) {
        self.remove(|mark, _| mark.author == Author::USER);
        let geometry = grid.geometry();
        let parts = (geometry.resolution() / self.resolution - 1e-6).ceil().clamp(1.0, 64.0) as i32;
        for (cell, _) in geometry.bounds().cells().zip(grid.data()).filter(|&(_, &value)| value == OCCUPIED) {
            for part in Region::new(Cell::default(), parts, parts).cells() {
                let along = |cell: i32, part: i32| f64::from(cell) + (f64::from(part) + 0.5) / f64::from(parts);
                let place = geometry.to_world([along(cell.x, part.x), along(cell.y, part.y)]);
                let place = self.lattice.to_world.inverse_transform_point(&place.coords.push(0.0).into());
                if self.lattice.holds(place) {
                    let (voxel, never) = (self.lattice.voxel_at(place), f64::INFINITY);
                    self.insert(Mark { place, voxel, author: Author::USER, seen: never, expires: never });
                }
            }
        }
    }

    pub fn expire(&mut self, now: f64) {
        if now >= self.next_expiry {
            self.next_expiry = f64::INFINITY;
            for chunk in self.chunks.values_mut() {
                chunk.retain(|mark| mark.expires > now);
                self.next_expiry = chunk.marks.iter().fold(self.next_expiry, |next, mark| next.min(mark.expires));
            }
        }
    }

    pub fn has_lifetimes(&self) -> bool {
        self.next_expiry.is_finite()
    }

    /// Adds the cells that have gained their first mark or lost their last since it was last called.
    pub fn take_changes(&mut self, changes: &mut Vec<Cell>) {
        self.chunks.retain(|&key, chunk| {
            if std::mem::take(&mut chunk.is_dirty) {
                let old = std::mem::take(&mut chunk.cells);
                for cell in chunk.marks.iter().map(|mark| self.lattice.cell_of(mark.voxel)) {
                    chunk.cells[cell.y.rem_euclid(CHUNK) as usize] |= 1 << cell.x.rem_euclid(CHUNK);
                }
                changes.extend(cells_in(key, std::array::from_fn(|y| old[y] ^ chunk.cells[y])));
                chunk.marks.shrink_to(2 * chunk.marks.len());
            }
            !chunk.marks.is_empty()
        });
    }

    /// As of the last [`take_changes`](Self::take_changes).
    pub fn is_marked(&self, cell: Cell) -> bool {
        let row = self.chunks.get(&chunk_of(cell)).map_or(0, |chunk| chunk.cells[cell.y.rem_euclid(CHUNK) as usize]);
        row >> cell.x.rem_euclid(CHUNK) & 1 == 1
    }

    /// The marked cells, on the map or off it, as of the last [`take_changes`](Self::take_changes).
    pub fn cells(&self) -> impl Iterator<Item = Cell> {
        self.chunks.iter().flat_map(|(&key, chunk)| cells_in(key, chunk.cells))
    }

    fn remove_in(&mut self, keys: Option<Region>, mut doomed: impl FnMut(&Mark, Point) -> bool) -> Vec<Mark> {
        let mut removed = Vec::new();
        for (_, chunk) in self.chunks.iter_mut().filter(|(key, _)| keys.is_none_or(|keys| keys.contains(**key))) {
            let before = removed.len();
            removed.extend(chunk.marks.extract_if(.., |mark| doomed(mark, (self.lattice.to_world * mark.place).xy())));
            chunk.is_dirty |= removed.len() > before;
        }
        removed
    }

    fn chunks_around(&self, centre: Point, radius: f64) -> Region {
        let key = |along: f64| (along / self.resolution / f64::from(CHUNK)).floor().clamp(-1e9, 1e9) as i32;
        let [min, last] = [-1.0, 1.0].map(|side| {
            let away = side * (radius + self.resolution);
            Cell::new(key(centre.x + away), key(centre.y + away))
        });
        Region { min, end: last.offset(1, 1) }
    }

    fn shed_oldest(&mut self) {
        let weight = self.len() + CHUNK_WEIGHT * self.chunks.len();
        if weight > MAX_MARKS {
            let mut marks = self.remove(|_, _| true);
            marks.sort_unstable_by(|a, b| b.seen.total_cmp(&a.seen));
            marks.truncate(marks.len() * 9 / 10 * MAX_MARKS / weight);
            marks.into_iter().for_each(|mark| self.insert(mark));
        }
    }
}

impl Chunk {
    fn retain(&mut self, keep: impl FnMut(&mut Mark) -> bool) {
        let before = self.marks.len();
        self.marks.retain_mut(keep);
        self.is_dirty |= self.marks.len() < before;
    }
}

fn chunk_of(cell: Cell) -> Cell {
    Cell::new(cell.x.div_euclid(CHUNK), cell.y.div_euclid(CHUNK))
}

fn cells_in(key: Cell, rows: [u32; CHUNK as usize]) -> impl Iterator<Item = Cell> {
    rows.into_iter().zip(0..).filter(|&(row, _)| row != 0).flat_map(move |(row, y)| {
        (0..CHUNK).filter(move |x| row >> x & 1 == 1).map(move |x| Cell::new(key.x * CHUNK + x, key.y * CHUNK + y))
    })
}
