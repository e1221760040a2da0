//! One Nav2 node's settings by dotted name, keeping track of those that nothing has read.

use std::collections::{BTreeMap, BTreeSet};

use super::{Draft, Severity, quiet};
use crate::config::blocks::Blocks;
use crate::config::substitution::Substitutions;
use crate::input::yaml::Yaml;
use crate::input::{is_misspelling, parse_switch, quoted};

/// The most layers, sources or planners in one list.
const MAX_NAMES: usize = 100;
/// How many unread settings a note names.
const MAX_LISTED: usize = 8;

pub(super) struct Section<'a> {
    label: &'static str,
    values: BTreeMap<&'a str, &'a Yaml>,
    /// Leaves out what a wildcard gives to every node, which need not be meant for this one.
    unread: BTreeSet<&'a str>,
    is_named: bool,
    pub substitutions: Substitutions<'a>,
}

impl<'a> Section<'a> {
    pub fn new(label: &'static str, blocks: &'a Blocks, node: &str, substitutions: Substitutions<'a>) -> Self {
        let mut blocks = blocks.for_node(substitutions.namespace, node);
        // Nav2's bringup hands the file on with its keys sorted, so a wildcard yields to a name wherever it stands.
        blocks.sort_by_key(|block| &block.pattern);
        let entries = |only_named: bool| {
            let blocks = blocks.iter().filter(move |block| !(only_named && block.is_shared()));
            blocks.flat_map(|block| &block.entries).map(|(name, value)| (name.as_str(), value))
        };
        let unread: BTreeSet<_> = entries(true).map(|(name, _)| name).collect();
        Self { label, values: entries(false).collect(), is_named: !unread.is_empty(), unread, substitutions }
    }

    /// Whether a block that names this node sets anything.
    pub fn is_named(&self) -> bool {
        self.is_named
    }

    pub fn has(&self, name: &str) -> bool {
        self.values.contains_key(name)
    }

    pub fn has_any_under(&self, prefix: &str) -> bool {
        self.values.keys().any(|name| is_under(name, prefix))
    }

    pub fn entries(&self) -> impl Iterator<Item = (&'a str, &'a Yaml)> {
        self.values.iter().map(|(name, value)| (*name, *value))
    }

    /// A name in the file that is one slip away from `name`.
    pub fn misspelling_of(&self, name: &str) -> Option<&'a str> {
        self.values.keys().copied().find(|typed| is_misspelling(typed, name))
    }

    pub fn take(&mut self, name: &str) -> Option<&'a Yaml> {
        self.unread.remove(name);
        self.values.get(name).copied()
    }

    /// Counts everything under `prefix` as read.
    pub fn pass_over(&mut self, prefix: &str) {
        self.unread.retain(|name| !is_under(name, prefix));
    }

    pub fn refusal(&self, name: &str, requirement: &str) -> String {
        let value = self.values.get(name).map_or("nothing".into(), ToString::to_string);
        format!("{}.{name} must be {requirement}, not {value}", self.label)
    }

    pub fn substituted(&self, name: &str, text: &str) -> Result<String, String> {
        self.substitutions.apply(text.trim()).map_err(|cause| format!("{}.{name} {cause}", self.label))
    }

    /// `parse` gives `None` for text that does not meet the requirement.
    pub fn parsed<T>(
        &mut self,
        name: &str,
        default: T,
        requirement: &str,
        parse: impl FnOnce(&str) -> Option<T>,
    ) -> Result<T, String> {
        let Some(value) = self.take(name) else { return Ok(default) };
        let text = value.as_text().map(|text| self.substituted(name, text)).transpose()?;
        text.as_deref().and_then(parse).ok_or_else(|| self.refusal(name, requirement))
    }

    pub fn text(&mut self, name: &str, default: &str) -> Result<String, String> {
        self.parsed(name, default.to_owned(), "text", |text| Some(text.to_owned()))
    }

    pub fn switch(&mut self, name: &str, default: bool) -> Result<bool, String> {
        self.parsed(name, default, "true or false", parse_switch)
    }

    pub fn signed(&mut self, name: &str, default: f64) -> Result<f64, String> {
        self.parsed(name, default, "a number such as 0.5", finite)
    }

    pub fn number(&mut self, name: &str, default: f64) -> Result<f64, String> {
        let requirement = "a number such as 0.5, and not negative";
        self.parsed(name, default, requirement, |text| finite(text).filter(|number| *number >= 0.0))
    }

    pub fn names(&mut self, name: &str, default: &[&str]) -> Result<Vec<String>, String> {
        let texts = match self.take(name) {
            None => Some(default.to_vec()),
            Some(Yaml::List(items)) if items.len() <= MAX_NAMES => items.iter().map(Yaml::as_text).collect(),
            Some(_) => None,
        };
        let requirement = format!("a list of at most {MAX_NAMES} names, such as [\"a\", \"b\"]");
        let texts = texts.ok_or_else(|| self.refusal(name, &requirement))?;
        texts.into_iter().filter(|text| !text.is_empty()).map(|text| self.substituted(name, text)).collect()
    }

    /// Names with spaces between, or a list of them.
    pub fn words(&mut self, name: &str) -> Result<Vec<String>, String> {
        if let Some(Yaml::List(_)) = self.values.get(name) {
            return self.names(name, &[]);
        }
        self.parsed(name, Vec::new(), &format!("at most {MAX_NAMES} names with spaces between"), |text| {
            Some(text.split_whitespace().map(str::to_owned).collect()).filter(|words: &Vec<_>| words.len() <= MAX_NAMES)
        })
    }

    /// The class of a plugin, without its package.
    pub fn class_of(&mut self, plugin: &str, default: &str) -> Result<String, String> {
        let full = self.text(&format!("{plugin}.plugin"), default)?;
        Ok(full.rsplit([':', '/']).next().unwrap_or_default().to_owned())
    }

    /// One note for the settings of the node itself and of the plugins in use that nothing read, but for those with
    /// no bearing on paths.
    pub fn note_unread(&self, in_use: &[String], draft: &mut Draft) {
        let is_in_use = |name: &str| !name.contains('.') || in_use.iter().any(|plugin| is_under(name, plugin));
        let lost = self.unread.iter().filter(|name| is_in_use(name) && !quiet::is_quiet(name, self.values[*name]));
        let mut lost: Vec<_> = lost.map(|name| quoted(name).replace('"', "")).collect();
        if lost.len() > MAX_LISTED {
            let more = lost.split_off(MAX_LISTED).len();
            lost.push(format!("and {more} more"));
        }
        if !lost.is_empty() {
            draft
                .note(Severity::Minor, format!("these settings of {} have no effect: {}", self.label, lost.join(", ")));
        }
    }
}

fn is_under(name: &str, prefix: &str) -> bool {
    name.strip_prefix(prefix).is_some_and(|rest| rest.starts_with('.'))
}

pub(super) fn finite(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|number: &f64| number.is_finite())
}
