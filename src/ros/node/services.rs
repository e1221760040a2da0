//! `make_plan`, `clear_obstacles` and `cancel`.

use std::sync::Arc;

use r2r::ServiceRequest;
use r2r::nav_msgs::srv::GetPlan;
use r2r::std_srvs::srv::Trigger;

use super::inbox::{JobState, MAX_JOBS};
use super::outputs::Outputs;
use super::{Shared, Spinner};
use crate::map::Pose;
use crate::navigator::{Hindrance, Navigator, Stamp};
use crate::ros::messages;
use crate::ros::runtime::{Result, lock};
use crate::{Plan, Request, Status};

pub fn serve(spinner: &mut Spinner) -> Result<()> {
    spinner.serve::<GetPlan::Service>("make_plan", |request, spinner| make_plan(request, &spinner.shared))?;
    spinner.answer::<Trigger::Service>("clear_obstacles", |_, spinner| {
        spinner.shared.inbox.command(|navigator, _| navigator.clear_obstacles(|_| true));
        Trigger::Response { success: true, message: "cleared".into() }
    })?;
    spinner.serve::<Trigger::Service>("cancel", |request, spinner| {
        spinner.shared.inbox.command(move |navigator, outputs| {
            let had_goal = navigator.cancel("the goal was cancelled", outputs);
            let message = if had_goal { "cancelled" } else { "there was no goal" };
            outputs.shared.log.reply(request, move || Trigger::Response { success: true, message: message.into() });
        });
    })
}

fn make_plan(request: ServiceRequest<GetPlan::Service>, shared: &Arc<Shared>) {
    if !shared.inbox.has_room_for_job() {
        shared.refuse(format!("refused make_plan: {MAX_JOBS} requests are waiting already"));
        let frame = lock(&shared.map_frame).clone();
        return respond(request, &frame, &[], shared);
    }
    let mut request = Some(request);
    shared.inbox.submit(move |navigator, Outputs { shared, .. }, keep_going| {
        let Some(asked) = request.take() else { return JobState::Done };
        let plan = plan_for(&asked.message, navigator, keep_going, shared.now());
        let plan = plan.unwrap_or_else(|failure| navigator.failed(failure));
        match plan.status {
            Status::Cancelled => {
                request = Some(asked);
                return JobState::Interrupted;
            }
            Status::Ok => {}
            status => shared.log.warn(&format!("make_plan: {status}: {}", plan.detail)),
        }
        respond(asked, navigator.frame(), &plan.poses, shared);
        JobState::Done
    });
}

fn plan_for(
    request: &GetPlan::Request,
    navigator: &mut Navigator,
    keep_going: &mut dyn FnMut() -> bool,
    now: Stamp,
) -> Result<Plan, Hindrance> {
    let locate = |what: &str, pose: &r2r::geometry_msgs::msg::PoseStamped| {
        let refusal = |error| Hindrance::new(Status::InvalidGoal, format!("refused the {what}: {error}"));
        navigator.locate(&messages::placed(&pose.header, &pose.pose).map_err(refusal)?, now)
    };
    // As with move_base, a start that is left blank is the robot's.
    let is_blank = request.start.header.frame_id.is_empty() && request.start.pose.position == Default::default();
    let start = if is_blank { navigator.start(now)?.pose } else { locate("start", &request.start)? };
    let goal = locate("goal", &request.goal)?;
    let tolerance = (request.tolerance != 0.0).then_some(request.tolerance.into());
    Ok(navigator.plan_aside(Request { start, goal, previous: None, keep_going }, tolerance))
}

fn respond(request: ServiceRequest<GetPlan::Service>, frame: &str, poses: &[Pose], shared: &Arc<Shared>) {
    let (frame, now, poses) = (frame.to_owned(), shared.now(), poses.to_vec());
    shared.log.reply(request, move || GetPlan::Response { plan: messages::path(&frame, now, &poses) });
}
