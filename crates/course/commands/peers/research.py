"""Lesson 4's agent on LangChain, with the same notes, rules and question."""

import argparse

from langchain.agents import create_agent
from langchain_openai import ChatOpenAI
from pydantic import SecretStr

QUESTION = "Which product line should a bike shop push next quarter, and why?"
INSTRUCTIONS = (
    "You are a research analyst. Search the notes before you answer, base every claim on them, "
    "and keep to three sentences."
)
NOTES = {
    "tubeless tyres": "Tubeless tyres grew 40% in sales this year, led by gravel riders.",
    "gravel bikes": "Gravel bikes are now the fastest-growing category in Europe.",
    "chain wax": "Chain wax lasts longer than oil, but takes more time to apply.",
}


def search_notes(topic: str) -> str:
    """Read the market note on one topic. The topics are: tubeless tyres, gravel bikes, chain wax."""
    return NOTES.get(topic.lower(), "Nothing found.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--base-url", required=True)
    parser.add_argument("--model", required=True)
    args = parser.parse_args()

    model = ChatOpenAI(model=args.model, base_url=args.base_url, api_key=SecretStr("unused"))
    agent = create_agent(model, tools=[search_notes], system_prompt=INSTRUCTIONS)
    history = agent.invoke({"messages": [("user", QUESTION)]})["messages"]
    print(history[-1].text)
    print("Searches:", sum(message.type == "tool" for message in history))


if __name__ == "__main__":
    main()
