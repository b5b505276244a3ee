//! [`StoreFlags`]: which store, and which embedding model.

use std::path::Path;

use agent_cli::{ServiceFlags, ToolFlags, note, usage};
use agent_http::setting;
use agent_library::{EmbeddingModel, Library, Location, MongoAddress, Report};
use agent_tools::{Documents, Filter, Tag};
use anyhow::{Context, Error, Result, ensure};

use crate::{advice, progress, samples};

const NAMED_AS_VANISHED: usize = 20;

/// The flags of a program that has documents. It has no `Debug`: `store` can hold a password.
#[derive(clap::Args)]
#[command(next_help_heading = "Documents")]
pub struct StoreFlags {
    /// Your own store: a SQLite file, `mongodb` for MONGODB_URI, or a MongoDB address [default: the sample pages]
    #[arg(long, value_name = "FILE|mongodb|URI", value_parser = agent_cli::not_blank)]
    store: Option<String>,
    /// Use only the pages that were indexed with this --tag. If repeated, a page must have every
    /// tag
    #[arg(long = "where", value_name = "KEY=VALUE")]
    within: Vec<Tag>,
    /// The embedding model, which turns text into vectors
    #[arg(long, value_enum, default_value_t = Embedder::Local)]
    embedder: Embedder,
    /// The Voyage model [default: voyage-4-lite]
    #[arg(long, value_name = "NAME", value_parser = agent_cli::not_blank)]
    embedding_model: Option<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Embedder {
    /// all-MiniLM-L6-v2, in this process
    Local,
    /// Voyage's API, with VOYAGE_API_KEY and --live
    Voyage,
}

impl StoreFlags {
    /// Whether `--store` was given.
    pub fn given(&self) -> bool {
        self.store.is_some()
    }

    /// The `--store`, to search. Without one, the sample pages.
    pub async fn open(&self, flags: &ServiceFlags) -> Result<Library> {
        match self.location()? {
            Some(location) => {
                let library = Library::open(&location, self.model(flags)?).await;
                self.narrow(progress::show(library.inspect_err(advice::on_error)?)).await
            }
            None => self.open_samples(flags).await,
        }
    }

    /// As [`open`](Self::open), but `--tools` needs no pages, and so no download to embed them.
    pub async fn open_for(&self, tools: &ToolFlags, flags: &ServiceFlags) -> Result<Library> {
        if tools.lists() && !self.given() {
            return Ok(Library::create(&Location::Memory, self.model(flags)?).await?);
        }
        self.open(flags).await
    }

    /// The sample pages, whatever the `--store`. In MongoDB they get a database of their own.
    pub async fn open_samples(&self, flags: &ServiceFlags) -> Result<Library> {
        self.refuse_where(
            "The sample pages have no tags. Use it to search a --store of your own.",
        )?;
        match self.location()? {
            Some(Location::Mongo(address)) => {
                return samples::in_mongodb(address, self.model(flags)?).await;
            }
            Some(file) => {
                note!("The demonstration uses the sample pages, and leaves {file} alone.")
            }
            None => {}
        }
        samples::on_this_machine(|| self.model(flags)).await
    }

    /// Indexes `paths` into the `--store`. Whatever is skipped or cannot be read is named.
    ///
    /// With no `tags`, a file keeps those that it has.
    pub async fn index(
        &self,
        flags: &ServiceFlags,
        paths: &[impl AsRef<Path> + Sync],
        tags: Vec<Tag>,
    ) -> Result<Report> {
        self.refuse_where("To give pages a tag, use --tag.")?;
        let location = self.location()?.ok_or_else(|| {
            usage(
                "`index` needs somewhere to keep your pages. Add --store FILE, or --store mongodb.",
            )
        })?;
        Ok(self.index_into(&location, flags, paths, tags).await?.1)
    }

    /// Removes the pages of `paths` from the `--store`.
    pub async fn forget(
        &self,
        flags: &ServiceFlags,
        paths: &[impl AsRef<Path> + Sync],
    ) -> Result<Report> {
        self.refuse_where("`forget` chooses pages only by their paths.")?;
        if !self.given() {
            return Err(usage(
                "`forget` needs a store of yours. Add --store FILE, or --store mongodb.",
            ));
        }
        let report = self.open(flags).await?.forget(paths).await?;
        report.failed.iter().for_each(|cause| note!("Could not forget {cause}"));
        Ok(report)
    }

