//! Two processes and the staff, acting on one refund in any order. The store is one value with a
//! revision, and a process follows the loop's protocol: check, save as started, act, save the result.

use std::collections::{HashMap, HashSet};

use agent_tools::{CallKey, ToolError};
use serde_json::json;
use testkit::proptest::{collection::vec, prelude::*, sample::select};

use super::{Attempt, Change, Phase, State};
use crate::{Action, ActionState, Proposal, Verdict};

#[derive(Debug, Clone, Copy, PartialEq)]
enum Move {
    Load,
    /// Approves the id that was shown this many ids ago.
    Approve(usize),
    Refuse,
    Edit,
    Retry,
    Settle,
    /// The gate, and the save that marks the action as started.
    Start,
    Pay,
    FailToPay,
    PayAndLoseTheReply,
    /// Saves the result, or reports it late.
    Finish,
    Kill,
    ChangePrice,
}

const MOVES: &[Move] = {
    use Move::*;
    &[
        Load,
        Load,
        Approve(0),
        Approve(0),
        Approve(1),
        Refuse,
        Edit,
        Retry,
        Retry,
        Settle,
        Start,
        Start,
        Start,
        Pay,
        Pay,
        FailToPay,
        PayAndLoseTheReply,
        Finish,
        Finish,
        Kill,
        ChangePrice,
    ]
};

#[derive(Default)]
struct Process {
    copy: Option<(State, u32)>,
    running: Option<Proposal>,
    result: Option<Result<(), ToolError>>,
}

#[derive(Default)]
struct World {
    is_idempotent: bool,
    price: u64,
    /// Each id that the staff have seen, with its amount.
    shown: Vec<(String, u64)>,
    approved: HashSet<u64>,
    /// Each time that a person ran it again, knowing that it might have been paid.
    risks_taken: usize,
    paid: Vec<u64>,
    came_late: usize,
}

fn action(state: &State) -> Action {
    state.action(&CallKey::from(String::new())).unwrap()
}

fn amount(terms: &Option<serde_json::Value>) -> u64 {
    terms.as_ref().and_then(|terms| terms.as_u64()).unwrap()
}

impl World {
    /// The first half: the price, less any discount in the arguments.
    fn work_out(&self, arguments: serde_json::Value) -> Proposal {
        let amount = 100 + self.price - arguments.as_u64().unwrap();
        let (id, tool, preview) = ("call_1".into(), "refund".into(), Some(format!("Pay {amount}")));
        let (terms, is_idempotent) = (Some(json!(amount)), self.is_idempotent);
        Proposal { id, tool, arguments, preview, terms, is_question: false, is_idempotent }
    }

    fn gate(&self, mut state: State) -> (State, Option<Proposal>) {
        let apply = |state: State, change| state.next(change).unwrap_or(state);
        if state.is_started() && !self.is_idempotent {
            return (apply(state, Change::Ended(Err(ToolError::OutcomeUnknown))), None);
        } else if state.is_started() {
            state = apply(state, Change::Reopened);
        }
        let now = match &state {
            State::Action(saved, Phase::Approved(Attempt::InDoubt)) => *saved.clone(),
            State::Action(saved, Phase::Approved(_)) => self.work_out(saved.arguments.clone()),
            State::Action(_, Phase::Edited(arguments)) => self.work_out(arguments.clone()),
            _ => return (state, None),
        };
        let state = apply(state, Change::Checked { now: now.clone(), needs_approval: true });
        state.next(Change::Started(now.clone())).map_or((state, None), |state| (state, Some(now)))
    }

