"""Builds the messages that the node takes, and reads those that it sends. Grids are arrays indexed [y, x]."""

import array
import math
import struct
from collections.abc import Sequence

import numpy as np
from builtin_interfaces.msg import Time
from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import Point, Pose, PoseStamped, PoseWithCovarianceStamped, Quaternion, TransformStamped, Vector3
from map_msgs.msg import OccupancyGridUpdate
from nav_msgs.msg import OccupancyGrid, Path
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Header


def time_of(seconds: float) -> Time:
    return Time(sec=int(seconds), nanosec=int(seconds % 1 * 1e9))


def seconds_of(time: Time) -> float:
    return time.sec + time.nanosec * 1e-9


def header(frame: str, stamp: float) -> Header:
    return Header(frame_id=frame, stamp=time_of(stamp))


def rotation(yaw: float) -> Quaternion:
    return Quaternion(z=math.sin(yaw / 2), w=math.cos(yaw / 2))


def pose(x: float, y: float, yaw: float = 0, frame: str = "map", stamp: float = 0) -> PoseStamped:
    position = Point(x=float(x), y=float(y))
    return PoseStamped(header=header(frame, stamp), pose=Pose(position=position, orientation=rotation(yaw)))


def click(x: float, y: float, yaw: float = 0, frame: str = "map", stamp: float = 0) -> PoseWithCovarianceStamped:
    """As RViz's 2D Pose Estimate tool sends it."""
    message = PoseWithCovarianceStamped(header=header(frame, stamp))
    message.pose.pose = pose(x, y, yaw).pose
    message.pose.covariance[[0, 7, 35]] = 0.25, 0.25, (math.pi / 12) ** 2
    return message


def transform(
    parent: str, child: str, x: float = 0, y: float = 0, yaw: float = 0, stamp: float = 0
) -> TransformStamped:
    message = TransformStamped(header=header(parent, stamp), child_frame_id=child)
    message.transform.translation = Vector3(x=float(x), y=float(y))
    message.transform.rotation = rotation(yaw)
    return message


def _data(cells: np.ndarray) -> array.array:
    # rclpy checks every element of a list, and none of an array.
    return array.array("b", cells.astype(np.int8, copy=False).tobytes())


def grid(
    cells: np.ndarray, resolution: float = 0.05, origin: Sequence[float] = (0, 0), frame: str = "map", stamp: float = 0
) -> OccupancyGrid:
    message = OccupancyGrid(header=header(frame, stamp), data=_data(cells))
    message.info.height, message.info.width = cells.shape
    message.info.resolution = float(resolution)
    message.info.origin = pose(origin[0], origin[1], sum(origin[2:])).pose
    return message


def patch(x: int, y: int, cells: np.ndarray, frame: str = "map", stamp: float = 0) -> OccupancyGridUpdate:
    height, width = cells.shape
    return OccupancyGridUpdate(header=header(frame, stamp), x=x, y=y, width=width, height=height, data=_data(cells))


def scan(ranges: Sequence[float], frame: str, stamp: float = 0, spread: float = 2 * math.pi) -> LaserScan:
    """Rays evenly over `spread` radians, centred on the frame's x axis."""
    message = LaserScan(header=header(frame, stamp), angle_min=-spread / 2, angle_max=spread / 2)
    message.angle_increment = spread / (len(ranges) - 1)
    message.range_min, message.range_max = 0.1, 10.0
    message.ranges = array.array("f", ranges)
    return message


def cells_of(message: OccupancyGrid) -> np.ndarray:
    return np.frombuffer(message.data, np.int8).reshape(message.info.height, message.info.width).copy()


def points_of(path: Path) -> np.ndarray:
    return np.array([(each.pose.position.x, each.pose.position.y) for each in path.poses]).reshape(-1, 2)


def raw_path(message: bytes) -> tuple[float, np.ndarray]:
    """The stamp and the points of a serialized path in the frame `map`, whose name fixes the layout."""
    seconds, nanoseconds, frame, count = struct.unpack_from("<4xiI4x4sI", message)
    if frame != b"map\0":
        raise ValueError(f"a path's frame begins {frame!r}")
    points = np.ndarray((count, 2), "<f8", message, 44, (72, 8)) if count else np.empty((0, 2))
    return seconds + nanoseconds * 1e-9, points


def yaw_of(stamped: PoseStamped) -> float:
    return 2 * math.atan2(stamped.pose.orientation.z, stamped.pose.orientation.w)


def values_of(status: DiagnosticStatus) -> dict[str, str]:
    return {pair.key: pair.value for pair in status.values}


def clearance(
    points: np.ndarray,
    cells: np.ndarray,
    resolution: float = 0.05,
    origin: Sequence[float] = (0, 0),
    reach: float = 0.5,
) -> float:
    """The least distance from a path to a wall cell's square, or `reach` if that is less. It shares no code with the
    planner, so it can judge the planner's paths."""
    spots = (points - origin) / resolution - 0.5
    # Pieces of eight segments, each compared with the cells of a square around its middle.
    pieces = spots[np.minimum(np.arange(0, len(spots), 8)[:, None] + np.arange(9), len(spots) - 1)]
    half = math.ceil(reach / resolution + np.abs(pieces - pieces[:, 4:5]).max()) + 1
    square = pieces[:, 4, :, None].astype(int) + np.arange(-half, half + 1)
    columns, rows = square[:, 0].clip(0, cells.shape[1] - 1), square[:, 1].clip(0, cells.shape[0] - 1)
    piece, row, column = np.nonzero(cells[rows[:, :, None], columns[:, None, :]] >= 65)

    # Each piece as seen from the centre of a wall cell near it.
    ends = pieces[piece] @ (1, 1j) - (columns[piece, column] + 1j * rows[piece, row])[:, None]
    starts, steps = ends[:, :-1], np.diff(ends)

    def nearest_to(point: complex) -> np.ndarray:
        shares = ((point - starts) * steps.conj()).real / np.maximum(np.abs(steps) ** 2, 1e-18)
        return starts + shares.clip(0, 1) * steps

    # A segment is nearest to a square at one of its own ends, or where it is nearest to a corner or crosses it.
    tried = np.hstack([ends, *map(nearest_to, (0, 0.5 + 0.5j, 0.5 - 0.5j, -0.5 + 0.5j, -0.5 - 0.5j))])
    gaps = np.hypot(np.maximum(np.abs(tried.real) - 0.5, 0), np.maximum(np.abs(tried.imag) - 0.5, 0))
    return float(np.min(gaps * resolution, initial=reach))
