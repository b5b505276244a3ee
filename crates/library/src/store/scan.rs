//! Exact vector search for SQLite.

use std::collections::HashSet;

use rayon::prelude::*;
use rusqlite::Connection;

use crate::vector::{dot, floats};

/// Every vector, end to end in memory, where comparing a query with them all takes milliseconds.
#[derive(Default)]
pub(super) struct Vectors {
    /// The counts of other connections' changes and of our own, at the time the vectors were read.
    version: Option<(i64, u64)>,
    passage_ids: Vec<i64>,
    numbers: Vec<f32>,
}

impl Vectors {
    pub(super) fn refresh(&mut self, connection: &Connection) -> rusqlite::Result<()> {
        let others = connection.pragma_query_value(None, "data_version", |row| row.get(0))?;
        let version = Some((others, connection.total_changes()));
        if self.version != version {
            *self = Self::default();
            let mut statement = connection.prepare("SELECT id, embedding FROM pieces")?;
            let mut rows = statement.query(())?;
            while let Some(row) = rows.next()? {
                self.passage_ids.push(row.get(0)?);
                self.numbers.extend(floats(row.get_ref(1)?.as_blob()?));
            }
            self.version = version;
        }
        Ok(())
    }

    /// The best cosines, each with its passage's id. With `among`, only those passages count.
    pub(super) fn nearest(
        &self,
        query: &[f32],
        limit: usize,
        among: Option<HashSet<i64>>,
    ) -> Vec<(f32, i64)> {
        let all = self.numbers.par_chunks(query.len()).zip(&self.passage_ids);
        let allowed = all.filter(|(_, id)| among.as_ref().is_none_or(|among| among.contains(id)));
        let mut scored: Vec<_> = allowed.map(|(vector, &id)| (dot(vector, query), id)).collect();
        let best_first = |a: &(f32, i64), b: &(f32, i64)| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1));
        if limit < scored.len() {
            scored.select_nth_unstable_by(limit, best_first);
            scored.truncate(limit);
        }
        scored.sort_by(best_first);
        scored
    }
}
