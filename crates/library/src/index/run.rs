//! One run of indexing: compares each file's pages with the store's.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    fmt::Display,
    path::{Path, PathBuf},
};

use super::{
    batch::Batch,
    ledger::{Ledger, Status},
    name,
    report::Report,
};
use crate::{
    Library,
    embed::with_title,
    error::Result,
    load::{Entry, Format, Pages, walk},
    store::Label,
};

/// The most problems to report for one file. In a file of the wrong shape, every line has one.
const NAMED_IN_A_FILE: usize = 20;

pub(super) struct Run<'a> {
    pub(super) library: &'a Library,
    pub(super) ledger: Ledger,
    pub(super) batch: Batch<'a>,
    pub(super) files_seen: HashSet<String>,
    /// The folders that were indexed.
    pub(super) roots: Vec<PathBuf>,
    /// What is in those folders and must not be in the store.
    pub(super) withdrawn: HashSet<PathBuf>,
    pub(super) report: Report,
}

/// Where some pages come from.
pub(super) struct Origin<'a> {
    /// The absolute path.
    pub(super) file: &'a str,
    /// What the pages' sources call it.
    pub(super) name: String,
    pub(super) format: Format,
    /// With `None`, the file keeps its tags.
    pub(super) tags: Option<&'a BTreeSet<String>>,
    /// Whether the file may be data and not a document. If so, having no good page is not a
    /// failure.
    pub(super) may_be_data: bool,
}

impl<'a> Run<'a> {
    pub(super) async fn start(library: &'a Library) -> Result<Self> {
        library.store.migrate().await?;
        let mut ledger = Ledger::new()?;
        library.store.inventory(&mut |page| ledger.note_stored(page)).await?;
        Ok(Self {
            library,
            ledger,
            batch: Batch::new(library),
            files_seen: HashSet::new(),
            roots: Vec::new(),
            withdrawn: HashSet::new(),
            report: Report::default(),
        })
    }

    /// A file or folder that the user has named.
    pub(super) async fn path(&mut self, path: &Path) -> Result<()> {
        // However a path is typed, and from whichever folder, it has to name the same pages.
        match path.canonicalize() {
            Err(error) => self.fail(path.display(), format!("{error}. Check the path.")),
            Ok(folder) if folder.is_dir() => self.folder(&folder).await?,
            Ok(file) => match Format::of(&file).filter(|_| file.is_file()) {
                Some(format) => self.file(&file, name::alone(&file), format, false).await?,
                None => {
                    let problem = format!("it is not {}. Save it as one.", Format::NAMES);
                    self.fail(file.display(), problem);
                }
            },
        }
        Ok(())
    }

    async fn folder(&mut self, root: &Path) -> Result<()> {
        self.roots.push(root.into());
        for (path, entry) in walk(root) {
            let name = path.display();
            match (entry, Format::of(&path)) {
                (Entry::File, Some(format)) => {
                    let name = name::from_folder(root, &path);
                    self.file(&path, name, format, format.is_often_data()).await?
                }
                (Entry::File, None) => self.skip(name, format!("it is not {}", Format::NAMES)),
                (Entry::Skipped(reason), _) => self.skip(name, reason),
                (Entry::Unreadable(error), _) => {
                    self.fail(name, format!("{error}. Fix or remove it."))
                }
                (Entry::Withdrawn(reason), _) => {
                    self.skip(name, reason);
                    self.withdrawn.insert(path);
                }
            }
        }
        Ok(())
    }

    async fn file(
        &mut self,
        path: &Path,
        name: String,
        format: Format,
        may_be_data: bool,
    ) -> Result<()> {
        let (file, tags) = (&path.to_string_lossy(), self.library.tags.as_ref());
        self.read(path, Origin { file, name, format, tags, may_be_data }).await
    }

    pub(super) async fn read(&mut self, path: &Path, origin: Origin<'_>) -> Result<()> {
        if self.files_seen.insert(origin.file.into()) {
            let pages = origin.format.pages(path).await;
            self.pages(origin, pages).await?;
        }
        Ok(())
    }

    /// Makes the store's pages of one file the same as `pages`.
    pub(super) async fn pages(
        &mut self,
        Origin { file, name, format, tags, may_be_data }: Origin<'_>,
        pages: Result<Pages<'_>, String>,
    ) -> Result<()> {
        let stored = self.ledger.unfound(file, 1)?.pop();
        let may_be_data = may_be_data && stored.is_none();
        let tags = tags.cloned().or(stored.map(|(_, label)| label.tags)).unwrap_or_default();
        let label = |source: &str| Label {
            source: name::in_source(source, file, &name),
            tags: tags.clone(),
        };

        let is_all_there = pages.is_ok() && !format.has_records();
        let (mut good, mut problems, mut copies) = (0, FirstFew::default(), FirstFew::default());
        for page in pages.unwrap_or_else(|problem| Box::new([Err(problem)].into_iter())) {
            let mut page = match page {
                Ok(page) => page,
                Err(problem) => {
                    problems.push(problem);
                    continue;
                }
            };
            good += 1;
            // A page with no title has its source for one.
            page.title = name::in_source(&page.title, file, &name);
            let (text_id, label) = (page.id(file), label(&page.source));
            let id = format!("{text_id}{}", format.edition());
            match self.ledger.note_found(&id)? {
                Status::FoundBefore => {
                    copies.push(format!("a second copy of the page {:?}", page.title))
                }
                Status::Stored(old) => {
                    self.report.unchanged += 1;
                    self.relabel(id, &old, label).await?;
                }
                Status::Missing => {
                    // If an earlier reader got the same text, its vectors still serve.
                    let (earlier, mut known) =
                        (self.ledger.take_edition(&text_id)?, HashMap::new());
                    if let Some(earlier) = &earlier {
                        let stored = self.library.store.page(earlier).await?;
                        let passages = stored.into_iter().flat_map(|(_, passages)| passages);
                        known.extend(passages.map(|(text, v)| (with_title(&page.title, &text), v)));
                        self.report.unchanged += 1;
                    } else {
                        self.ledger.note_added(&page.fingerprint(&tags))?;
                        self.report.embedded += 1;
                    }
                    page.source = label.source;
                    self.batch.add(id, file, page, label.tags, &known).await?;
                    self.batch.remove(earlier);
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
        if problems.count == 0 || is_all_there {
            return self.remove_unfound(file);
        }
        // A stored page may be the last good copy of a record that is now unreadable, so keep them
        // all.
        for (id, old) in self.ledger.unfound(file, u32::MAX)? {
            self.relabel(id, &old, label(&old.source)).await?;
        }
        Ok(())
    }

    pub(super) async fn relabel(&mut self, id: String, old: &Label, new: Label) -> Result<()> {
        self.report.retagged += usize::from(old.tags != new.tags);
        if *old == new { Ok(()) } else { self.batch.relabel(id, new).await }
    }

    pub(super) fn remove_unfound(&mut self, file: &str) -> Result<()> {
        let ids = self.ledger.take_unfound(file)?;
        self.report.removed += ids.len();
        self.batch.remove(ids);
        Ok(())
    }

    pub(super) async fn finish(mut self) -> Result<Report> {
        self.batch.save().await?;
        self.library.store.finish(&*self.library.observer).await?;
        Ok(self.report)
    }

    fn skip(&mut self, file: impl Display, reason: impl Display) {
        self.report.skipped.push(format!("{file}: {reason}"));
    }

    pub(super) fn fail(&mut self, file: impl Display, problem: impl Display) {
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
