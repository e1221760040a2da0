"""Builds sensors' messages, by casting their rays at boxes that stand on a floor."""

import array
import math
from collections.abc import Sequence

import numpy as np
import ros_messages
from geometry_msgs.msg import Quaternion, TransformStamped
from sensor_msgs.msg import LaserScan, PointCloud2, PointField, Range

# The least corner and the greatest.
Box = tuple[Sequence[float], Sequence[float]]
XYZ = np.dtype({"names": ["x", "y", "z"], "formats": ["<f4"] * 3, "itemsize": 16})
DATATYPES = {"u1": PointField.UINT8, "u2": PointField.UINT16, "f4": PointField.FLOAT32, "f8": PointField.FLOAT64}


def mount(parent: str, child: str, at: Sequence[float], pitch: float = 0, yaw: float = 0) -> TransformStamped:
    """A positive pitch looks down."""
    message = ros_messages.transform(parent, child, at[0], at[1])
    message.transform.translation.z = float(at[2])
    (sp, cp), (sy, cy) = ((math.sin(angle / 2), math.cos(angle / 2)) for angle in (pitch, yaw))
    message.transform.rotation = Quaternion(x=-sy * sp, y=cy * sp, z=sy * cp, w=cy * cp)
    return message


def optical(parent: str, child: str) -> TransformStamped:
    """The frame of a camera's image: z ahead, x to the right and y down."""
    message = ros_messages.transform(parent, child)
    message.transform.rotation = Quaternion(x=-0.5, y=0.5, z=-0.5, w=0.5)
    return message


def cast(eye: Sequence[float], rays: np.ndarray, boxes: Sequence[Box], pitch: float = 0) -> np.ndarray:
    """How many of its own lengths each ray goes, from a sensor that faces along x."""
    sin, cos = math.sin(pitch), math.cos(pitch)
    rays = rays @ np.array([[cos, 0, -sin], [0, 1, 0], [sin, 0, cos]])
    with np.errstate(divide="ignore", invalid="ignore"):
        nearest = np.where(rays[..., 2] < 0, -eye[2] / rays[..., 2], np.inf)
        for box in boxes:
            low, high = ((np.array(corner) - eye) / rays for corner in box)
            enter, leave = np.fmin(low, high).max(-1), np.fmax(low, high).min(-1)
            nearest = np.where((enter > 0) & (enter <= leave), np.minimum(nearest, enter), nearest)
    return nearest


def laser(
    frame: str, eye: Sequence[float], boxes: Sequence[Box], pitch: float = 0, least: float = 0.1, rays: int = 721
) -> LaserScan:
    """A scanner that reads +Inf for whatever is out of its range, near or far, as many do."""
    angles = np.linspace(-math.pi, math.pi, rays)
    ranges = cast(eye, np.stack([np.cos(angles), np.sin(angles), 0 * angles], -1), boxes, pitch)
    message = ros_messages.scan(np.where((ranges >= least) & (ranges < 10), ranges, np.inf).tolist(), frame)
    message.range_min = least
    return message


def depth_image(
    eye: Sequence[float], boxes: Sequence[Box], pitch: float, size: tuple[int, int] = (160, 120)
) -> np.ndarray:
    """A camera's points in its optical frame, indexed [row, column, axis], with NaN past 8 m."""
    right, down = np.meshgrid(np.linspace(-0.7, 0.7, size[0]), np.linspace(-0.52, 0.52, size[1]))
    depth = cast(eye, np.stack([1 + 0 * right, -right, -down], -1), boxes, pitch)
    return np.stack([right, down, 1 + 0 * right], -1) * np.where(depth < 8, depth, np.nan)[..., None]


def cloud(points: np.ndarray, frame: str, layout: np.dtype = XYZ, row_padding: int = 0) -> PointCloud2:
    """Organised if the points are indexed [row, column, axis]."""
    rows = np.zeros(points.shape[:-1] if points.ndim == 3 else (1, len(points)), layout)
    for axis, name in enumerate("xyz"):
        rows[name] = points[..., axis]
    message = PointCloud2(header=ros_messages.header(frame, 0), height=rows.shape[0], width=rows.shape[1])
    message.fields = [
        PointField(name=name, offset=field[1], datatype=DATATYPES[field[0].str[1:]], count=1)
        for name, field in (layout.fields or {}).items()
    ]
    message.is_bigendian = layout["x"].str[0] == ">"
    message.point_step, message.row_step = layout.itemsize, rows.shape[1] * layout.itemsize + row_padding
    message.data = array.array("B", b"".join(row.tobytes() + bytes(row_padding) for row in rows))
    return message


def sonar(frame: str, distance: float, least: float = 0.05, most: float = 2.0) -> Range:
    header = ros_messages.header(frame, 0)
    return Range(header=header, field_of_view=0.5, min_range=least, max_range=most, range=distance)
