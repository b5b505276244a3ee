//! An agent over documents whose citations are checked by code.
