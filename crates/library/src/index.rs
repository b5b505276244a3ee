//! Brings a store up to date with files: adds the pages that it lacks and drops those that are gone.
//!
//! Pages are saved a batch at a time, so a run that is stopped keeps its work for the next.

use std::{
    collections::{HashMap, HashSet},
    fmt, mem,
    path::Path,
};

use walkdir::WalkDir;

use crate::{
    Event, Library,
    embed::{BATCH_BYTES, Purpose, with_title},
    error::Result,
    load::{Format, Page, Pages, json_pages},
    store::{NewPage, StoredPage},
};

/// In a file of the wrong shape, every line has the same problem.
const PROBLEMS_NAMED: usize = 20;

/// What a run of indexing did.
#[derive(Debug, Default, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// Pages that were new or changed, and so were embedded.
    pub embedded: usize,
    /// Pages that the store already had.
    pub unchanged: usize,
    /// Stored pages that their files no longer hold, the old text of changed pages included.
    pub removed: usize,
    /// What was passed over on purpose, such as an image, each with the reason.
    pub skipped: Vec<String>,
    /// What could not be read, each with the cause. The rest was indexed.
    pub failed: Vec<String>,
}

impl Library {
    /// Indexes files and folders of Markdown, text, JSON and JSON Lines.
    ///
    /// A file that cannot be read is no error: it is in [`Report::failed`], and keeps its pages.
    ///
    /// ```
    /// # use agent_library::{EmbeddingModel, Library, Location};
    /// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// # let folder = tempfile::tempdir()?;
    /// # let library = Library::create(&Location::Memory, EmbeddingModel::local()).await?;
    /// std::fs::write(folder.path().join("chains.md"), "# Chains\n\nWax outlasts oil.")?;
    /// assert_eq!(library.index(&[&folder]).await?.embedded, 1);
    /// assert_eq!(library.index(&[&folder]).await?.unchanged, 1);
    /// # Ok(()) }
    /// ```
    pub async fn index(&self, paths: &[impl AsRef<Path> + Sync]) -> Result<Report> {
        let mut run = Run::start(self).await?;
        for path in paths {
            let path = path.as_ref();
            // However a path is typed, and from whichever folder, it has to name the same pages.
            match path.canonicalize() {
                Ok(root) => run.walk(&root).await?,
                Err(error) => run.fail(path.display(), format!("{error}. Check the path.")),
            }
        }
        run.finish().await
    }

    /// Indexes a JSON array or JSON Lines of pages, as if it were a file called `name`.
    pub async fn index_json(&self, name: &str, json: &str) -> Result<Report> {
        let mut run = Run::start(self).await?;
        run.update_file(name, json_pages(name, json)).await?;
        run.finish().await
    }
}

struct Run<'a> {
    library: &'a Library,
    /// The store's pages by file, less the files that this run has dealt with.
    stored: HashMap<String, Vec<StoredPage>>,
    files_seen: HashSet<String>,
    batch: Batch,
    pieces_embedded: usize,
    report: Report,
}

/// Changes that are waiting to be saved together.
#[derive(Default)]
struct Batch {
    add: Vec<NewPage>,
    /// What to embed: one text for each piece of each page in `add`.
    texts: Vec<String>,
    remove: Vec<String>,
}

impl<'a> Run<'a> {
    async fn start(library: &'a Library) -> Result<Self> {
        let mut stored: HashMap<_, Vec<_>> = HashMap::new();
        for page in library.store.inventory().await? {
            stored.entry(page.file.clone()).or_default().push(page);
        }
        let (files_seen, batch, pieces_embedded, report) = Default::default();
        Ok(Self { library, stored, files_seen, batch, pieces_embedded, report })
    }

    async fn walk(&mut self, root: &Path) -> Result<()> {
        let mut entries = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter();
        while let Some(entry) = entries.next() {
            let entry = match entry {
                Ok(entry) => entry,
                Err(error) => {
                    let cause = error
                        .io_error()
                        .map_or("it links back to a folder above it".into(), ToString::to_string);
                    self.fail(
                        error.path().unwrap_or(root).display(),
                        format!("{cause}. Fix or remove it."),
                    );
                    continue;
                }
            };
            let (path, kind, is_root) = (entry.path(), entry.file_type(), entry.depth() == 0);
            if !is_root && entry.file_name().as_encoded_bytes().starts_with(b".") {
                self.skip(path.display(), "it is hidden");
                if kind.is_dir() {
                    entries.skip_current_dir();
                }
            } else if kind.is_file()
                && let Some(format) = Format::of(path)
            {
                self.read_file(path, format).await?;
            } else if is_root && !kind.is_dir() {
                self.fail(
                    path.display(),
                    "it is not a .md, .txt, .json or .jsonl file. Save it as one.",
                );
            } else if !kind.is_dir() {
                self.skip(path.display(), "it is not Markdown, text or JSON");
            }
        }

        let is_deleted =
            |file: &Path| file.starts_with(root) && matches!(file.try_exists(), Ok(false));
        let deleted = self.stored.extract_if(|file, _| is_deleted(Path::new(file)));
        self.batch.remove.extend(deleted.flat_map(|(_, pages)| pages).map(|page| page.id));
        Ok(())
    }

