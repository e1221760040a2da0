"""The other side of the node's topics and services: a map server, a robot and RViz in one rclpy node."""

import time
from collections.abc import Callable
from typing import Any, TypeVar

import rclpy
import ros_messages
from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import PoseStamped, PoseWithCovarianceStamped, TransformStamped
from nav_msgs.msg import OccupancyGrid, Path
from rcl_interfaces.msg import SetParametersResult
from rcl_interfaces.srv import SetParametersAtomically
from rclpy.executors import SingleThreadedExecutor
from rclpy.parameter import Parameter
from rclpy.qos import DurabilityPolicy, QoSProfile
from tf2_msgs.msg import TFMessage

T = TypeVar("T")

# Generous, for a loaded machine: only a failure waits this long.
PATIENCE = 30.0
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
# What RViz's tools publish with.
RVIZ = QoSProfile(depth=5)


class Peer:
    """Nothing runs in the background: callbacks and timers run while `wait_for` or `spin` does."""

    def __init__(self, namespace: str, raw_paths: bool = False) -> None:
        """With `raw_paths`, paths stay as bytes for `ros_messages.raw_path`: rclpy takes longer to decode one than the
        node takes to plan it."""
        self.node = rclpy.create_node("peer", namespace=namespace, start_parameter_services=False, enable_rosout=False)
        self.executor = SingleThreadedExecutor()
        self.executor.add_node(self.node)
        self._publishers: dict[str, Any] = {}
        self._clients: dict[str, Any] = {}
        self._robot_timer: Any = None
        history = QoSProfile(depth=1000, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        self.paths = self.record(Path, "plan", history, raw_paths)
        self.statuses = self.record(DiagnosticStatus, "plan_status", history)
        self._statuses_read = 0

    def __enter__(self) -> "Peer":
        return self

    def __exit__(self, *_: object) -> None:
        self.executor.shutdown()
        self.node.destroy_node()

    def wait_for(self, condition: Callable[[], T | None], what: str = "", patience: float = PATIENCE) -> T:
        """Spins until the condition gives something true, and returns that."""
        deadline = time.monotonic() + patience
        while not (result := condition()):
            if time.monotonic() > deadline:
                words = [status.message for status in self.statuses[-10:]]
                raise TimeoutError(f"waited {patience} s for {what or condition}; last statuses: {words}")
            self.executor.spin_once(timeout_sec=0.02)
        return result

    def arrival(self, is_done: Callable[[], object]) -> float:
        """Spins until `is_done`, and returns when the message that made it so was ready to be taken."""
        arrived = time.perf_counter()
        deadline = arrived + PATIENCE
        while not is_done():
            take_and_decode = self.executor.wait_for_ready_callbacks(timeout_sec=PATIENCE)[0]
            if (arrived := time.perf_counter()) > deadline:
                raise TimeoutError(f"waited {PATIENCE} s for an answer")
            take_and_decode()
        return arrived

    def spin(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0:
            self.executor.spin_once(timeout_sec=left)

    def record(self, kind: type, topic: str, qos: QoSProfile = LATCHED, raw: bool = False) -> list[Any]:
        """A list to which the topic's messages are added."""
        messages: list[Any] = []
        self.node.create_subscription(kind, topic, messages.append, qos, raw=raw)
        return messages

    def stop_last_recording(self) -> None:
        self.node.destroy_subscription(list(self.node.subscriptions)[-1])

    def publisher(self, kind: type, topic: str, qos: QoSProfile = RVIZ, listeners: int = 1) -> Any:
        """The topic's publisher, made on first use and then matched with that many subscriptions."""
        if topic not in self._publishers:
            made = self._publishers[topic] = self.node.create_publisher(kind, topic, qos)
            self.wait_for(lambda: made.get_subscription_count() >= listeners, f"a subscriber to {topic}")
        return self._publishers[topic]

    def drop_publisher(self, topic: str) -> None:
        self.node.destroy_publisher(self._publishers.pop(topic))

    def send(self, topic: str, message: Any, qos: QoSProfile = RVIZ, listeners: int = 1) -> None:
        self.publisher(type(message), topic, qos, listeners).publish(message)

    def send_map(self, message: OccupancyGrid) -> None:
        self.send("map", message, LATCHED, listeners=0)

    def send_goal(self, message: PoseStamped) -> None:
        self.send("goal_pose", message)

    def send_click(self, message: PoseWithCovarianceStamped) -> None:
        self.send("initialpose", message)

    def send_tf(self, *transforms: TransformStamped) -> None:
        self.send("tf", TFMessage(transforms=transforms), QoSProfile(depth=100))

    def send_static_tf(self, *transforms: TransformStamped) -> None:
        self.send("tf_static", TFMessage(transforms=transforms), LATCHED, listeners=0)

    def place_robot(
        self, x: float, y: float, yaw: float = 0, parent: str = "map", clock: Callable[[], float] = time.time
    ) -> None:
        """Keeps publishing the robot's pose on TF, until it is placed again or stopped."""
        self.stop_tf()

        def send() -> None:
            self.send_tf(ros_messages.transform(parent, "base_link", x, y, yaw, clock()))

        send()
        self._robot_timer = self.node.create_timer(0.05, send)

    def stop_tf(self) -> None:
        if self._robot_timer:
            self.node.destroy_timer(self._robot_timer)
            self._robot_timer = None

    def client(self, kind: type, name: str) -> Any:
        if name not in self._clients:
            self._clients[name] = self.node.create_client(kind, name)
            self.wait_for(self._clients[name].service_is_ready, f"the service {name}")
        return self._clients[name]

    def call(self, kind: Any, name: str, **fields: object) -> Any:
        reply = self.client(kind, name).call_async(kind.Request(**fields))
        self.wait_for(reply.done, f"a reply from {name}")
        return reply.result()

    def request_params(self, node: str = "planner", **params: object) -> Any:
        """The future of the reply."""
        parameters = [Parameter(name, value=value).to_parameter_msg() for name, value in params.items()]
        client = self.client(SetParametersAtomically, f"{node}/set_parameters_atomically")
        return client.call_async(SetParametersAtomically.Request(parameters=parameters))

    def set_params(self, node: str = "planner", **params: object) -> SetParametersResult:
        reply = self.request_params(node, **params)
        self.wait_for(reply.done, f"a reply from {node}")
        return reply.result().result

    def next_status(self, word: str) -> dict[str, str]:
        """Waits for this status word, passing over others, and returns its values. Each status is read once."""

        def find() -> dict[str, str] | None:
            while self._statuses_read < len(self.statuses):
                self._statuses_read += 1
                if (status := self.statuses[self._statuses_read - 1]).message == word:
                    return ros_messages.values_of(status)
            return None

        return self.wait_for(find, f"the status {word}")

    def latest_path(self, accept: Callable[[Path], object] = lambda path: path.poses) -> Path:
        """Waits until the path in force is one that `accept` takes: by default, any that is not empty."""
        self.wait_for(lambda: self.paths and accept(self.paths[-1]), "a path")
        return self.paths[-1]
