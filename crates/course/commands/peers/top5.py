"""The exact top 5 of 100,000 vectors of 384 numbers with numpy: the median of 51 searches."""

import statistics
import time

import numpy as np
from numpy.typing import NDArray


def top_five(vectors: NDArray[np.float32], query: NDArray[np.float32]) -> NDArray[np.intp]:
    scores = vectors @ query
    best = np.argpartition(scores, -5)[-5:]
    return best[np.argsort(-scores[best])]


def main() -> None:
    random = np.random.default_rng(1)
    vectors = random.standard_normal((100_000, 384), dtype=np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)

    seconds: list[float] = []
    for query in random.standard_normal((51, 384), dtype=np.float32):
        started = time.perf_counter()
        top_five(vectors, query)
        seconds.append(time.perf_counter() - started)
    print(f"top_5_ms\t{statistics.median(seconds) * 1000}")


if __name__ == "__main__":
    main()
