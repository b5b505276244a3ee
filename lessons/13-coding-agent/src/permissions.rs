//! [`Permissions`]: what a person's answer allows, now and for the rest of the run.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering::Relaxed},
};

use agent_loop::{Proposal, Verdict};

use super::edit::is_edit;

#[derive(Clone, Default)]
pub struct Permissions {
    all_edits: Arc<AtomicBool>,
}

impl Permissions {
    /// Whether an earlier answer allows this call too. Commands are never allowed in advance.
    pub fn cover(&self, proposal: &Proposal) -> bool {
        is_edit(&proposal.tool) && self.all_edits.load(Relaxed)
    }

    /// `typed` is `None` if the input has ended.
    pub fn decide(&self, proposal: &Proposal, typed: Option<&str>) -> Verdict {
        let Some(typed) = typed.map(str::trim) else {
            return Verdict::Refuse("there is no one to ask".into());
        };
        match &*typed.to_lowercase() {
            "y" | "yes" => Verdict::Approve,
            "all" if is_edit(&proposal.tool) => {
                self.all_edits.store(true, Relaxed);
                Verdict::Approve
            }
            "" | "n" | "no" => Verdict::Refuse("the person said no".into()),
            _ => Verdict::Refuse(typed.into()),
        }
    }
}

pub fn choices(proposal: &Proposal) -> &'static str {
    if is_edit(&proposal.tool) {
        "Type yes to approve, all to approve every edit in this run, or else your reason."
    } else {
        "Type yes to approve, or else your reason."
    }
}
