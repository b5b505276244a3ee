//! A chat client and a short tool-calling loop, with a budget and approval.
