"""Writes transformers.json: what Python's transformers makes of each conversation below.

    pip install torch transformers
    python crates/local/tests/local-model/reference/make.py
"""

import json
from pathlib import Path
from typing import Any

import torch
import transformers

MODEL: str = "ibm-granite/granite-4.0-350m"
COMMIT: str = "bd8a1497065c0d6ba1ef19af6b0d2b14bacf71c2"
REPLY_TOKENS: int = 16

Json = dict[str, Any]


def tool(name: str, description: str, **properties: Json) -> Json:
    parameters = {"type": "object", "properties": properties, "required": list(properties)}
    function = {"name": name, "description": description, "parameters": parameters}
    return {"type": "function", "function": function}


def said(role: str, content: str) -> Json:
    return {"role": role, "content": content}


def called(content: str, *calls: tuple[str, Json]) -> Json:
    functions = [{"function": {"name": name, "arguments": arguments}} for name, arguments in calls]
    return {**said("assistant", content), "tool_calls": functions}


NOTES: Json = tool("search_notes", "Searches the user's notes.", topic={"type": "string"})
WEATHER: Json = tool(
    "weather",
    'The forecast in °C, for < 10 days. Say "Zürich" & not \'ZRH\'.\nOne city at a time.',
    city={"type": "string"},
    days={"type": "integer", "minimum": 1, "maximum": 9.5, "default": None},
)

CASES: dict[str, tuple[list[Json], list[Json]]] = {
    "a first call": ([said("user", "What do my notes say about chain wax?")], [NOTES]),
    "instructions and two tools": (
        [said("system", "Be brief."), said("user", "Will it rain in Oslo in the next 3 days?")],
        [NOTES, WEATHER],
    ),
    "a result": (
        [
            said("user", "What do my notes say about chain wax?"),
            called("", ("search_notes", {"topic": "chain wax"})),
            said("tool", "Wax lasts 300 km, and costs $12.50 a bottle."),
        ],
        [NOTES],
    ),
    "text beside two calls": (
        [
            said("user", "Is Zürich or 東京 warmer tomorrow?"),
            called(
                "I will look.",
                ("weather", {"city": "Zürich", "days": 1}),
                ("weather", {"city": "東京", "days": 1}),
            ),
            said("tool", '{"high": 14, "sky": "☔"}'),
            said("tool", '{"high": 23, "sky": "☀️"}'),
        ],
        [WEATHER],
    ),
    "a second turn, with markup and odd spaces": (
        [
            said("user", "Hello"),
            said("assistant", "Hello! How can I help?"),
            said("user", "  I'VE a note on <b>Vec<u8></b>,\r\n\tnumber 1234567.\n\n\nFind it. "),
        ],
        [NOTES],
    ),
    "no tools": ([said("user", "Name three colours.")], []),
}


def main() -> None:
    # The tokenizer as its file defines it. AutoTokenizer may swap in GPT-2's way to split words.
    tokenizer = transformers.PreTrainedTokenizerFast.from_pretrained(MODEL, revision=COMMIT)
    model = transformers.AutoModelForCausalLM.from_pretrained(
        MODEL, revision=COMMIT, dtype=torch.float32
    )
    lines: list[str] = []
    for name, (messages, tools) in CASES.items():
        prompt = tokenizer.apply_chat_template(
            messages, tools=tools or None, add_generation_prompt=True, return_dict=False
        )
        written = model.generate(
            torch.tensor([prompt]), do_sample=False, max_new_tokens=REPLY_TOKENS
        )
        reply = written[0, len(prompt) :].tolist()
        print(f"{name}: {tokenizer.decode(reply)!r}")
        case = dict(name=name, messages=messages, tools=tools, prompt=prompt, reply=reply)
        lines.append(json.dumps(case, ensure_ascii=False, separators=(",", ":")))

    made_by = f"transformers {transformers.__version__}, torch {torch.__version__}, float32"
    text = f'{{"made_by":"{made_by}","cases":[\n' + ",\n".join(lines) + "\n]}\n"
    Path(__file__).with_name("transformers.json").write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