    /// Makes the `--store` refuse a search that has no `--where` for each of `keys`.
    pub async fn require_tags(&self, flags: &ServiceFlags, keys: &[String]) -> Result<()> {
        self.refuse_where("Give only the tag's key.")?;
        if !self.given() {
            return Err(usage("only a store of yours can require a tag. Add --store FILE."));
        }
        let keys: Vec<_> = keys.iter().map(|key| key.trim()).collect();
        self.open(flags).await?.require_tags(&keys).await?;
        match keys.join(" and ").as_str() {
            "" => note!("A search of this store now needs no filter."),
            keys => note!("A search of this store now needs a filter for {keys}."),
        }
        Ok(())
    }

    /// Indexes a benchmark's `corpus` file into the `--store`, or into memory without one.
    ///
    /// Pages that cannot be read are named, and the rest are used.
    pub async fn open_corpus(&self, flags: &ServiceFlags, corpus: &Path) -> Result<Library> {
        let location = self.location()?.unwrap_or(Location::Memory);
        let (library, report) = self.index_into(&location, flags, &[corpus], Vec::new()).await?;
        note!("{report}");
        let has_pages = report.embedded + report.unchanged > 0;
        ensure!(
            has_pages,
            "{} has no usable pages. Each needs a title and a body.",
            corpus.display()
        );
        self.narrow(library).await
    }

    async fn narrow(&self, library: Library) -> Result<Library> {
        let filter = Filter::new(self.within.iter().cloned());
        let library = library.with_filter(&filter);
        if !self.within.is_empty() && library.titles().await.map_err(Error::from_boxed)?.is_empty()
        {
            note!(
                "No page has {}. `index --tag` gives pages their tags.",
                filter.tags().join(" and ")
            );
        }
        Ok(library)
    }

    fn refuse_where(&self, advice: &str) -> Result<()> {
        if self.within.is_empty() {
            Ok(())
        } else {
            Err(usage(format!("--where has no use here. {advice}")))
        }
    }

    async fn index_into(
        &self,
        location: &Location,
        flags: &ServiceFlags,
        paths: &[impl AsRef<Path> + Sync],
        tags: Vec<Tag>,
    ) -> Result<(Library, Report)> {
        let library = Library::create(location, self.model(flags)?).await;
        let library = progress::show(library.inspect_err(advice::on_error)?);
        let library = if tags.is_empty() { library } else { library.with_tags(tags) };
        note!("Indexing into {location}, with {}.", library.model().name());
        let report = library.index(paths).await.inspect_err(advice::on_error)?;
        report.skipped.iter().for_each(|reason| note!("Skipped {reason}."));
        report.failed.iter().for_each(|cause| note!("Could not index {cause}"));
        for path in report.vanished.iter().take(NAMED_AS_VANISHED) {
            note!("{path} is gone, but its pages are still in the store. `forget` removes them.");
        }
        if report.vanished.len() > NAMED_AS_VANISHED {
            note!("More are gone, {} in all.", report.vanished.len());
        }
        Ok((library, report))
    }

    fn location(&self) -> Result<Option<Location>> {
        let Some(store) = &self.store else { return Ok(None) };
        Ok(Some(if store.eq_ignore_ascii_case("mongodb") {
            let uri = setting("MONGODB_URI")
                .context("MONGODB_URI is not set. Put your cluster's address in .env.")?;
            Location::Mongo(MongoAddress::parse(&uri).context("MONGODB_URI")?)
        } else if store.contains("://")
            || store.starts_with("mongodb:")
            || store.starts_with("mongodb+srv:")
        {
            // A mistyped address must not be treated as a file, because a file's name is printed.
            Location::Mongo(MongoAddress::parse(store.trim()).context("--store")?)
        } else {
            Location::File(store.into())
        }))
    }

    fn model(&self, flags: &ServiceFlags) -> Result<EmbeddingModel> {
        advice::before_searching();
        let http = flags.http()?;
        let named = self.embedding_model.as_deref();
        match self.embedder {
            Embedder::Local => {
                let model = EmbeddingModel::local();
                if named.is_some_and(|named| named != model.name()) {
                    return Err(usage(
                        "--embedding-model names a Voyage model. Add --embedder voyage.",
                    ));
                }
                Ok(model)
            }
            Embedder::Voyage => {
                Ok(EmbeddingModel::voyage(http, named.unwrap_or(EmbeddingModel::DEFAULT_VOYAGE)))
            }
        }
    }
}
