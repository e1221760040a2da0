"""What Nav2's lifecycle manager and navigator do to a planner server, on top of a `Peer`."""

from typing import Any

from geometry_msgs.msg import PoseStamped
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState, GetState
from nav2_msgs.action import ComputePathThroughPoses, ComputePathToPose
from peer import Peer
from rclpy.action import ActionClient

# That of the installed nav2_msgs.
if hasattr(ComputePathToPose.Goal, "viapoints"):
    RELEASE = "lyrical"
else:
    RELEASE = "jazzy" if hasattr(ComputePathToPose.Result, "error_code") else "humble"


class Nav2Client:
    def __init__(self, peer: Peer) -> None:
        self.peer = peer
        self.to_pose = ActionClient(peer.node, ComputePathToPose, "compute_path_to_pose")
        self.through_poses = ActionClient(peer.node, ComputePathThroughPoses, "compute_path_through_poses")
        peer.wait_for(lambda: self.to_pose.server_is_ready() and self.through_poses.server_is_ready(), "the actions")

    def __enter__(self) -> "Nav2Client":
        return self

    def __exit__(self, *_: object) -> None:
        self.to_pose.destroy()
        self.through_poses.destroy()

    def state(self) -> str:
        return self.peer.call(GetState, "planner_server/get_state").current_state.label

    def change_state(self, transition: int | str) -> bool:
        """Takes an id, as the manager does, or a label."""
        wanted = Transition(label=transition) if isinstance(transition, str) else Transition(id=transition)
        return self.peer.call(ChangeState, "planner_server/change_state", transition=wanted).success

    def activate(self) -> None:
        for transition in (Transition.TRANSITION_CONFIGURE, Transition.TRANSITION_ACTIVATE):
            if not self.change_state(transition):
                raise RuntimeError(f"the planner server refused transition {transition}")

    def send(self, goal: PoseStamped | list[PoseStamped], start: PoseStamped | None = None, **fields: Any) -> Any:
        """The future of the goal's handle. A list goes through poses; without a start, the robot's pose counts."""
        if start:
            fields |= {"start": start, "use_start": True}
        if isinstance(goal, list):
            if RELEASE == "lyrical":
                through = ComputePathThroughPoses.Goal(**fields)
                through.goals.goals = goal
                return self.through_poses.send_goal_async(through)
            return self.through_poses.send_goal_async(ComputePathThroughPoses.Goal(goals=goal, **fields))
        return self.to_pose.send_goal_async(ComputePathToPose.Goal(goal=goal, **fields))

    def finish(self, future: Any) -> Any:
        self.peer.wait_for(future.done, "a reply from the planner server")
        return future.result()

    def outcome(self, handle: Any) -> Any:
        """The goal's `status` and `result`."""
        return self.finish(handle.get_result_async())

    def plan(self, goal: PoseStamped | list[PoseStamped], start: PoseStamped | None = None, **fields: Any) -> Any:
        return self.outcome(self.finish(self.send(goal, start, **fields)))
