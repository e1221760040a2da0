//! Conversions between one Nav2 release's messages and the `contract`. `build.rs` picks the release.
//!
//! Each file implements the contract's traits, and has `follow_path_goal`, `follow_path_failure` and, if there is such
//! a service, `CostService`. A new release is a file here, a rule in `build.rs` and a folder in
//! `scripts/local-ros/releases`.

/// Makes a service one that clears an area. In braces, if it has them, are its fields for the layers to clear and
/// for whether that was done.
macro_rules! clearing {
    ($name:ident $({ $layers:ident, $success:ident })?, |$request:ident| $area:expr) => {
        impl Service for $name::Service {
            type Question = crate::ros::nav2::contract::ClearRequest;
            type Reply = bool;

            fn question($request: Self::Request) -> Self::Question {
                let layers = [$($request.$layers,)?].into_iter().next().unwrap_or_default();
                crate::ros::nav2::contract::ClearRequest { area: $area, layers }
            }

            #[allow(clippy::needless_update)]
            fn response(_is_cleared: bool) -> Self::Response {
                $name::Response { $($success: _is_cleared,)? ..Default::default() }
            }
        }
    };
}

#[cfg(nav2_release = "humble")]
mod humble;
#[cfg(nav2_release = "jazzy")]
mod jazzy;
#[cfg(nav2_release = "lyrical")]
mod lyrical;
#[cfg(not(nav2_release = "lyrical"))]
mod until_jazzy;

#[cfg(nav2_release = "humble")]
pub use humble::*;
#[cfg(nav2_release = "jazzy")]
pub use jazzy::*;
#[cfg(nav2_release = "lyrical")]
pub use lyrical::*;
