//! Finds out which Nav2 release the installed `nav2_msgs` is of, and says plainly when a ROS 2 cannot be built for.
//!
//! It goes by the definitions and not by `ROS_DISTRO`, since they change within a distribution too.

use std::env;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

const KILTED: &str = "gridway's node cannot be built for ROS 2 Kilted or its Nav2 1.4: r2r, its client library, does \
    not support that distribution. Use Humble, Jazzy or Lyrical. The command line builds without `--features`";

fn main() -> ExitCode {
    println!("cargo::rerun-if-changed=build.rs");
    println!(r#"cargo::rustc-check-cfg=cfg(nav2_release, values("humble", "jazzy", "lyrical"))"#);
    println!("cargo::rustc-check-cfg=cfg(has_cost_service, has_clear_around_pose, has_stamped_transitions)");
    match configure() {
        Ok(()) => ExitCode::SUCCESS,
        Err(reason) => {
            eprintln!("{reason}");
            ExitCode::FAILURE
        }
    }
}

fn configure() -> Result<(), String> {
    if env::var_os("CARGO_FEATURE_ROS").is_none() {
        return Ok(());
    }
    println!("cargo::rerun-if-env-changed=ROS_DISTRO");
    println!("cargo::rerun-if-env-changed=AMENT_PREFIX_PATH");
    if env::var("ROS_DISTRO").is_ok_and(|name| name == "kilted") {
        return Err(KILTED.into());
    }
    if env::var_os("CARGO_FEATURE_NAV2").is_none() {
        return Ok(());
    }
    let (nav2, lifecycle) = (package("nav2_msgs")?, package("lifecycle_msgs")?);
    println!(r#"cargo::rustc-cfg=nav2_release="{}""#, release(&nav2)?);
    let has_service = |name: &str| nav2.join(format!("srv/{name}.srv")).exists();
    for (flag, is_set) in [
        ("has_cost_service", has_service("GetCost") || has_service("GetCosts")),
        ("has_clear_around_pose", has_service("ClearCostmapAroundPose")),
        ("has_stamped_transitions", has_field(&lifecycle.join("msg/TransitionEvent.msg"), "stamp")),
    ] {
        if is_set {
            println!("cargo::rustc-cfg={flag}");
        }
    }
    Ok(())
}

fn release(nav2: &Path) -> Result<&'static str, String> {
    let action_has = |field| has_field(&nav2.join("action/ComputePathToPose.action"), field);
    if action_has("viapoints") {
        Ok("lyrical")
    } else if nav2.join("srv/GetCosts.srv").exists() {
        Err(KILTED.into())
    } else if action_has("error_msg") {
        Ok("jazzy")
    } else if action_has("use_start") && !action_has("error_code") {
        Ok("humble")
    } else {
        Err(format!("{} is not of Nav2 Humble, Jazzy or Lyrical; `--features ros` builds without it", nav2.display()))
    }
}

/// The folder of an installed package's definitions.
fn package(name: &str) -> Result<PathBuf, String> {
    let prefixes = env::var_os("AMENT_PREFIX_PATH").ok_or("source ROS 2 first, or build under scripts/with-ros")?;
    let found = env::split_paths(&prefixes).map(|prefix| prefix.join("share").join(name)).find(|path| path.is_dir());
    let folder = found.ok_or(format!("the feature nav2 needs the ROS package {name}; `--features ros` does not"))?;
    println!("cargo::rerun-if-changed={}", folder.display());
    Ok(folder)
}

fn has_field(definition: &Path, field: &str) -> bool {
    let text = std::fs::read_to_string(definition).unwrap_or_default();
    text.lines().any(|line| !line.starts_with('#') && line.split_whitespace().nth(1) == Some(field))
}
