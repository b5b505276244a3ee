//! Typed tools for language models: one documented function each.