    fn make(&mut self, next: Move, process: &mut Process, stored: &mut (State, u32)) {
        let mut save = |copy: &mut (State, u32)| {
            let is_current = copy.1 == stored.1;
            if is_current {
                copy.1 += 1;
                *stored = copy.clone();
            }
            is_current
        };
        let is_busy = process.running.is_some() || process.result.is_some();
        match (next, &mut process.copy) {
            (Move::ChangePrice, _) => self.price += 7,
            (Move::Kill, _) => *process = Process::default(),
            (Move::Load, copy) if !is_busy => *copy = Some(stored.clone()),
            (Move::Pay | Move::FailToPay | Move::PayAndLoseTheReply, _) => {
                let Some(call) = process.running.take() else { return };
                // An idempotent action's target knows its key.
                if next != Move::FailToPay && (!self.is_idempotent || self.paid.is_empty()) {
                    self.paid.push(amount(&call.terms));
                }
                process.result = Some(match next {
                    Move::Pay => Ok(()),
                    Move::FailToPay => Err(ToolError::Failed("no".into())),
                    _ => Err(ToolError::OutcomeUnknown),
                });
            }
            (Move::Finish, Some(copy)) => {
                let Some(result) = process.result.take() else { return };
                copy.0 = copy.0.next(Change::Ended(result)).expect("a started action can end");
                if !save(copy) && copy.0.is_done() {
                    let was_closed =
                        matches!(stored.0.phase(), Some(Phase::Settled(_) | Phase::Late(_)));
                    let late = stored.0.next(Change::TookEffectLate);
                    *stored = late.map_or(stored.clone(), |state| (state, stored.1 + 1));
                    let state = action(&stored.0).state;
                    assert!(
                        state == ActionState::Late || (state == ActionState::Done && !was_closed)
                    );
                    self.came_late += 1;
                }
            }
            (Move::Start, Some(copy)) if !is_busy => {
                let (state, call) = self.gate(copy.0.clone());
                let mut changed = (state, copy.1);
                if save(&mut changed) {
                    (*copy, process.running) = (changed, call);
                }
            }
            (_, Some(copy)) if !is_busy => {
                let before = action(&copy.0);
                let change = match next {
                    Move::Approve(ago) => {
                        let Some((id, amount)) = self.shown.iter().rev().nth(ago) else { return };
                        self.approved.insert(*amount);
                        if *id != before.id {
                            return;
                        }
                        Change::Decided(Verdict::Approve)
                    }
                    Move::Refuse => Change::Decided(Verdict::Refuse("no".into())),
                    Move::Edit => Change::Decided(Verdict::Edit(json!(50))),
                    Move::Retry => Change::Retried,
                    Move::Settle => Change::Settled("by hand".into()),
                    _ => return,
                };
                let Some(state) = copy.0.next(change) else { return };
                self.risks_taken +=
                    usize::from(next == Move::Retry && before.state == ActionState::Unknown);
                copy.0 = state;
                if next == Move::Settle {
                    save(copy);
                }
            }
            _ => {}
        }
    }
}

/// Makes the moves, and checks the rule after each.
fn play(is_idempotent: bool, moves: &[(usize, Move)]) -> (World, ActionState) {
    let mut world = World { is_idempotent, ..World::default() };
    let asked = Change::Checked { now: world.work_out(json!(0)), needs_approval: true };
    let mut stored = (State::Asked.next(asked).unwrap(), 0);
    let mut processes =
        [(); 2].map(|()| Process { copy: Some(stored.clone()), ..Process::default() });
    for &(process, next) in moves {
        let Action { id, terms, .. } = action(&stored.0);
        if world.shown.last() != Some(&(id.clone(), amount(&terms))) {
            world.shown.push((id, amount(&terms)));
        }
        world.make(next, &mut processes[process], &mut stored);

        let ids: HashMap<_, _> = world.shown.iter().cloned().collect();
        assert_eq!(ids.len(), world.shown.len(), "one id has named two amounts");
        assert!(
            world.paid.iter().all(|it| world.approved.contains(it)),
            "it paid what nobody approved"
        );
        assert!(world.paid.len() <= 1 + world.risks_taken, "it paid twice");
        let state = action(&stored.0).state;
        let denies_it =
            matches!(state, ActionState::Waiting | ActionState::Refused | ActionState::Failed);
        assert!(world.paid.is_empty() || !denies_it, "it was paid, and is listed as {state}");
        assert!(
            state != ActionState::Done || !world.paid.is_empty(),
            "it is done, and was not paid"
        );
    }
    (world, action(&stored.0).state)
}

proptest! {
    #![proptest_config(testkit::seeded(3_000))]

    #[test]
    fn whatever_takes_effect_was_approved_as_shown_once(
        is_idempotent: bool,
        moves in vec((0..2_usize, select(MOVES)), 0..80),
    ) {
        play(is_idempotent, &moves);
    }
}

#[test]
fn a_payment_after_a_settlement_is_listed() {
    use Move::*;
    let moves = [(0, Approve(0)), (0, Start), (1, Load), (1, Settle), (0, Pay), (0, Finish)];
    let (world, state) = play(false, &moves);
    assert_eq!((world.paid, world.came_late, state), (vec![100], 1, ActionState::Late));
}
