//! The managed-node services, and the bond by which Nav2's lifecycle manager knows that the server lives.
//!
//! No transition can fail or take time. The map and the costs are kept up in every state; only goals need `active`.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use r2r::bond::msg::Status as Heartbeat;
use r2r::lifecycle_msgs::msg::{self, TransitionDescription, TransitionEvent};
use r2r::lifecycle_msgs::srv::{ChangeState, GetAvailableStates, GetAvailableTransitions, GetState};
use r2r::uuid::Uuid;
use r2r::{Publisher, QosProfile};
use tokio::time::MissedTickBehavior;

use crate::input::quoted;
use crate::ros::messages;
use crate::ros::node::{Shared, Spinner};
use crate::ros::runtime::{Result, lock};

const HEARTBEAT_PERIOD: Duration = Duration::from_millis(100);
const HEARTBEAT_TIMEOUT: f32 = 4.0;

#[derive(Clone, Copy, PartialEq)]
struct State(u8, &'static str);

const UNCONFIGURED: State = State(1, "unconfigured");
const INACTIVE: State = State(2, "inactive");
const ACTIVE: State = State(3, "active");
const FINALIZED: State = State(4, "finalized");

struct Transition {
    id: u8,
    label: &'static str,
    from: State,
    to: State,
}

const TRANSITIONS: [Transition; 7] = [
    Transition { id: 1, label: "configure", from: UNCONFIGURED, to: INACTIVE },
    Transition { id: 2, label: "cleanup", from: INACTIVE, to: UNCONFIGURED },
    Transition { id: 3, label: "activate", from: INACTIVE, to: ACTIVE },
    Transition { id: 4, label: "deactivate", from: ACTIVE, to: INACTIVE },
    Transition { id: 5, label: "shutdown", from: UNCONFIGURED, to: FINALIZED },
    Transition { id: 6, label: "shutdown", from: INACTIVE, to: FINALIZED },
    Transition { id: 7, label: "shutdown", from: ACTIVE, to: FINALIZED },
];

impl State {
    fn message(self) -> msg::State {
        msg::State { id: self.0, label: self.1.into() }
    }
}

impl Transition {
    fn describe(&self) -> TransitionDescription {
        let transition = msg::Transition { id: self.id, label: self.label.into() };
        TransitionDescription { transition, start_state: self.from.message(), goal_state: self.to.message() }
    }
}

struct Lifecycle {
    shared: Arc<Shared>,
    state: State,
    set_active: Box<dyn Fn(bool) + Send>,
    events: Publisher<TransitionEvent>,
    bond: Publisher<Heartbeat>,
    /// Each activation makes a new bond.
    bond_instance: Uuid,
}

/// `set_active` is told when the node enters and leaves `active`. Returns the way to shut down at exit.
pub fn serve(
    spinner: &mut Spinner,
    autostart: bool,
    set_active: impl Fn(bool) + Send + 'static,
) -> Result<impl FnOnce() + 'static> {
    let lifecycle = Arc::new(Mutex::new(Lifecycle {
        shared: spinner.shared.clone(),
        state: UNCONFIGURED,
        set_active: Box::new(set_active),
        events: spinner.publisher("~/transition_event", QosProfile::default())?,
        bond: spinner.publisher("bond", QosProfile::default().keep_last(5))?,
        bond_instance: Uuid::nil(),
    }));
    let this = lifecycle.clone();
    spinner.answer::<ChangeState::Service>("~/change_state", move |ChangeState::Request { transition }, spinner| {
        let mut this = lock(&this);
        let success = this.change(transition.id, &transition.label);
        if !success {
            let (label, state) = (quoted(&transition.label), this.state.1);
            spinner.shared.log.warn(&format!("refused transition {} {label}: the node is {state}", transition.id));
        }
        ChangeState::Response { success }
    })?;
    let this = lifecycle.clone();
    spinner.answer::<GetAvailableTransitions::Service>("~/get_available_transitions", move |_, _| {
        let open = lock(&this).open_transitions().map(Transition::describe);
        GetAvailableTransitions::Response { available_transitions: open.collect() }
    })?;
    spinner.answer::<GetAvailableTransitions::Service>("~/get_transition_graph", |_, _| {
        GetAvailableTransitions::Response { available_transitions: TRANSITIONS.map(|each| each.describe()).into() }
    })?;
    spinner.answer::<GetAvailableStates::Service>("~/get_available_states", |_, _| GetAvailableStates::Response {
        available_states: [UNCONFIGURED, INACTIVE, ACTIVE, FINALIZED].map(State::message).into(),
    })?;
    // Last, since the manager takes this one to mean that the node is up.
    let this = lifecycle.clone();
    spinner.answer::<GetState::Service>("~/get_state", move |_, _| GetState::Response {
        current_state: lock(&this).state.message(),
    })?;
    tokio::spawn(keep_bond(lifecycle.clone()));

    if autostart {
        for label in ["configure", "activate"] {
            lock(&lifecycle).change(0, label);
        }
    }
    Ok(move || {
        lock(&lifecycle).change(0, "shutdown");
    })
}

async fn keep_bond(lifecycle: Arc<Mutex<Lifecycle>>) {
    let mut ticks = tokio::time::interval(HEARTBEAT_PERIOD);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    loop {
        ticks.tick().await;
        let lifecycle = lock(&lifecycle);
        if lifecycle.state == ACTIVE {
            lifecycle.beat();
        }
    }
}

impl Lifecycle {
    fn open_transitions(&self) -> impl Iterator<Item = &'static Transition> + use<> {
        let state = self.state;
        TRANSITIONS.iter().filter(move |transition| transition.from == state)
    }

    /// A label counts before an id, as in rclcpp. Returns whether the transition was open.
    fn change(&mut self, id: u8, label: &str) -> bool {
        let is_meant = |open: &&Transition| if label.is_empty() { open.id == id } else { open.label == label };
        let Some(transition) = self.open_transitions().find(is_meant) else { return false };
        self.state = transition.to;
        if transition.to == ACTIVE {
            self.bond_instance = Uuid::new_v4();
        }
        if transition.to == ACTIVE || transition.from == ACTIVE {
            (self.set_active)(self.state == ACTIVE);
            self.beat();
        }
        self.shared.log.info(&format!("{}: the node is now {}", transition.label, self.state.1));
        let TransitionDescription { transition, start_state, goal_state } = transition.describe();
        let event = TransitionEvent {
            #[cfg(has_stamped_transitions)]
            stamp: messages::time(self.shared.now()),
            #[cfg(not(has_stamped_transitions))]
            timestamp: self.shared.now().as_nanos() as u64,
            transition,
            start_state,
            goal_state,
        };
        self.shared.log.sent("a transition event", self.events.publish(&event));
        true
    }

    fn beat(&self) {
        let heartbeat = Heartbeat {
            header: messages::header("", self.shared.now()),
            id: self.shared.name.rsplit('/').next().unwrap_or_default().to_owned(),
            instance_id: self.bond_instance.to_string(),
            active: self.state == ACTIVE,
            heartbeat_timeout: HEARTBEAT_TIMEOUT,
            heartbeat_period: HEARTBEAT_PERIOD.as_secs_f32(),
        };
        self.shared.log.sent("a heartbeat", self.bond.publish(&heartbeat));
    }
}
