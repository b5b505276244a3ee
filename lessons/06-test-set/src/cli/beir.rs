//! Reads the queries and labels of a benchmark in the layout of BEIR, a public collection of them.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs::File,
    io::{BufRead, BufReader},
    path::Path,
};

use agent_cli::note;
use agent_eval::metrics::Labels;
use agent_tools::read_text;
use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

const MAX_FILE_BYTES: u64 = 256 << 20;

/// Each query that has a relevant page, with its labels.
pub fn labelled_queries(folder: &Path) -> Result<Vec<(String, Labels)>> {
    let places = ["qrels.tsv", "qrels/test.tsv"].map(|name| folder.join(name));
    let Some(qrels) = places.iter().find(|path| path.is_file()) else {
        bail!(
            "{} has no qrels.tsv or qrels/test.tsv. Give the folder that holds corpus.jsonl.",
            folder.display()
        );
    };
    let mut labels = read_labels(qrels)?;

    let (path, mut queries) = (folder.join("queries.jsonl"), Vec::new());
    for (line, number) in read_text(&path, MAX_FILE_BYTES)?.lines().zip(1..) {
        if line.trim().is_empty() {
            continue;
        }
        let (id, text) = read_query(line).with_context(|| {
            format!("{}, line {number}: write a JSON object with _id and text.", path.display())
        })?;
        queries.extend(labels.remove(&id).map(|labels| (text, labels)));
    }
    if let Some(id) = labels.keys().next() {
        bail!("{} labels the query {id}, which {} lacks. Add it.", qrels.display(), path.display());
    }
    ensure!(!queries.is_empty(), "{} has no score above 0. Label some pages.", qrels.display());
    Ok(queries)
}

/// No search can find a page that the corpus lacks, so such a label lowers every figure.
pub fn note_missing_pages(queries: &[(String, Labels)], corpus: &Path) -> Result<()> {
    let mut missing: BTreeSet<_> = queries.iter().flat_map(|(_, labels)| labels.keys()).collect();
    for line in BufReader::new(File::open(corpus)?).split(b'\n') {
        let line = line?;
        let page = String::from_utf8_lossy(&line).trim_start_matches('\u{feff}').parse().ok();
        if let Some(id) = page.as_ref().and_then(id_of) {
            missing.remove(&id);
        }
    }
    if let Some(first) = missing.first() {
        note!(
            "Labelled pages not found in {}: {}, such as {first:?}.",
            corpus.display(),
            missing.len()
        );
    }
    Ok(())
}

fn id_of(record: &Value) -> Option<String> {
    let id = record.get("_id").or(record.get("id"))?;
    Some(id.as_str().map_or(id.to_string(), str::to_owned))
}

fn read_query(line: &str) -> Option<(String, String)> {
    let query: Value = line.parse().ok()?;
    Some((id_of(&query)?, query["text"].as_str()?.into()))
}

fn read_labels(path: &Path) -> Result<BTreeMap<String, Labels>> {
    let mut labels = BTreeMap::<String, Labels>::new();
    for (line, number) in read_text(path, MAX_FILE_BYTES)?.lines().zip(1..) {
        let cells: Vec<&str> = line.trim().split('\t').map(str::trim).collect();
        match (&cells[..], cells[cells.len() - 1].parse::<f64>()) {
            ([""], _) => {}
            // The header.
            ([_, _, _], Err(_)) if labels.is_empty() => {}
            (&[query, page, _], Ok(score)) if score.is_finite() => {
                if score > 0.0 {
                    labels.entry(query.into()).or_default().insert(page.into(), score);
                }
            }
            _ => bail!(
                "{}, line {number}: write a query, a page and a score, with tabs between.",
                path.display()
            ),
        }
    }
    Ok(labels)
}
