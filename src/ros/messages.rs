//! Conversions between ROS messages and the library's types. Those coming in check what they are given.

use r2r::builtin_interfaces::msg::Time;
use r2r::diagnostic_msgs::msg::KeyValue;
use r2r::geometry_msgs::msg as geometry;
use r2r::map_msgs::msg::OccupancyGridUpdate;
use r2r::nav_msgs::msg::{MapMetaData, OccupancyGrid, Path};
use r2r::std_msgs::msg::Header;

use super::runtime::Result;
use crate::map::{Geometry, OccupancyMap, Patch, Pose};
use crate::navigator::{Placed, PoseError, Stamp, Stamped, Transform, checked_isometry, flattened};

/// tf2 takes `/map` for `map`.
pub fn frame_name(frame_id: &str) -> String {
    frame_id.trim_start_matches('/').to_owned()
}

pub fn stamp(time: &Time) -> Stamp {
    u64::try_from(time.sec).map_or(Stamp::ZERO, |seconds| Stamp::new(seconds, time.nanosec))
}

pub fn stamped<T>(header: &Header, data: T) -> Stamped<T> {
    Stamped { frame: frame_name(&header.frame_id), stamp: stamp(&header.stamp), data }
}

pub fn placed(header: &Header, pose: &geometry::Pose) -> Result<Placed, PoseError> {
    let geometry::Pose { position: p, orientation: q } = pose;
    Ok(Placed { frame: frame_name(&header.frame_id), pose: checked_isometry([p.x, p.y, p.z], [q.x, q.y, q.z, q.w])? })
}

/// In the path's own frame.
#[cfg(feature = "nav2")]
pub fn poses_of(path: &Path) -> Result<Vec<Pose>, PoseError> {
    path.poses.iter().map(|at| Ok(flattened(&placed(&path.header, &at.pose)?.pose))).collect()
}

pub fn transform(message: &geometry::TransformStamped, is_static: bool) -> Result<Transform, PoseError> {
    let geometry::Transform { translation: p, rotation: q } = &message.transform;
    Ok(Transform {
        parent: frame_name(&message.header.frame_id),
        child: frame_name(&message.child_frame_id),
        stamp: (!is_static).then(|| stamp(&message.header.stamp)),
        pose: checked_isometry([p.x, p.y, p.z], [q.x, q.y, q.z, q.w])?,
    })
}

pub fn map(OccupancyGrid { header, info, data }: OccupancyGrid) -> Result<Stamped<OccupancyMap>> {
    let origin = placed(&header, &info.origin).map_err(|error| format!("the origin is not a pose: {error}"))?;
    // Widened bit for bit, 0.05 would become 0.0500000007, and cells would differ from those of the map's file.
    let resolution = info.resolution.to_string().parse()?;
    let geometry = Geometry::new(info.width.into(), info.height.into(), resolution, flattened(&origin.pose))?;
    Ok(stamped(&header, OccupancyMap::new(geometry, data)?))
}

pub fn patch(OccupancyGridUpdate { header, x, y, width, height, data }: OccupancyGridUpdate) -> Stamped<Patch> {
    stamped(&header, Patch { x, y, width, height, data })
}

pub fn time(stamp: Stamp) -> Time {
    r2r::Clock::to_builtin_time(&stamp)
}

pub fn header(frame: &str, stamp: Stamp) -> Header {
    Header { frame_id: frame.to_owned(), stamp: time(stamp) }
}

pub fn pose(pose: Pose) -> geometry::Pose {
    let (z, w) = (pose.yaw / 2.0).sin_cos();
    geometry::Pose {
        position: geometry::Point { x: pose.position.x, y: pose.position.y, z: 0.0 },
        orientation: geometry::Quaternion { x: 0.0, y: 0.0, z, w },
    }
}

/// The poses carry no stamp: a controller would transform each as of that time, and not by the latest TF.
pub fn path(frame: &str, stamp: Stamp, poses: &[Pose]) -> Path {
    let unstamped = |at: &Pose| geometry::PoseStamped { header: header(frame, Stamp::ZERO), pose: pose(*at) };
    Path { header: header(frame, stamp), poses: poses.iter().map(unstamped).collect() }
}

/// The same as CDR, which spares r2r and DDS two allocations and two conversions for each pose.
pub fn serialized_path(frame: &str, stamp: Stamp, poses: &[Pose]) -> Vec<u8> {
    const LITTLE_ENDIAN_CDR: [u8; 4] = [0, 1, 0, 0];
    let align = |bytes: &mut Vec<u8>, size: usize| {
        bytes.resize(LITTLE_ENDIAN_CDR.len() + (bytes.len() - LITTLE_ENDIAN_CDR.len()).next_multiple_of(size), 0);
    };
    let header = |Time { sec, nanosec }: Time| {
        let length = frame.len() as u32 + 1;
        [&sec.to_le_bytes(), &nanosec.to_le_bytes(), &length.to_le_bytes(), frame.as_bytes(), &[0]].concat()
    };
    let unstamped = header(Time { sec: 0, nanosec: 0 });
    let mut bytes = Vec::with_capacity((poses.len() + 1) * (unstamped.len() + 64));
    bytes.extend(LITTLE_ENDIAN_CDR.into_iter().chain(header(time(stamp))));
    align(&mut bytes, 4);
    bytes.extend((poses.len() as u32).to_le_bytes());
    for geometry::Pose { position: p, orientation: q } in poses.iter().copied().map(pose) {
        bytes.extend_from_slice(&unstamped);
        align(&mut bytes, 8);
        bytes.extend_from_slice([p.x, p.y, p.z, q.x, q.y, q.z, q.w].map(f64::to_le_bytes).as_flattened());
    }
    bytes
}

pub fn grid(frame: &str, stamp: Stamp, geometry: &Geometry, data: Vec<i8>) -> OccupancyGrid {
    let info = MapMetaData {
        map_load_time: time(stamp),
        resolution: geometry.resolution() as f32,
        width: geometry.width() as u32,
        height: geometry.height() as u32,
        origin: pose(geometry.origin()),
    };
    OccupancyGrid { header: header(frame, stamp), info, data }
}

/// r2r panics on a NUL, and the text may quote a user's.
pub fn key_value(key: &str, value: impl ToString) -> KeyValue {
    KeyValue { key: key.to_owned(), value: value.to_string().replace(char::is_control, " ") }
}

#[cfg(test)]
mod tests {
    use r2r::WrappedTypesupport;

    use super::*;

    #[test]
    fn a_serialized_path_is_read_as_the_message_whatever_the_length_of_its_frame() {
        let (stamp, poses) = (Stamp::new(1_800_000_000, 5), [1.0, -2.5, 3.1].map(|at| Pose::new(at, 7.0 * at, at)));
        for (length, count) in (0..=17).flat_map(|length| (0..=3).map(move |count| (length, count))) {
            let (frame, poses) = ("m".repeat(length), &poses[..count]);
            let read = Path::from_serialized_bytes(&serialized_path(&frame, stamp, poses));
            assert_eq!(read.unwrap(), path(&frame, stamp, poses));
        }
    }
}
