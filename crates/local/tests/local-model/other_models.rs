//! Models other than the default: a folder is loaded, and the rest are refused by name.

use std::{collections::HashMap, fs, path::Path};

use agent_hub::Hub;
use agent_local::{DEFAULT_MODEL, Loader};
use agent_loop::{Agent, Stop};
use candle_core::{DType, Device, Tensor, safetensors};
use serde_json::{Value, json};
use tempfile::{TempDir, tempdir};

use crate::{granite, model};

/// Granite's tokenizer and template on one tiny layer, in two files as a large model has it.
async fn tiny_model() -> TempDir {
    drop(granite().await);
    let real = Hub::from_env().folder(DEFAULT_MODEL, "bd8a1497065c0d6ba1ef19af6b0d2b14bacf71c2");
    let folder = tempdir().unwrap();
    for name in ["config.json", "chat_template.jinja", "tokenizer.json"] {
        fs::write(folder.path().join(name), fs::read(real.join(name)).unwrap()).unwrap();
    }
    configure(
        folder.path(),
        json!({"hidden_size": 32, "shared_intermediate_size": 64, "num_hidden_layers": 1,
            "num_attention_heads": 2, "num_key_value_heads": 1, "max_position_embeddings": 40}),
    );
    let shapes: [(&str, &[usize]); 10] = [
        ("embed_tokens", &[100_352, 32]),
        ("norm", &[32]),
        ("layers.0.input_layernorm", &[32]),
        ("layers.0.post_attention_layernorm", &[32]),
        ("layers.0.self_attn.q_proj", &[32, 32]),
        ("layers.0.self_attn.k_proj", &[16, 32]),
        ("layers.0.self_attn.v_proj", &[16, 32]),
        ("layers.0.self_attn.o_proj", &[32, 32]),
        ("layers.0.shared_mlp.input_linear", &[128, 32]),
        ("layers.0.shared_mlp.output_linear", &[32, 64]),
    ];
    for (number, shard) in shapes.chunks(5).enumerate() {
        let ones = |shape| Tensor::ones(shape, DType::BF16, &Device::Cpu).unwrap();
        let shard =
            shard.iter().map(|&(name, shape)| (format!("model.{name}.weight"), ones(shape)));
        let path = folder.path().join(format!("model-{number}.safetensors"));
        safetensors::save(&shard.collect::<HashMap<_, _>>(), path).unwrap();
    }
    folder
}

fn configure(folder: &Path, changes: Value) {
    let path = folder.join("config.json");
    let mut config: Value = fs::read_to_string(&path).unwrap().parse().unwrap();
    config.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    fs::write(path, config.to_string()).unwrap();
}

fn loader(folder: &Path) -> Loader {
    Loader::default().with_model(folder.to_str().unwrap())
}

async fn refusal(folder: &Path) -> String {
    loader(folder).load(|_, _| {}).await.unwrap_err().to_string()
}

#[tokio::test]
#[ignore = "needs the local model"]
async fn a_folder_runs_with_its_own_sizes_and_context() {
    let local = loader(tiny_model().await.path()).load(|_, _| {}).await.unwrap();
    assert_eq!(model(&local).context_tokens(), Some(40));
    // The agent is told of a larger window, so that it is the model which finds its own too small.
    let run = async |tokens| {
        let model = model(&local).with_context_tokens(1_000).with_reply_tokens(tokens);
        Agent::new(model, "Hi", []).run("Hi").await
    };
    assert_eq!(run(3).await.unwrap().stop, Stop::CutOff);
    assert!(run(60).await.unwrap_err().to_string().contains("context of 40"));
}

#[tokio::test]
#[ignore = "needs the local model"]
async fn a_folder_that_cannot_run_says_why() {
    let folder = tiny_model().await;
    let (folder, shard) = (folder.path(), folder.path().join("model-1.safetensors"));
    fs::File::options().write(true).open(&shard).unwrap().set_len(2_000).unwrap();
    assert!(refusal(folder).await.contains("model-1.safetensors is cut short"));
    fs::remove_file(shard).unwrap();
    assert!(refusal(folder).await.contains("the weights of layers.0.self_attn.k_proj"));
    configure(folder, json!({"hidden_size": 64}));
    assert!(refusal(folder).await.contains("embed_tokens has the shape"));
    configure(folder, json!({"layer_types": ["mamba"]}));
    assert!(refusal(folder).await.contains("\"mamba\" layers"));
    configure(folder, json!({"model_type": "llama"}));
    assert!(refusal(folder).await.contains("model_type is \"llama\""));
}

#[tokio::test]
async fn another_name_is_refused_with_the_names_that_work() {
    let error = refusal(Path::new("meta-llama/Llama-3.2-1B")).await;
    assert!(error.contains("Llama-3.2-1B") && error.contains(DEFAULT_MODEL), "{error}");
}
