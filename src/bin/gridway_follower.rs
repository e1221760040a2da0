//! The path follower's node.

fn main() -> std::process::ExitCode {
    gridway::ros::follower::main()
}
