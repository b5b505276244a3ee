//! Adapters to and from langchain-rust's `LLM`.

mod as_llm;
mod from_llm;
