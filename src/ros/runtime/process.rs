//! How a node's process starts and ends.

use std::process::ExitCode;
use std::time::Duration;

use tokio::sync::mpsc;

use super::Result;

const EXIT_BAD_INPUT: u8 = 2;
/// The time that DDS is given to deliver a node's last message.
pub const LAST_WORDS: Duration = Duration::from_millis(150);

/// Runs `work` on tokio. An error is the user's to mend, and gives status 2.
pub fn run_to_end(program: &str, work: impl Future<Output = Result<ExitCode>>) -> ExitCode {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    runtime.map_err(Into::into).and_then(|runtime| runtime.block_on(work)).unwrap_or_else(|error| {
        eprintln!("{program}: {error}");
        ExitCode::from(EXIT_BAD_INPUT)
    })
}

/// r2r panics when rcl refuses the arguments, which is the user's slip and no fault of the program.
pub fn create_context() -> Result<r2r::Context> {
    let usual = std::panic::take_hook();
    std::panic::set_hook(Box::new(|panic| {
        let cause = panic.payload().downcast_ref::<String>().map_or("", String::as_str);
        eprintln!("gridway_node: ROS could not start: {cause}");
        std::process::exit(EXIT_BAD_INPUT.into());
    }));
    let context = r2r::Context::create();
    std::panic::set_hook(usual);
    Ok(context?)
}

/// A panic on any thread must end the process: a node that is up but silent is never respawned.
pub fn watch_for_panics() -> mpsc::UnboundedReceiver<String> {
    let (sender, receiver) = mpsc::unbounded_channel();
    let usual = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        usual(panic);
        sender.send(panic.to_string()).ok();
    }));
    receiver
}
