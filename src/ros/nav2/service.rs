//! Serves one of the contract's services from a view of the world.

use super::contract::Service;
use crate::ros::node::inbox::View;
use crate::ros::node::{Shared, Spinner};
use crate::ros::runtime::Result;

pub fn serve<S: Service>(
    spinner: &mut Spinner,
    name: &str,
    answer: impl Fn(S::Question, &View, &Shared) -> S::Reply + Clone + Send + 'static,
) -> Result<()> {
    spinner.serve::<S>(name, move |mut request, spinner| {
        let (shared, answer) = (spinner.shared.clone(), answer.clone());
        spinner.shared.inbox.look(move |view| {
            let response = S::response(answer(S::question(std::mem::take(&mut request.message)), view, &shared));
            shared.log.reply(request, move || response.clone());
        });
    })
}
