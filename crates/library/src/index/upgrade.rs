//! Gives the pages of a version 1 store today's titles and passages.
//!
//! It works from the text in the store, so it needs none of the files. Each old page is removed
//! only after its new form is saved, so a run that is killed loses nothing.

use super::{batch::Batch, ledger::Status, run::Run};
use crate::{
    Event,
    embed::with_title,
    error::Result,
    load::reread,
    store::{Label, StoredPage},
};

pub(super) async fn upgrade(Run { library, ledger, report, .. }: &mut Run<'_>) -> Result<()> {
    let (mut batch, mut count, mut retitled) = (Batch::new(library), 0, 0);
    for (old_id, file) in ledger.take_outdated()? {
        // Another run may have got to it first.
        let Some((old, passages)) = library.store.page(&old_id).await? else { continue };
        let old_title = old.title.clone();
        let page = reread(&file, old);
        count += 1;
        retitled += usize::from(page.title != old_title);

        let id = page.id(&file);
        if ledger.status(&id)? == Status::Missing {
            let known = passages.into_iter().map(|(text, v)| (with_title(&old_title, &text), v));
            let label = Label { source: page.source.clone(), tags: Default::default() };
            batch.add(id.clone(), &file, page, label.tags.clone(), &known.collect()).await?;
            ledger.note_stored(StoredPage { id, file, label, is_whole: true })?;
        }
        batch.remove([old_id]);
    }
    batch.save().await?;

    if count > 0 {
        (library.observer)(Event::Notice(&format!(
            "Pages from an earlier release that were brought up to date: {count}. \
             New titles: {retitled}. Passages embedded again: {}.",
            batch.embedded
        )));
    }
    report.upgraded = count;
    Ok(())
}
