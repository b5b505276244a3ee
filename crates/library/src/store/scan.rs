//! Exact vector search for SQLite.
//!
//! A scan goes as fast as memory can be read. So it reads a copy of the vectors that is rounded to
//! half the size, and only the few that could be among the best are then read whole.

use std::collections::HashSet;

use rayon::prelude::*;
use rusqlite::Connection;

use crate::vector::{dot, floats, unit_length};

/// A unit vector's numbers are from -1 to 1. Times this, they fit 16 bits.
const SCALE: f32 = i16::MAX as f32;

/// Every vector, rounded, end to end in memory.
#[derive(Default)]
pub(super) struct Vectors {
    /// The counts of other connections' changes and of our own, at the time the vectors were read.
    version: Option<(i64, u64)>,
    passage_ids: Vec<i64>,
    numbers: Vec<i16>,
}

impl Vectors {
    /// The best cosines, each with its passage's id. With `among`, only those passages count.
    pub(super) fn nearest(
        &mut self,
        connection: &Connection,
        query: &[f32],
        limit: usize,
        among: Option<HashSet<i64>>,
    ) -> rusqlite::Result<Vec<(f32, i64)>> {
        self.refresh(connection)?;
        let mut read = connection.prepare_cached("SELECT embedding FROM pieces WHERE id = ?")?;
        let mut scored = Vec::new();
        for id in self.candidates(query, limit, among) {
            let bytes: Vec<u8> = read.query_row([id], |row| row.get(0))?;
            scored.push((dot(&floats(&bytes).collect::<Vec<_>>(), query), id));
        }
        scored.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        scored.truncate(limit);
        Ok(scored)
    }

    fn refresh(&mut self, connection: &Connection) -> rusqlite::Result<()> {
        let others = connection.pragma_query_value(None, "data_version", |row| row.get(0))?;
        let version = Some((others, connection.total_changes()));
        if self.version != version {
            *self = Self::default();
            let mut statement = connection.prepare("SELECT id, embedding FROM pieces")?;
            let mut rows = statement.query(())?;
            while let Some(row) = rows.next()? {
                self.passage_ids.push(row.get(0)?);
                self.numbers.extend(floats(row.get_ref(1)?.as_blob()?).map(rounded));
            }
            self.version = version;
        }
        Ok(())
    }

    /// The best `limit` passages by their rounded vectors, and any that rounding may have kept out.
    fn candidates(&self, query: &[f32], limit: usize, among: Option<HashSet<i64>>) -> Vec<i64> {
        let query: Vec<_> = unit_length(query.to_vec()).into_iter().map(rounded).collect();
        let all = self.numbers.par_chunks(query.len()).zip(&self.passage_ids);
        let allowed = all.filter(|(_, id)| among.as_ref().is_none_or(|among| among.contains(id)));
        let mut scored: Vec<_> = allowed.map(|(it, &id)| (rough_cosine(it, &query), id)).collect();
        if limit < scored.len() {
            let (_, &mut (bar, _), _) =
                scored.select_nth_unstable_by(limit, |a, b| b.0.total_cmp(&a.0));
            // Rounding moves a vector by √n / SCALE at most. Each cosine is of two vectors, and
            // two cosines are being compared.
            let margin = 4.0 * (query.len() as f32).sqrt() / SCALE;
            scored.retain(|(cosine, _)| *cosine >= bar - margin);
        }
        scored.into_iter().map(|(_, id)| id).collect()
    }
}

fn rounded(number: f32) -> i16 {
    (number * SCALE) as i16
}

fn rough_cosine(a: &[i16], b: &[i16]) -> f32 {
    let products = a.iter().zip(b).map(|(&a, &b)| i32::from(a) * i32::from(b));
    products.fold(0, i32::wrapping_add) as f32 / (SCALE * SCALE)
}

#[cfg(test)]
mod tests {
    use testkit::proptest::{collection::vec, prelude::*};

    use super::*;

    proptest! {
        #![proptest_config(testkit::seeded(64))]

        /// The vectors are so close together that their rounded copies come in another order.
        #[test]
        fn the_best_are_those_of_a_scan_with_no_rounding(
            query in vec(-1.0..1.0_f32, 20),
            nudges in vec(vec(0.0..1e-4_f32, 20), 1..60),
            limit in 0..8_usize,
        ) {
            let connection = Connection::open_in_memory()?;
            connection.execute_batch("CREATE TABLE pieces (id INTEGER PRIMARY KEY, embedding BLOB)")?;
            let mut wanted = Vec::new();
            for (nudge, id) in nudges.into_iter().zip(0..) {
                let vector = unit_length(nudge.iter().map(|number| 0.2 + number).collect());
                let bytes: Vec<u8> = vector.iter().flat_map(|it| it.to_le_bytes()).collect();
                connection.execute("INSERT INTO pieces VALUES (?, ?)", (id, bytes))?;
                wanted.push((dot(&vector, &query), id));
            }
            wanted.sort_by(|a, b| b.0.total_cmp(&a.0));
            wanted.truncate(limit);
            prop_assert_eq!(Vectors::default().nearest(&connection, &query, limit, None)?, wanted);
        }
    }
}