    async fn read_file(&mut self, path: &Path, format: Format) -> Result<()> {
        let file = path.to_string_lossy();
        if self.files_seen.insert(file.to_string()) {
            match format.read(path) {
                Ok(text) => self.update_file(&file, format.pages(&file, &text)).await?,
                Err(error) => self.report.failed.push(error.to_string()),
            }
        }
        Ok(())
    }

    async fn update_file(&mut self, file: &str, pages: Pages<'_>) -> Result<()> {
        let stored = self.stored.remove(file).unwrap_or_default();
        let whole: HashSet<_> =
            stored.iter().filter(|page| page.is_whole).map(|page| &page.id).collect();
        let (mut wanted, mut problems) = (HashSet::new(), 0);
        for page in pages {
            let page = match page {
                Ok(page) => page,
                Err(problem) => {
                    problems += 1;
                    if problems <= PROBLEMS_NAMED {
                        self.fail(file, problem);
                    }
                    continue;
                }
            };
            let id = page.id(file);
            if !wanted.insert(id.clone()) {
                self.skip(file, format!("a second copy of the page {:?}", page.title));
            } else if whole.contains(&id) {
                self.report.unchanged += 1;
            } else {
                self.add(id, file, page).await?;
            }
        }

        if problems > PROBLEMS_NAMED {
            self.fail(file, format!("and more pages, {problems} in all."));
        }
        // A stored page may be the last good copy of one that failed, so then all of them stay.
        if problems == 0 {
            let ids = stored.into_iter().map(|page| page.id);
            self.batch.remove.extend(ids.filter(|id| !wanted.contains(id)));
            if wanted.is_empty() {
                self.skip(file, "it is empty");
            }
        }
        Ok(())
    }

    async fn add(&mut self, id: String, file: &str, page: Page) -> Result<()> {
        let Library { model, observer, .. } = self.library;
        let pieces = model.split(&page, observer).await?;
        let texts: Vec<_> = pieces.iter().map(|piece| with_title(&page.title, piece)).collect();
        if self.batch.texts.iter().chain(&texts).map(String::len).sum::<usize>() > BATCH_BYTES {
            self.save().await?;
        }
        self.batch.texts.extend(texts);
        self.batch.add.push(NewPage {
            id,
            file: file.to_owned(),
            page,
            pieces,
            vectors: Vec::new(),
        });
        Ok(())
    }

    async fn save(&mut self) -> Result<()> {
        let Library { store, model, observer, .. } = self.library;
        let Batch { mut add, texts, remove } = mem::take(&mut self.batch);
        let mut vectors = Vec::new();
        // A long page is a batch by itself, and would otherwise show no progress for minutes.
        for texts in texts.chunks(64) {
            let embedded = model.embed(texts, Purpose::Document, observer).await?;
            let ours = self.library.check_fits(&embedded[0]).await?;
            // Another run, with another model, may have stamped a new store since that check.
            store.stamp_once(&ours).await?.check(&ours)?;
            vectors.extend(embedded);
            self.pieces_embedded += texts.len();
            observer(Event::Indexing { pieces: self.pieces_embedded, file: &add[0].file });
        }
        for page in &mut add {
            page.vectors = vectors.drain(..page.pieces.len()).collect();
        }
        if !add.is_empty() || !remove.is_empty() {
            store.update(&add, &remove).await?;
        }
        self.report.embedded += add.len();
        self.report.removed += remove.len();
        Ok(())
    }

    async fn finish(mut self) -> Result<Report> {
        self.save().await?;
        self.library.store.make_searchable(&self.library.observer).await?;
        Ok(self.report)
    }

    fn skip(&mut self, file: impl fmt::Display, reason: impl fmt::Display) {
        self.report.skipped.push(format!("{file}: {reason}"));
    }

    fn fail(&mut self, file: impl fmt::Display, problem: impl fmt::Display) {
        self.report.failed.push(format!("{file}: {problem}"));
    }
}

/// The counts, on one line.
impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { embedded, unchanged, removed, .. } = self;
        let (skipped, failed) = (self.skipped.len(), self.failed.len());
        write!(
            f,
            "Pages: {embedded} embedded, {unchanged} unchanged, {removed} removed. Skipped: \
             {skipped}. Failed: {failed}."
        )
    }
}
