//! The local model against ONNX Runtime's vectors, in the file that `MINILM_REFERENCE` names.

use agent_library::EmbeddingModel;
use serde::Deserialize;

#[derive(Deserialize)]
struct Reference {
    sentences: Vec<Sentence>,
}

#[derive(Deserialize)]
struct Sentence {
    text: String,
    vector: Vec<f64>,
}

#[tokio::test]
#[ignore = "needs MINILM_REFERENCE"]
async fn vectors_match_the_reference() {
    let path = std::env::var("MINILM_REFERENCE").expect("MINILM_REFERENCE should name a file");
    let reference: Reference = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    assert!(!reference.sentences.is_empty());

    let model = EmbeddingModel::local();
    for Sentence { text, vector } in reference.sentences {
        let ours = model.query_vector(&text).await.unwrap();
        let cosine: f64 = ours.iter().zip(vector).map(|(a, b)| f64::from(*a) * b).sum();
        println!("{cosine:.6}");
        assert!(cosine >= 0.999, "{cosine} for {text:?}");
    }
}
