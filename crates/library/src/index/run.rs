//! One run of indexing: compares each file's pages with the store's.

use std::{
    collections::{HashMap, HashSet},
    fmt::Display,
    path::Path,
};

use super::{
    batch::Batch,
    ledger::{Ledger, Status},
    report::Report,
    upgrade::upgrade,
};
use crate::{
    Library,
    error::Result,
    load::{Entry, Format, Pages, walk},
};

/// In a file of the wrong shape, every line has the same problem.
const NAMED_IN_A_FILE: usize = 20;

pub(super) struct Run<'a> {
    library: &'a Library,
    ledger: Ledger,
    batch: Batch<'a>,
    files_seen: HashSet<String>,
    report: Report,
}

impl<'a> Run<'a> {
    pub(super) async fn start(library: &'a Library) -> Result<Self> {
        let mut ledger = Ledger::new()?;
        library.store.inventory(&mut |page| ledger.note_stored(page)).await?;
        let report = Report { upgraded: upgrade(library, &mut ledger).await?, ..Report::default() };
        Ok(Self { library, ledger, batch: Batch::new(library), files_seen: HashSet::new(), report })
    }

    /// A file or folder that the user has named.
    pub(super) async fn path(&mut self, path: &Path) -> Result<()> {
        // However a path is typed, and from whichever folder, it has to name the same pages.
        match path.canonicalize() {
            Err(error) => self.fail(path.display(), format!("{error}. Check the path.")),
            Ok(folder) if folder.is_dir() => self.folder(&folder).await?,
            Ok(file) => match Format::of(&file).filter(|_| file.is_file()) {
                Some(format) => self.file(&file, format, false).await?,
                None => {
                    self.fail(
                        file.display(),
                        format!("it is not {}. Save it as one.", Format::NAMES),
                    );
                }
            },
        }
        Ok(())
    }

    async fn folder(&mut self, root: &Path) -> Result<()> {
        let mut unplugged = Vec::new();
        for (path, entry) in walk(root) {
            let name = path.display();
            match (entry, Format::of(&path)) {
                (Entry::File, Some(format)) => {
                    self.file(&path, format, format.is_often_data()).await?
                }
                (Entry::File, None) => self.skip(name, format!("it is not {}", Format::NAMES)),
                (Entry::Skipped(reason), _) => self.skip(name, reason),
                (Entry::Unreadable(error), _) => {
                    self.fail(name, format!("{error}. Fix or remove it."))
                }
                (Entry::Unplugged, _) => {
                    self.skip(name, "there is nothing behind this link, so any pages from it stay");
                    unplugged.push(path);
                }
            }
        }

        for file in self.ledger.files()? {
            let path = Path::new(&file);
            if path.starts_with(root)
                && matches!(path.try_exists(), Ok(false))
                && !unplugged.iter().any(|link| path.starts_with(link))
            {
                self.remove_unfound(&file)?;
            }
        }
        Ok(())
    }

    async fn file(&mut self, path: &Path, format: Format, may_be_data: bool) -> Result<()> {
        let file = path.to_string_lossy();
        if self.files_seen.insert(file.to_string()) {
            let may_be_data = may_be_data && !self.ledger.has(&file)?;
            self.pages(&file, format.pages(path), may_be_data).await?;
        }
        Ok(())
    }

    /// If the file `may_be_data` and has no good page, it is skipped and has not failed.
    pub(super) async fn pages(
        &mut self,
        file: &str,
        pages: Pages<'_>,
        may_be_data: bool,
    ) -> Result<()> {
        let (mut good, mut problems, mut copies) = (0, FirstFew::default(), FirstFew::default());
        for page in pages {
            let page = match page {
                Ok(page) => page,
                Err(problem) => {
                    problems.push(problem);
                    continue;
                }
            };
            good += 1;
            let id = page.id(file);
            match self.ledger.note_found(&id)? {
                Status::FoundBefore => {
                    copies.push(format!("a second copy of the page {:?}", page.title))
                }
                Status::Stored => self.report.unchanged += 1,
                Status::Missing => {
                    self.batch.add(id, file, page, &HashMap::new()).await?;
                    self.report.embedded += 1;
                }
            }
        }

        copies.lines("copies").for_each(|copy| self.skip(file, copy));
        match problems.named.first() {
            None if good == 0 => self.skip(file, "it is empty"),
            None => {}
            Some(first) if good == 0 && may_be_data => {
                let cause = first.split(". ").next().unwrap_or(first);
                self.skip(file, format!("it holds no pages ({cause})"));
            }
            Some(_) => problems.lines("pages").for_each(|problem| self.fail(file, problem)),
        }
        // A stored page may be the last good copy of one that failed, so then all of them stay.
        if problems.count == 0 {
            self.remove_unfound(file)?;
        }
        Ok(())
    }

    fn remove_unfound(&mut self, file: &str) -> Result<()> {
        let ids = self.ledger.take_unfound(file)?;
        self.report.removed += ids.len();
        self.batch.remove(ids);
        Ok(())
    }

    pub(super) async fn finish(mut self) -> Result<Report> {
        self.batch.save().await?;
        self.library.store.make_searchable(&self.library.observer).await?;
        Ok(self.report)
    }

    fn skip(&mut self, file: impl Display, reason: impl Display) {
        self.report.skipped.push(format!("{file}: {reason}"));
    }

    fn fail(&mut self, file: impl Display, problem: impl Display) {
        self.report.failed.push(format!("{file}: {problem}"));
    }
}

#[derive(Default)]
struct FirstFew {
    named: Vec<String>,
    count: usize,
}

impl FirstFew {
    fn push(&mut self, line: String) {
        self.count += 1;
        if self.count <= NAMED_IN_A_FILE {
            self.named.push(line);
        }
    }

    fn lines(&self, things: &str) -> impl Iterator<Item = String> {
        let more = format!("and more {things}, {} in all.", self.count);
        self.named.iter().cloned().chain((self.count > NAMED_IN_A_FILE).then_some(more))
    }
}
