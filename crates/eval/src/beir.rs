//! Reads the queries and labels of a benchmark in the layout of BEIR, a public collection of them.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs::File,
    io::{self, BufRead, BufReader},
    path::Path,
};

use agent_tools::read_text;
use serde_json::Value;

use crate::{Error, metrics::Labels};

const MAX_FILE_BYTES: u64 = 256 << 20;

/// Each query that has a relevant page, with its labels.
pub fn labelled_queries(folder: &Path) -> Result<Vec<(String, Labels)>, Error> {
    let places = ["qrels.tsv", "qrels/test.tsv"].map(|name| folder.join(name));
    let qrels = places.iter().find(|path| path.is_file()).ok_or_else(|| {
        let problem = "it has no qrels.tsv or qrels/test.tsv";
        Error::invalid(folder.display(), problem, "Give the folder that holds corpus.jsonl.")
    })?;
    let mut labels = read_labels(qrels)?;

    let (path, mut queries) = (folder.join("queries.jsonl"), Vec::new());
    for (line, number) in read_text(&path, MAX_FILE_BYTES)?.lines().zip(1..) {
        if line.trim().is_empty() {
            continue;
        }
        let (id, text) = read_query(line)
            .ok_or_else(|| bad_line(&path, number, "Write a JSON object with _id and text."))?;
        queries.extend(labels.remove(&id).map(|labels| (text, labels)));
    }
    if let Some(id) = labels.keys().next() {
        let problem = format!("it lacks the query {id}, which {} labels", qrels.display());
        return Err(Error::invalid(path.display(), problem, "Add it."));
    }
    if queries.is_empty() {
        return Err(Error::invalid(qrels.display(), "no score is above 0", "Label some pages."));
    }
    Ok(queries)
}

/// The labelled pages that `corpus` lacks. No search can find them, so they lower every figure.
pub fn missing_pages(queries: &[(String, Labels)], corpus: &Path) -> io::Result<Vec<String>> {
    let mut missing: BTreeSet<_> = queries.iter().flat_map(|(_, labels)| labels.keys()).collect();
    for line in BufReader::new(File::open(corpus)?).split(b'\n') {
        let line = line?;
        let page = String::from_utf8_lossy(&line).trim_start_matches('\u{feff}').parse().ok();
        if let Some(id) = page.as_ref().and_then(id_of) {
            missing.remove(&id);
        }
    }
    Ok(missing.into_iter().cloned().collect())
}

fn id_of(record: &Value) -> Option<String> {
    let id = record.get("_id").or(record.get("id"))?;
    Some(id.as_str().map_or(id.to_string(), str::to_owned))
}

fn read_query(line: &str) -> Option<(String, String)> {
    let query: Value = line.parse().ok()?;
    Some((id_of(&query)?, query["text"].as_str()?.into()))
}

fn read_labels(path: &Path) -> Result<BTreeMap<String, Labels>, Error> {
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
            _ => {
                let form = "Write a query, a page and a score, with tabs between.";
                return Err(bad_line(path, number, form));
            }
        }
    }
    Ok(labels)
}

fn bad_line(path: &Path, number: usize, form: &'static str) -> Error {
    Error::invalid(format!("{}, line {number}", path.display()), "it cannot be read", form)
}
