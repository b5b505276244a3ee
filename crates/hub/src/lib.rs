//! Pinned, checked downloads into the Hugging Face cache.
