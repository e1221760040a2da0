//! Keeping a search of use while the costs change under it.
//!
//! A tile where a cost fell is relaxed again, which spreads the gain. A rise leaves the distances
//! behind it too low, but they are still lower bounds. So a route that avoids every changed tile is
//! optimal as it stands, and distances are thrown away only when the route runs into one.

use super::distance::Distance;
use super::field::Node;
use super::kernel::Kernel;
use crate::cost::{Change, CostGrid};

impl<D: Distance> Kernel<D> {
    /// Notes that the costs in a region of the grid may have changed.
    pub fn costs_changed(&mut self, grid: &CostGrid, change: Change) {
        if !self.is_resumable {
            return;
        }
        for tile in grid.tiles_touching(change.region) {
            let id = self.field.tiling.id(tile);
            if self.field.find(tile).is_some() || self.field.key(id) != D::NEVER {
                let node = self.field.touch(id);
                self.field[node].is_stale = true;
                self.has_stale = true;
                if change.may_have_fallen {
                    self.reset(node);
                }
            }
        }
    }

    /// Forgets every distance that may have come through a changed tile.
    pub(super) fn repair(&mut self) {
        let stale = self.field.nodes().map(|node| &self.field[node]).filter(|node| node.is_stale);
        let least_of = |node: &Node<D>| match node.tile == self.source_tile {
            true => D::ZERO,
            false => node.sides.as_flattened().iter().fold(D::FAR, |least, &distance| least.min(distance)),
        };
        let doubtful = stale.map(least_of).min().unwrap_or(D::FAR);
        for index in self.field.nodes() {
            if std::mem::take(&mut self.field[index].is_stale) {
                self.reset(index);
            }
        }
        self.has_stale = false;
        self.forget_from(doubtful);
    }

    /// Forgets every distance from `doubtful` up.
    pub(super) fn forget_from(&mut self, doubtful: D) {
        for index in self.field.nodes() {
            let node = &mut self.field[index];
            let mut is_wiped = doubtful == D::ZERO && node.tile == self.source_tile;
            for distance in node.sides.as_flattened_mut() {
                is_wiped |= (doubtful..D::FAR).contains(distance);
                *distance = if *distance < doubtful { *distance } else { D::FAR };
            }
            if is_wiped {
                self.reset(index);
            }
        }
    }

    /// Has a tile start over from its border.
    pub(super) fn reset(&mut self, node: usize) {
        self.field.forget_interior(node);
        if !std::mem::replace(&mut self.field[node].is_reset, true) {
            self.unqueued.push(self.field[node].id);
        }
        self.are_keys_current = false;
    }
}
