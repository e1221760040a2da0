//! Reading the route back from the distances, so that no parents need be stored.

use super::distance::Distance;
use super::field::{Interior, Node};
use super::kernel::Kernel;
use super::lanes::LAST;
use super::uniform::Approach;
use super::weights::Octile;
use crate::cost::{CostGrid, MAX_PASSABLE, Tile};
use crate::map::Cell;
use crate::search::CellPath;

const STEPS: [(i32, i32); 8] = [(1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)];

/// A route that was read back.
pub(super) struct Traced<D> {
    pub distance: D,
    pub path: CellPath,
    /// The nodes that it runs through.
    pub nodes: Vec<usize>,
}

/// The route so far, downhill from the target.
struct Descent<D> {
    path: CellPath,
    distance: D,
    /// The last step. Keeping to it while that is as cheap as any leaves few corners to smooth.
    heading: (i32, i32),
}

impl<D> Descent<D> {
    #[inline(always)]
    fn go(&mut self, heading: (i32, i32), steps: i32) {
        if steps > 0 {
            self.heading = heading;
            self.path.extend_to(self.path.end().offset(heading.0 * steps, heading.1 * steps));
        }
    }
}

impl<D: Distance> Kernel<D> {
    /// The route from the target, which is `distance` from the source. `None` if that distance rests on costs
    /// that have changed. After a weighted or greedy search the route may turn out cheaper.
    pub(super) fn trace(&mut self, grid: &CostGrid, distance: D) -> Option<Traced<D>> {
        let mut descent = Descent { path: CellPath::new(self.target), distance, heading: STEPS[0] };
        let mut nodes = Vec::with_capacity(128);
        while descent.distance > D::ZERO {
            // A cell on a border lies in several tiles, and one of them gave it its distance.
            let cell = descent.path.end();
            let ahead = grid.home_tile(Cell::new(
                (cell.x + descent.heading.0.min(0)).max(0),
                (cell.y + descent.heading.1.min(0)).max(0),
            ));
            let others = || grid.tiles_touching(cell.into()).filter(|&tile| tile != ahead);
            let node = (self.descend(grid, ahead, &mut descent))
                .or_else(|| others().find_map(|tile| self.descend(grid, tile, &mut descent)))?;
            nodes.push(node);
        }
        Some(Traced { distance, path: descent.path, nodes })
    }

    /// Goes downhill within a tile, and returns its node if that led anywhere.
    #[inline(always)]
    fn descend(&mut self, grid: &CostGrid, tile: Tile, descent: &mut Descent<D>) -> Option<usize> {
        let (node, distance) = (self.field.find(tile).filter(|&node| !self.field[node].is_stale)?, descent.distance);
        match self.closed_form(grid, &self.field[node]) {
            Some(octile) => self.descend_uniform(node, octile, descent),
            None => self.descend_mixed(grid, node, descent),
        }
        (descent.distance < distance).then_some(node)
    }

    #[inline(always)]
    fn descend_uniform(&self, index: usize, octile: Octile, descent: &mut Descent<D>) {
        let node = &self.field[index];
        let (cell, corner) = (descent.path.end(), node.tile.corner());
        let (x, y) = (cell.x - corner.x, cell.y - corner.y);
        let last = LAST as i32;
        let on_border = |x: i32, y: i32| {
            if y == 0 || y == last {
                node.sides[usize::from(y != 0)][x as usize]
            } else {
                node.sides[2 + usize::from(x != 0)][y as usize]
            }
        };

        let (dx, dy) = descent.heading;
        let room = |at: i32, step: i32| [at, last, last - at][(step + 1) as usize];
        let steps = room(x, dx).min(room(y, dy));
        if steps > 0 && [x + dx * steps, y + dy * steps].iter().any(|&at| at == 0 || at == last) {
            let there = on_border(x + dx * steps, y + dy * steps);
            if there + D::from(octile.across(dx * steps, dy * steps)) <= descent.distance {
                descent.distance = there;
                return descent.go((dx, dy), steps);
            }
        }

        let Approach { distance, side, lane } = self.approach(index, octile, x, y);
        if distance > descent.distance {
            return;
        }
        descent.distance = node.sides[side as usize][lane];
        let (entry_x, entry_y) = if side.is_row() { (lane, side.level()) } else { (side.level(), lane) };
        let (dx, dy) = (entry_x as i32 - x, entry_y as i32 - y);
        let diagonals = dx.abs().min(dy.abs());
        let straight = if dx.abs() > dy.abs() { (dx.signum(), 0) } else { (0, dy.signum()) };
        let mut legs = match self.weights.has_diagonals {
            true => [((dx.signum(), dy.signum()), diagonals), (straight, dx.abs().max(dy.abs()) - diagonals)],
            false => [((dx.signum(), 0), dx.abs()), ((0, dy.signum()), dy.abs())],
        };
        if legs[1].0 == descent.heading {
            legs.reverse();
        }
        for (heading, steps) in legs {
            descent.go(heading, steps);
        }
    }

    fn descend_mixed(&mut self, grid: &CostGrid, node: usize, descent: &mut Descent<D>) {
        let Node { id, tile, .. } = self.field[node];
        let weights = self.weights;
        let (node, Interior(distances)) = self.relaxed(grid, node);
        let turns = &STEPS[..if weights.has_diagonals { 8 } else { 4 }];
        let costs = grid.tile_costs(id);
        let (cell, corner) = (descent.path.end(), tile.corner());
        let (mut x, mut y) = ((cell.x - corner.x) as usize, (cell.y - corner.y) as usize);
        let step = |x: usize, y: usize, distance: D, (dx, dy): (i32, i32)| {
            let (to_x, to_y) = (x.wrapping_add_signed(dx as isize), y.wrapping_add_signed(dy as isize));
            let (lane, line) = node.oriented(to_x, to_y);
            let there = *distances.get(line)?.get(lane)?;
            let weight = if dx == 0 || dy == 0 { weights.straight } else { weights.diagonal };
            let is_downhill = there + D::from(weight.between(costs[y][x], costs[to_y][to_x])) <= distance;
            (is_downhill && costs[y][to_x].max(costs[to_y][x]).max(costs[to_y][to_x]) <= MAX_PASSABLE)
                .then_some((to_x, to_y, there))
        };
        let mut heading = descent.heading;
        loop {
            let mut steps = 0;
            while let Some(next) = step(x, y, descent.distance, heading) {
                (x, y, descent.distance) = next;
                steps += 1;
            }
            descent.go(heading, steps);
            if steps > 0
                && (x.wrapping_add_signed(heading.0 as isize) > LAST
                    || y.wrapping_add_signed(heading.1 as isize) > LAST)
            {
                return;
            }
            let Some(turn) = turns.iter().copied().find(|&turn| step(x, y, descent.distance, turn).is_some()) else {
                return;
            };
            heading = turn;
        }
    }
}
