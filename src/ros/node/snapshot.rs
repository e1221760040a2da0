//! The service `snapshot`: what the node sees and was last asked, as files from which `gridway plan` answers the same.

use std::fs;
use std::io::{BufWriter, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use r2r::std_srvs::srv::Trigger;

use super::Spinner;
use super::errands::Trip;
use crate::map::{Cell, Geometry, OCCUPIED, OccupancyMap, Pose, Region, UNKNOWN};
use crate::navigator::Navigator;
use crate::ros::runtime::Result;
use crate::world::Sighting;
use crate::{Params, Scene, Waypoint};

/// Only folders named so, with a number after it, are ever removed.
const PREFIX: &str = "snapshot-";

struct Snapshot {
    scene: Scene,
    keepout: Option<OccupancyMap>,
    trip: Trip,
}

pub fn serve(spinner: &mut Spinner) -> Result<()> {
    // Each snapshot that is being written holds a copy of the world, and one of these.
    let writers = Arc::new(());
    spinner.serve::<Trigger::Service>("snapshot", move |request, spinner| {
        let (shared, is_busy, seat) = (spinner.shared.clone(), Arc::strong_count(&writers) > 1, writers.clone());
        let answer = move |written: Result<PathBuf>| {
            drop(seat);
            let success = written.is_ok();
            let message = written.map_or_else(|error| error.to_string(), |folder| folder.display().to_string());
            match success {
                true => shared.log.info(&format!("wrote a snapshot to {message}")),
                false => shared.refuse(format!("wrote no snapshot: {message}")),
            }
            shared.log.reply(request, move || Trigger::Response { success, message: message.clone() });
        };
        if is_busy {
            return answer(Err("another is being written".into()));
        }
        spinner.shared.inbox.command(move |navigator, outputs| {
            let snapshot = Snapshot::of(navigator, outputs.last_trip.clone());
            std::thread::spawn(move || answer(snapshot.save()));
        });
    })
}

impl Snapshot {
    fn of(navigator: &Navigator, trip: Option<Trip>) -> Self {
        Self {
            scene: navigator.planner().scene().clone(),
            keepout: navigator.keepout_mask(),
            trip: trip.unwrap_or_default(),
        }
    }

    /// Returns its folder, which appears whole or not at all.
    fn save(&self) -> Result<PathBuf> {
        let params = self.scene.params();
        self.scene.map().ok_or("there is no map yet")?;
        let parent = expanded(&params.snapshot_folder)?;
        let in_parent = |error| format!("snapshot_folder {} cannot be written: {error}", parent.display());
        fs::create_dir_all(&parent).map_err(in_parent)?;
        let mut numbers = numbers_in(&parent).map_err(in_parent)?;
        // The clock may have gone back, and the newest must stay the last to go.
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64;
        let number = numbers.last().map_or(now, |last| now.max(last.saturating_add(1)));
        let folder = |number| parent.join(format!("{PREFIX}{number}"));

        let partial = parent.join(format!(".{PREFIX}{number}-{}", std::process::id()));
        fs::create_dir(&partial).map_err(in_parent)?;
        let written = self.write(&partial).and_then(|()| fs::rename(&partial, folder(number)));
        written.inspect_err(|_| drop(fs::remove_dir_all(&partial))).map_err(in_parent)?;
        numbers.truncate((numbers.len() + 1).saturating_sub(params.max_snapshots));
        numbers.into_iter().try_for_each(|old| fs::remove_dir_all(folder(old))).map_err(in_parent)?;
        Ok(folder(number))
    }

    fn write(&self, folder: &Path) -> std::io::Result<()> {
        let terrain = self.scene.terrain(None).ok_or(std::io::ErrorKind::NotFound)?;
        let (map, live) = (terrain.map(), &terrain.world.live);
        let geometry = map.geometry();
        write_grid(folder, "map", geometry, geometry.bounds(), |span, row| {
            row.copy_from_slice(&map.data()[span.clone()]);
            for (value, &seen) in row.iter_mut().zip(live.sightings(span)) {
                *value = if (*value == UNKNOWN) & (seen != Sighting::Nothing) { 0 } else { *value };
            }
        })?;
        let marked = live.marks().into_iter().map(Region::from).reduce(Region::hull).unwrap_or(Cell::default().into());
        write_grid(folder, "marks", geometry, marked, |span, row| {
            for (value, &seen) in row.iter_mut().zip(live.sightings(span)) {
                *value = if seen == Sighting::Mark { OCCUPIED } else { 0 };
            }
        })?;
        if let Some(mask) = &self.keepout {
            let copy = |span, row: &mut [i8]| row.copy_from_slice(&mask.data()[span]);
            write_grid(folder, "keepout", mask.geometry(), mask.geometry().bounds(), copy)?;
        }
        let mut params = self.scene.params().clone();
        // What these would bring is in the files.
        for source in
            [&mut params.map_file, &mut params.keepout_file, &mut params.keepout_topic, &mut params.keepout_info_topic]
        {
            source.clear();
        }
        fs::write(folder.join("params.yaml"), Params { rolling_window: false, ..params }.to_yaml("/**"))?;
        fs::write(
            folder.join("replay.sh"),
            format!("#!/bin/sh\ncd \"$(dirname \"$0\")\" || exit\n{} \"$@\"\n", self.command()),
        )
    }

    fn command(&self) -> String {
        let Trip { start, waypoints, profile, goal_tolerance, .. } = &self.trip;
        let place = |at: &Waypoint| {
            format!("{},{}{}", at.position.x, at.position.y, at.yaw.map_or_else(String::new, |yaw| format!(",{yaw}")))
        };
        let mut words =
            vec!["gridway plan map.yaml --params params.yaml --marks marks.yaml --image plan.png".to_owned()];
        words.extend(self.keepout.as_ref().map(|_| "--set keepout_file=keepout.yaml".to_owned()));
        // A planner id that is no profile stands for the plain parameters. A profile's name is safe in a shell.
        let profile = profile.as_ref().unwrap_or(&self.scene.params().profile);
        let profile = self.scene.params().profile_names().find(|name| name == profile);
        words.push(format!("--set profile={}", profile.unwrap_or_default()));
        let prefix = profile.map_or_else(String::new, |name| format!("profiles.{name}."));
        words.extend(goal_tolerance.map(|metres| format!("--set {prefix}goal_tolerance={metres}")));
        if let Some((goal, vias)) = waypoints.split_last() {
            words.push(format!("--start={}", place(&(*start).into())));
            words.extend(vias.iter().map(|via| format!("--via={}", place(via))));
            words.push(format!("--goal={}", place(goal)));
        }
        words.join(" ")
    }
}

fn expanded(folder: &str) -> Result<PathBuf> {
    match folder.strip_prefix("~/") {
        Some(rest) => {
            Ok(std::env::home_dir().ok_or("snapshot_folder begins with ~, and there is no home folder")?.join(rest))
        }
        None if folder.is_empty() => Err("snapshot_folder is empty".into()),
        None => Ok(std::path::absolute(folder)?),
    }
}

/// Those of the snapshots in a folder, oldest first.
fn numbers_in(folder: &Path) -> std::io::Result<Vec<u64>> {
    let number = |entry: fs::DirEntry| {
        let number = entry.file_name().to_str()?.strip_prefix(PREFIX)?.parse().ok()?;
        folder.join(format!("{PREFIX}{number}/replay.sh")).is_file().then_some(number)
    };
    let mut numbers: Vec<_> = fs::read_dir(folder)?.flatten().filter_map(number).collect();
    numbers.sort_unstable();
    numbers.dedup();
    Ok(numbers)
}

/// A map file of a part of a grid, in the raw mode, which keeps every value. `read` fills a row, given its place in
/// row-major data.
fn write_grid(
    folder: &Path,
    name: &str,
    geometry: &Geometry,
    part: Region,
    read: impl Fn(Range<usize>, &mut [i8]),
) -> std::io::Result<()> {
    let mut picture = BufWriter::with_capacity(1 << 18, fs::File::create(folder.join(format!("{name}.pgm")))?);
    write!(picture, "P5\n{} {}\n255\n", part.width(), part.height())?;
    let mut row = vec![0; part.width()];
    for y in part.rows().rev() {
        read(geometry.row_span(part, y), &mut row);
        let grey = |&value: &i8| if value == UNKNOWN { value as u8 } else { (value as u8).min(OCCUPIED as u8) };
        picture.write_all(&row.iter().map(grey).collect::<Vec<_>>())?;
    }
    picture.flush()?;
    let origin = Pose { position: geometry.to_world([part.min.x.into(), part.min.y.into()]), ..geometry.origin() };
    let text = format!(
        "image: {name}.pgm\nmode: raw\nresolution: {:?}\norigin: [{:?}, {:?}, {:?}]\nnegate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.196\n",
        geometry.resolution(),
        origin.position.x,
        origin.position.y,
        origin.yaw
    );
    fs::write(folder.join(format!("{name}.yaml")), text)
}
