"""build.rs, run as Cargo runs it, on the definitions of each Nav2 release."""

import shutil
import subprocess

import pytest
from node_process import ROOT

RECIPE = ROOT / "scripts" / "local-ros"


@pytest.fixture(scope="module")
def script(tmp_path_factory):
    built = tmp_path_factory.mktemp("build") / "script"
    subprocess.run(["rustc", "--edition=2024", ROOT / "build.rs", "-o", built], check=True)
    return built


def install(prefix, release=None):
    share = shutil.copytree(RECIPE / "interfaces", prefix / "share")
    (share / "lifecycle_msgs").mkdir()
    if release:
        shutil.copytree(RECIPE / "releases" / release, share, dirs_exist_ok=True)
        for name in (share / "nav2_msgs" / "absent").read_text().split():
            (share / "nav2_msgs" / name).unlink()
    return share / "nav2_msgs"


def run(script, prefix, distribution="jazzy"):
    features = {"CARGO_FEATURE_ROS": "1", "CARGO_FEATURE_NAV2": "1"}
    environment = {"AMENT_PREFIX_PATH": f"/nowhere:{prefix}", "ROS_DISTRO": distribution, **features}
    return subprocess.run([script], env=environment, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("release", "flags"),
    [
        ("humble", 'nav2_release="humble"'),
        ("jazzy-early", 'nav2_release="jazzy"'),
        (None, 'nav2_release="jazzy" has_cost_service has_clear_around_pose'),
        ("lyrical", 'nav2_release="lyrical" has_cost_service has_clear_around_pose has_stamped_transitions'),
    ],
)
def test_the_release_is_told_from_its_definitions(script, tmp_path, release, flags):
    install(tmp_path, release)
    lines = run(script, tmp_path).stdout.splitlines()
    assert [line.partition("=")[2] for line in lines if line.startswith("cargo::rustc-cfg")] == flags.split()


def test_what_cannot_be_built_for_is_named(script, tmp_path):
    assert "needs the ROS package nav2_msgs" in run(script, tmp_path).stderr
    nav2 = install(tmp_path)
    refused = run(script, tmp_path, "kilted")
    assert refused.returncode and "Kilted" in refused.stderr
    (nav2 / "srv" / "GetCosts.srv").touch()
    assert "Kilted" in run(script, tmp_path).stderr


@pytest.mark.parametrize(("rustups", "words"), [("1.999.0", "/.cargo/bin/cargo"), ("1.70.0", "needs Rust")])
def test_cmake_passes_over_a_cargo_that_is_too_old(tmp_path, rustups, words):
    for folder, version in [("apt", "1.75.0"), (".cargo/bin", rustups)]:
        cargo = tmp_path / folder / "cargo"
        cargo.parent.mkdir(parents=True)
        cargo.write_text(f"#!/bin/sh\necho cargo {version}\n")
        cargo.chmod(0o755)
    environment = {"PATH": str(tmp_path / "apt"), "HOME": str(tmp_path)}
    command = [shutil.which("cmake"), "-P", ROOT / "cmake" / "find_cargo.cmake"]
    found = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert words in found.stdout + found.stderr and bool(found.returncode) == (words == "needs Rust")
