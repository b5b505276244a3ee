//! Changes that are embedded and saved together, so that a run that is stopped keeps its work.

use std::{
    collections::{BTreeSet, HashMap},
    mem,
};

use crate::{
    Event, Library,
    embed::{BATCH_BYTES, Purpose, with_title},
    error::Result,
    load::Page,
    store::{Changes, Label, NewPage},
};

pub(super) struct Batch<'a> {
    library: &'a Library,
    changes: Changes,
    /// The size in bytes of the passages to add.
    bytes: usize,
    /// The passages that all batches so far have embedded.
    pub(super) embedded: usize,
}

impl<'a> Batch<'a> {
    pub(super) fn new(library: &'a Library) -> Self {
        Self { library, changes: Changes::default(), bytes: 0, embedded: 0 }
    }

    /// `known` maps texts to vectors that already exist. Those texts are not embedded again.
    pub(super) async fn add(
        &mut self,
        id: String,
        file: &str,
        page: Page,
        tags: BTreeSet<String>,
        known: &HashMap<String, Vec<f32>>,
    ) -> Result<()> {
        let passages = self.library.model.split(&page, &*self.library.observer).await?;
        let texts: Vec<_> =
            passages.iter().map(|passage| with_title(&page.title, passage)).collect();
        let bytes = texts.iter().map(String::len).sum::<usize>();
        if self.bytes + bytes > BATCH_BYTES {
            self.save().await?;
        }
        self.bytes += bytes;
        // An empty vector is a gap, which `save` fills.
        let vectors = texts.iter().map(|text| known.get(text).cloned().unwrap_or_default());
        let vectors = vectors.collect();
        self.changes.add.push(NewPage { id, file: file.into(), page, tags, passages, vectors });
        Ok(())
    }

    pub(super) async fn relabel(&mut self, id: String, label: Label) -> Result<()> {
        self.changes.relabel.push((id, label));
        if self.changes.relabel.len() >= 1_000 {
            self.save().await?;
        }
        Ok(())
    }

    /// The pages are removed only after everything added before them has been saved.
    pub(super) fn remove(&mut self, ids: impl IntoIterator<Item = String>) {
        self.changes.remove.extend(ids);
    }

    pub(super) async fn save(&mut self) -> Result<()> {
        let Library { store, model, observer, .. } = self.library;
        let mut changes = mem::take(&mut self.changes);
        self.bytes = 0;

        let file = changes.add.first().map(|new| new.file.clone()).unwrap_or_default();
        let (mut texts, mut gaps) = (Vec::new(), Vec::new());
        for NewPage { page, passages, vectors, .. } in &mut changes.add {
            for (passage, gap) in
                passages.iter().zip(vectors).filter(|(_, vector)| vector.is_empty())
            {
                texts.push(with_title(&page.title, passage));
                gaps.push(gap);
            }
        }
        // A long page is a batch by itself, and would otherwise show no progress for minutes.
        for (texts, gaps) in texts.chunks(64).zip(gaps.chunks_mut(64)) {
            let vectors = model.embed(texts, Purpose::Document, &**observer).await?;
            let ours = self.library.check_fits(&vectors[0]).await?;
            // Since that check, another run may have recorded a different model in a new store.
            store.stamp_once(&ours).await?.check(&ours)?;
            gaps.iter_mut().zip(vectors).for_each(|(gap, vector)| **gap = vector);
            self.embedded += texts.len();
            observer(Event::Indexing { pieces: self.embedded, file: &file });
        }
        if changes.add.len() + changes.relabel.len() + changes.remove.len() > 0 {
            store.update(&changes).await?;
        }
        Ok(())
    }
}
