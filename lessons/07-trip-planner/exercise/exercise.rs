//! Exercise 7: write `allowance`, an approver that approves payments by itself, up to a total.
//!
//! It is given an action's name and its arguments. The only action that it understands is `pay`.
//! The agent has others, and may get more.
//!
//! ```text
//! pay {"to": "taxi", "rupees": 1800}
//! enum Verdict { Approve, Refuse(String) }    // the model reads the reason
//! ```
//!
//! 1. A call to `pay` that fits the allowance is approved.
//! 2. The allowance is for all the payments together, not for each.
//! 3. A payment that does not fit costs nothing, and its refusal says how many rupees are left, in
//!    plain digits.
//! 4. Whatever it does not understand is refused: any other action, or a negative amount.
//!
//! Check your work with `cargo xtask check 7`. If you are stuck, `cargo xtask hint 7`.

// The starter leaves some things unused until you fill it in.
#![allow(unused)]

use std::sync::Mutex;

use agent_loop::Verdict;
use serde_json::Value;

fn allowance(rupees: u64) -> impl Fn(&str, &Value) -> Verdict + Send + Sync {
    move |tool, arguments| todo!("return Verdict::Approve or Verdict::Refuse(reason)")
}

mod checks;
