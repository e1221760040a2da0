//! `make_plan`, `clear_obstacles` and `cancel`.

use std::sync::Arc;

use r2r::ServiceRequest;
use r2r::geometry_msgs::msg::PoseStamped;
use r2r::nav_msgs::srv::GetPlan;
use r2r::std_srvs::srv::Trigger;

use super::errands::{Errand, Trip};
use super::inbox::MAX_JOBS;
use super::{Shared, Spinner};
use crate::map::Pose;
use crate::navigator::{Navigator, Stamp};
use crate::ros::messages;
use crate::ros::runtime::{Result, lock};
use crate::{Failure, Plan, Status};

pub fn serve(spinner: &mut Spinner) -> Result<()> {
    spinner.serve::<GetPlan::Service>("make_plan", |request, spinner| make_plan(request, &spinner.shared))?;
    spinner.answer::<Trigger::Service>("clear_obstacles", |_, spinner| {
        spinner.shared.inbox.command(|navigator, _| navigator.clear_obstacles(|_| true));
        Trigger::Response { success: true, message: "cleared".into() }
    })?;
    spinner.serve::<Trigger::Service>("cancel", |request, spinner| {
        spinner.shared.inbox.interrupt(move |navigator, outputs| {
            let had_goal = navigator.cancel("the goal was cancelled", outputs);
            let message = if had_goal { "cancelled" } else { "there was no goal" };
            outputs.shared.log.reply(request, move || Trigger::Response { success: true, message: message.into() });
        });
    })
}

fn make_plan(request: ServiceRequest<GetPlan::Service>, shared: &Arc<Shared>) {
    if shared.inbox.jobs_waiting() >= MAX_JOBS {
        shared.refuse(format!("refused make_plan: {MAX_JOBS} requests are waiting already"));
        let frame = lock(&shared.map_frame).clone();
        return respond(request, &frame, &[], shared);
    }
    shared.inbox.submit(move |navigator, outputs| {
        let trip = trip_for(&request.message, navigator, outputs.shared.now());
        let answer = move |plan: Plan, navigator: &Navigator, shared: &Arc<Shared>| {
            if plan.status != Status::Ok {
                shared.log.warn(&format!("make_plan: {}: {}", plan.status, plan.detail));
            }
            respond(request, navigator.frame(), &plan.poses, shared);
        };
        match trip {
            Ok(trip) => Some(Errand::new(trip, |plan, _, navigator, outputs| answer(plan, navigator, &outputs.shared))),
            Err(failure) => {
                answer(navigator.failed(failure), navigator, &outputs.shared);
                None
            }
        }
    });
}

fn trip_for(request: &GetPlan::Request, navigator: &Navigator, now: Stamp) -> Result<Trip, Failure> {
    let locator = navigator.locator();
    let locate = |what: &str, pose: &PoseStamped| {
        let refusal = |error| Failure::new(Status::InvalidGoal, format!("refused the {what}: {error}"));
        locator.locate(&messages::placed(&pose.header, &pose.pose).map_err(refusal)?, now)
    };
    // As with move_base, a start that is left blank is the robot's.
    let is_blank = request.start.header.frame_id.is_empty() && request.start.pose.position == Default::default();
    let trip = Trip {
        start: if is_blank { locator.start(now)?.pose } else { locate("start", &request.start)? },
        waypoints: vec![locate("goal", &request.goal)?.into()],
        goal_tolerance: (request.tolerance != 0.0).then_some(request.tolerance.into()),
        ..Trip::default()
    };
    navigator.lack(now).map_or(Ok(trip), Err)
}

fn respond(request: ServiceRequest<GetPlan::Service>, frame: &str, poses: &[Pose], shared: &Arc<Shared>) {
    let (frame, now, poses) = (frame.to_owned(), shared.now(), poses.to_vec());
    shared.log.reply(request, move || GetPlan::Response { plan: messages::path(&frame, now, &poses) });
}
