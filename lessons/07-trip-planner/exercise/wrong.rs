//! A plausible wrong answer, which the checks must catch:
//! it checks each payment alone, so many small ones can spend any sum.

use std::sync::Mutex;

use agent_loop::Verdict;
use serde_json::Value;

fn allowance(rupees: u64) -> impl Fn(&str, &Value) -> Verdict + Send + Sync {
    let left = Mutex::new(rupees);
    move |tool, arguments| {
        let ("pay", Some(amount)) = (tool, arguments["rupees"].as_u64()) else {
            return Verdict::Refuse("only payments of a plain amount are allowed".into());
        };
        let left = left.lock().unwrap();
        if amount > *left {
            return Verdict::Refuse(format!("only {left} rupees are left"));
        }
        Verdict::Approve
    }
}

mod checks;
