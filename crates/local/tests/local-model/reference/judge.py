#!/usr/bin/env python3
"""Writes judge.json: what PyTorch makes of some pairs. It also times the three claims.

    pip install torch transformers
    judge.py
"""

import json
import statistics
import time
from pathlib import Path

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

MODEL = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
COMMIT = "6f5cf0a2b59cabb106aca4c287eed12e357e90eb"
FILE = Path(__file__).with_name("judge.json")

tokenizer = AutoTokenizer.from_pretrained(MODEL, revision=COMMIT)
model = AutoModelForSequenceClassification.from_pretrained(MODEL, revision=COMMIT, dtype=torch.float32)


@torch.inference_mode()
def chances(pairs: list[list[str]]) -> list[list[float]]:
    texts, claims = (list(column) for column in zip(*pairs))
    tokens = tokenizer(texts, claims, padding=True, return_tensors="pt")
    return model(**tokens).logits.softmax(-1).tolist()


def seconds(batches: list[list[list[str]]]) -> float:
    start = time.perf_counter()
    for batch in batches:
        chances(batch)
    return time.perf_counter() - start


def main() -> None:
    fixture = json.loads((FILE.parents[5] / "fixtures/claims.json").read_text())
    pages = fixture["pages"]
    pairs = [[pages[claim["page"]], claim["claim"]] for claim in fixture["claims"][7:10]]
    # Past 128 tokens, distances are rounded.
    long = [" ".join(list(pages.values())[:4]), "A café’s ObjectId takes 12 bytes or so."]
    cases = [{"text": it[0], "claim": it[1], "chances": chances([it])[0]} for it in [*pairs, long]]
    FILE.write_text(json.dumps(cases, indent=1, ensure_ascii=False) + "\n")
    for name, batches in [("one by one", [[pair] for pair in pairs]), ("as a batch", [pairs])]:
        print(f"Three claims, {name}: {statistics.median(seconds(batches) for _ in range(5)):.3f} s")


if __name__ == "__main__":
    main()
