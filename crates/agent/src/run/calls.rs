//! How the loop changes a run's calls. Each change also reaches the message that the model reads.

use agent_tools::{Output, ToolError, cut};

use crate::{
    ActionState, Called, Message, Run, Stop, ToolCall,
    action::state::{Change, State},
};

/// How much of a late result is repeated in the note about it.
const NEWS_BYTES: usize = 1_000;

impl Run {
    /// Adds the model's message and, for each of its calls, a result that says "not yet".
    pub(crate) fn add_calls(&mut self, text: String, calls: Vec<ToolCall>) {
        self.messages.push(Message::Assistant(text, calls.clone()));
        let reply = self.tool_calls.len();
        for call in calls {
            let called = Called::new(call, reply);
            self.messages.push(called.message());
            self.tool_calls.push(called);
        }
    }

    /// The indexes in `tool_calls` of the calls that have work left, their sub-agents' included.
    pub(crate) fn open_calls(&self) -> Vec<usize> {
        let is_open = |called: &Called| {
            called.state.is_open() || self.sub_runs(called).any(|run| !run.open_calls().is_empty())
        };
        (0..self.tool_calls.len()).filter(|&index| is_open(&self.tool_calls[index])).collect()
    }

    /// The earlier calls of the same reply that have no result yet.
    pub(crate) fn open_before(&self, index: usize) -> impl Iterator<Item = &Called> {
        let reply = self.tool_calls[index].reply;
        self.tool_calls[reply.min(index)..index].iter().filter(|called| called.state.is_open())
    }

    /// The only place where a call's state is changed. Says whether the change could happen.
    pub(crate) fn change(&mut self, index: usize, change: Change) -> bool {
        let called = &mut self.tool_calls[index];
        let Some(state) = called.state.next(change) else { return false };
        called.result = state.result().unwrap_or(called.result.clone());
        (called.action, called.state) = (state.action(&called.key), state);
        self.show_result(index, Vec::new());
        true
    }

    /// Undoes a change that could not be saved.
    pub(crate) fn restore(&mut self, index: usize, called: Called) {
        self.tool_calls[index] = called;
        self.show_result(index, Vec::new());
    }

    /// Ends a call that did not get to run, or that will not be run again.
    pub(crate) fn fail(&mut self, index: usize, error: ToolError) {
        if self.change(index, Change::Ended(Err(error.clone()))) {
            let error =
                self.tool_calls[index].state.result().and_then(Result::err).unwrap_or(error);
            self.set_result(index, Err(error), usize::MAX);
        }
        self.close_sub_runs(index);
    }

    pub(crate) fn give_up(&mut self, index: usize) {
        self.fail(index, self.tool_calls[index].doubt().unwrap_or(ToolError::Unfinished));
    }

    /// Sets what the model reads, unless the call is an action that has yet to end.
    pub(crate) fn set_result(
        &mut self,
        index: usize,
        result: Result<Output, ToolError>,
        page: usize,
    ) {
        let images = result.iter().flat_map(|it| it.images.clone()).map(Message::Image).collect();
        let called = &mut self.tool_calls[index];
        let decided = called.state.result().filter(|_| called.state.is_open());
        called.keep(decided.map_or(result, |it| it.map(Output::from)), page);
        self.show_result(index, images);
    }

    /// Records the call as it will run, after a hook or an approver has changed it.
    pub(crate) fn rewrite(&mut self, index: usize, ToolCall { name, arguments, .. }: ToolCall) {
        let call = &mut self.tool_calls[index].call;
        let in_history = self.messages.iter_mut().rev().find_map(|message| match message {
            Message::Assistant(_, calls) => calls.iter_mut().find(|it| it.id == call.id),
            _ => None,
        });
        for call in in_history.into_iter().chain([call]) {
            (call.name, call.arguments) = (name.clone(), arguments.clone());
        }
    }

    /// Whether the model has yet to read a call's result, and nothing has been said after it.
    pub(crate) fn is_latest(&self, index: usize) -> bool {
        let is_speech = |it: &Message| matches!(it, Message::User(_) | Message::Assistant(..));
        self.result_at(index).is_some_and(|at| !self.messages[at..].iter().any(is_speech))
    }

    /// If the conversation has moved on since a call was made, adds a note that it has now ended.
    /// The model is then asked again, so that it can tell the user.
    pub(crate) fn report_if_late(&mut self, index: usize) {
        if self.is_latest(index) {
            return;
        }
        if !matches!(self.stop, Stop::Unfinished | Stop::AwaitingApproval) {
            self.renew_budget();
        }
        let called = &self.tool_calls[index];
        let result = serde_json::json!(cut(&called.text(), NEWS_BYTES));
        let news = format!(
            "Your earlier call to {} has a new result: {result}. Tell the user.",
            called.call.name
        );
        self.hide_a_blocked_question();
        self.messages.push(Message::note(news));
    }

    pub(crate) fn keep_sub_run(&mut self, index: usize, name: String, run: Self) {
        // From now on, a crash must not be reported to the model as "nothing was changed".
        let has_acted = run.actions().iter().any(|action| action.state == ActionState::Unknown);
        if has_acted && self.tool_calls[index].state == State::Cleared {
            self.set_result(index, Err(ToolError::OutcomeUnknown), usize::MAX);
        }
        let runs = self.sub_runs.entry(self.tool_calls[index].key.clone()).or_default();
        match runs.iter_mut().find(|(known, _)| *known == name) {
            Some((_, saved)) => *saved = run,
            None => runs.push((name, run)),
        }
    }

    /// Gives up on the open calls of a call's sub-agents, since nothing will resume them.
    pub(crate) fn close_sub_runs(&mut self, index: usize) {
        for (_, run) in self.sub_runs.get_mut(&self.tool_calls[index].key).into_iter().flatten() {
            run.open_calls().into_iter().for_each(|index| run.give_up(index));
        }
    }

    /// Calls `visit` for each call of this run and of its sub-agents, with the run that holds it.
    pub(crate) fn visit_calls(&mut self, visit: &mut impl FnMut(&mut Self, usize)) {
        (0..self.tool_calls.len()).for_each(|index| visit(self, index));
        self.sub_runs.values_mut().flatten().for_each(|(_, run)| run.visit_calls(visit));
    }

    fn result_at(&self, index: usize) -> Option<usize> {
        let id = &self.tool_calls[index].call.id;
        self.messages.iter().rposition(|it| matches!(it, Message::Tool(other, _) if other == id))
    }

    fn show_result(&mut self, index: usize, images: Vec<Message>) {
        let Some(at) = self.result_at(index) else { return };
        // An action of an earlier turn can get its result late.
        if at < self.turn.first_message {
            self.turn.first_message += images.len();
        }
        self.messages.splice(at..=at, [self.tool_calls[index].message()].into_iter().chain(images));
    }
}
