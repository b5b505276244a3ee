//! The #[tool] attribute of agent-tools.
