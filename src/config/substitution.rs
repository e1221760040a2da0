//! What launch files fill in before a node sees its parameters.

use std::collections::BTreeMap;
use std::env;

use crate::input::quoted;

/// Nav2's bringup puts its launch arguments in place of these words, and both are true by default.
const ZONE_SWITCHES: [&str; 2] = ["KEEPOUT_ZONE_ENABLED", "SPEED_ZONE_ENABLED"];

#[derive(Clone, Copy)]
pub(super) struct Substitutions<'a> {
    /// Empty, or with a leading slash.
    pub namespace: &'a str,
    pub variables: &'a BTreeMap<String, String>,
}

impl Substitutions<'_> {
    /// The error is the rest of a sentence that begins with the setting's name.
    pub fn apply(self, text: &str) -> Result<String, String> {
        if ZONE_SWITCHES.contains(&text) {
            return Ok(self.variables.get(text).map_or("true", String::as_str).to_owned());
        }
        let text = text.replace("<robot_namespace>", self.namespace);
        let (mut done, mut rest) = (String::new(), text.as_str());
        while let Some((before, inside)) = rest.split_once("$(") {
            let (call, after) = inside.split_once(')').ok_or("has a `$(` that is never closed")?;
            let refusal = |cause| format!("holds the substitution {}, {cause}", quoted(&format!("$({call})")));
            done += before;
            done += &self.resolve(call).map_err(refusal)?;
            rest = after;
        }
        Ok(done + rest)
    }

    fn resolve(self, call: &str) -> Result<String, &'static str> {
        const NOT_GIVEN: &str = "which has no value: give it as a launch argument, or by --var NAME=VALUE";
        const ONLY_LAUNCH: &str = "which only a launch file can resolve";
        let unquoted = |word: &str| word.trim_matches(['\'', '"']).to_owned();
        match call.split_whitespace().collect::<Vec<_>>()[..] {
            _ if call.contains("$(") => Err(ONLY_LAUNCH),
            ["var", name] => self.variable(name).ok_or(NOT_GIVEN),
            ["var", name, default] => Ok(self.variable(name).unwrap_or_else(|| unquoted(default))),
            ["env", name] => env::var(name).map_err(|_| "which is not set in the environment"),
            ["env", name, default] => Ok(env::var(name).unwrap_or_else(|_| unquoted(default))),
            ["find-pkg-share", package] => {
                let prefixes = env::var_os("AMENT_PREFIX_PATH").unwrap_or_default();
                let mut shares = env::split_paths(&prefixes).map(|prefix| prefix.join("share").join(package));
                let share = shares.find(|share| share.is_dir()).ok_or("but that package is not installed")?;
                Ok(share.display().to_string())
            }
            _ => Err(ONLY_LAUNCH),
        }
    }

    fn variable(self, name: &str) -> Option<String> {
        let built_in = (name == "namespace").then(|| self.namespace.trim_start_matches('/').to_owned());
        self.variables.get(name).cloned().or(built_in)
    }
}
