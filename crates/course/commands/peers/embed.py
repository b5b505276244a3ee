"""Embeds a corpus's first 200 documents with ONNX Runtime, as the library's benchmark does."""

import argparse
import json
import os
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation

MODEL = "Xenova/all-MiniLM-L6-v2"
WINDOW_TOKENS = 256


class Embedder:
    def __init__(self) -> None:
        tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
        tokenizer.padding = None
        tokenizer.truncation = Truncation(max_length=WINDOW_TOKENS)
        self.tokenizer = tokenizer.compile()
        # Like the library, give each core a text of its own, which needs no padding.
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        network = hf_hub_download(MODEL, "onnx/model.onnx")
        self.session = onnxruntime.InferenceSession(network, options)

    def embed(self, text: str) -> NDArray[np.float32]:
        ids = np.array([self.tokenizer.encode(text).ids], dtype=np.int64)
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        (token_vectors,) = self.session.run(["last_hidden_state"], inputs)
        mean = token_vectors[0].mean(axis=0)
        return mean / np.linalg.norm(mean)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    with parser.parse_args().corpus.open(encoding="utf-8") as lines:
        pages = [json.loads(line) for line in lines][:200]
    documents = [f"{page['title']} {page.get('body') or page['text']}" for page in pages]
    embedder = Embedder()
    embedder.embed("A first text, which is not timed.")

    started = time.perf_counter()
    with ThreadPoolExecutor(os.cpu_count()) as cores:
        vectors = list(cores.map(embedder.embed, documents))
    print(f"documents_per_second\t{len(vectors) / (time.perf_counter() - started)}")


if __name__ == "__main__":
    main()
