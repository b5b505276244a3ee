//! The model's to-do list. It needs no state, since the conversation holds each version of it.

use agent_tools::tool;

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Todo {
    task: String,
    done: bool,
}

/// Replace your to-do list.
#[tool]
pub fn update_todos(
    /// The whole list.
    todos: Vec<Todo>,
) -> String {
    let line = |todo: &Todo| format!("[{}] {}", if todo.done { 'x' } else { ' ' }, todo.task);
    todos.iter().map(line).collect::<Vec<_>>().join("\n")
}
