//! A long list comes a page at a time. To get the next page, send its `next` as `?after=`.

use agent_loop::{Listed, Runs};

#[derive(serde::Deserialize)]
pub struct Start {
    pub after: Option<String>,
}

#[derive(serde::Serialize)]
pub struct Page<T> {
    items: Vec<T>,
    next: Option<String>,
}

impl<T> Page<T> {
    pub fn of<Items: IntoIterator<Item = T>>(
        runs: Vec<Listed>,
        items: impl Fn(Listed) -> Items,
    ) -> Self {
        let next = runs.get(Runs::PAGE - 1).map(|last| last.name.clone());
        Self { items: runs.into_iter().flat_map(items).collect(), next }
    }
}
