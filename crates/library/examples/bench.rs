//! The library's benchmarks. Each prints its figures one a line, as `name<TAB>number`.
//!
//! ```text
//! bench embed CORPUS.jsonl     whole documents embedded in a second
//! bench scan                   milliseconds for the exact top 5 of 100,000 vectors
//! ```

use std::{fs, path::Path, time::Instant};

use agent_library::{EmbeddingModel, Library, Location};
use serde_json::Value;

type Result<T, E = Box<dyn std::error::Error>> = std::result::Result<T, E>;

#[tokio::main]
async fn main() -> Result<()> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    match args.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["embed", corpus] => embed(corpus.as_ref()).await,
        ["scan"] => scan().await,
        _ => Err("usage: bench embed CORPUS.jsonl | scan".into()),
    }
}

/// The first 200 documents, each as its title and body cut to the model's window.
async fn embed(corpus: &Path) -> Result<()> {
    let mut documents = Vec::new();
    for line in fs::read_to_string(corpus)?.lines().take(200) {
        let page: Value = serde_json::from_str(line)?;
        let body = page["body"].as_str().or(page["text"].as_str()).unwrap_or_default();
        documents.push(format!("{} {body}", page["title"].as_str().unwrap_or_default()));
    }
    let model = EmbeddingModel::local();
    model.document_vectors(&documents[..1]).await?; // Loads it.

    let started = Instant::now();
    model.document_vectors(&documents).await?;
    let rate = documents.len() as f64 / started.elapsed().as_secs_f64();
    println!("documents_per_second\t{rate:.1}");
    Ok(())
}

/// The median of 51 searches. Embedding so many passages would take an hour, so their vectors are
/// seeded noise, written straight into the store's tables: a scan's speed does not depend on them.
async fn scan() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let file = folder.path().join("scan.sqlite");
    let library = Library::create(&Location::File(file.clone()), EmbeddingModel::local()).await?;
    let mut state = 1_u32;
    let mut noise = || -> Vec<f32> {
        let next = |_| {
            state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            state as f32 / u32::MAX as f32 - 0.5
        };
        let vector: Vec<f32> = (0..384).map(next).collect();
        let length = vector.iter().map(|number| number * number).sum::<f32>().sqrt();
        vector.into_iter().map(|number| number / length).collect()
    };

    let tables = rusqlite::Connection::open(file)?;
    tables.execute_batch(
        "BEGIN; INSERT INTO stamp VALUES (1, 'all-MiniLM-L6-v2', 384); INSERT \
        INTO pages VALUES ('', '', '', '', '')",
    )?;
    for id in 0..100_000 {
        let bytes: Vec<u8> = noise().into_iter().flat_map(f32::to_le_bytes).collect();
        tables.execute("INSERT INTO pieces VALUES (?, '', ?)", (id, bytes))?;
        tables.execute(
            "INSERT INTO texts (rowid, title, body, source) VALUES (?, 'a', 'b', 'c')",
            [id],
        )?;
    }
    tables.execute_batch("COMMIT")?;

    let mut times = Vec::new();
    for _ in 0..51 {
        let (query, started) = (noise(), Instant::now());
        assert_eq!(library.nearest(&query, 5).await?.len(), 5);
        times.push(started.elapsed().as_secs_f64() * 1000.0);
    }
    println!("first_top_5_ms\t{:.1}", times[0]); // This one reads the vectors into memory.
    times.sort_by(f64::total_cmp);
    println!("top_5_ms\t{:.1}", times[times.len() / 2]);
    Ok(())
}
