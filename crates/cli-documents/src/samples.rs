//! The sample pages, which are kept apart from every store of the learner's.

use agent_cli::note;
use agent_library::{EmbeddingModel, Error, Library, Location, MongoAddress};
use anyhow::Result;

use crate::progress;

/// The sample pages in SQLite. The local model's vectors are kept in the user's cache folder.
pub(crate) async fn on_this_machine(model: impl Fn() -> Result<EmbeddingModel>) -> Result<Library> {
    // Voyage's vectors are not cached. A recording made with a full cache would not replay with an
    // empty one.
    let is_local = model()?.name() == EmbeddingModel::local().name();
    if is_local && let Some(cache) = dirs::cache_dir() {
        let file = cache.join("agent-tools-in-rust").join("samples-4.sqlite");
        match index(&Location::File(file.clone()), model()?).await {
            Err(Error::StoreFile { .. } | Error::Sqlite(_)) => {
                note!(
                    "The cache {} cannot be used, so this run is slower. Try deleting it.",
                    file.display()
                );
            }
            outcome => return Ok(outcome?),
        }
    }
    Ok(index(&Location::Memory, model()?).await?)
}

/// The sample pages on the server at `address`, in one database for each model.
pub(crate) async fn in_mongodb(address: MongoAddress, model: EmbeddingModel) -> Result<Library> {
    let name = model.name().to_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    let address = address.with_database(format!("agent_samples_{name}"));
    Ok(index(&Location::Mongo(address), model).await?)
}

/// Embeds only what the store lacks, which after the first run is nothing.
async fn index(location: &Location, model: EmbeddingModel) -> Result<Library, Error> {
    let library = progress::show(Library::create(location, model).await?);
    library.index_json("sample pages", fixtures::PAGES).await?;
    Ok(library)
}
