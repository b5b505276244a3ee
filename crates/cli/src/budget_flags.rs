//! The flags that limit what one turn may spend.

use std::time::Duration;

use agent_loop::Budget;
use clap::builder::RangedU64ValueParser;

#[derive(Debug, clap::Args)]
pub(crate) struct BudgetFlags {
    /// The most steps (requests to the model) for one question
    #[arg(long, value_name = "N", default_value_t = Budget::default().steps)]
    #[arg(value_parser = positive::<usize>())]
    max_steps: usize,
    /// The most tool calls for one question
    #[arg(long, value_name = "N", default_value_t = Budget::default().tool_calls)]
    max_tool_calls: usize,
    /// The most tokens for one question [default: no limit but the steps']
    #[arg(long, value_name = "N", value_parser = positive::<u64>())]
    max_tokens: Option<u64>,
    /// The most seconds for one question [default: 900, or 1800 on a CPU]
    #[arg(long, value_name = "N", value_parser = positive::<u64>())]
    max_seconds: Option<u64>,
    /// The most that one question may cost, in the currency of --price
    #[arg(long, value_name = "AMOUNT", requires = "price", value_parser = amount)]
    #[arg(allow_negative_numbers = true)]
    max_cost: Option<f64>,
    /// What a million tokens cost, sent and written, such as 0.15,0.60
    #[arg(long, value_name = "IN,OUT", value_parser = price, allow_hyphen_values = true)]
    pub price: Option<(f64, f64)>,
}

impl BudgetFlags {
    pub fn budget(&self, usual_seconds: u64) -> Budget {
        Budget {
            steps: self.max_steps,
            tool_calls: self.max_tool_calls,
            tokens: self.max_tokens.unwrap_or(Budget::default().tokens),
            cost: self.max_cost.unwrap_or(Budget::default().cost),
            time: Duration::from_secs(self.max_seconds.unwrap_or(usual_seconds)),
        }
    }
}

fn amount(text: &str) -> Result<f64, &'static str> {
    let number = text.trim().parse().ok().filter(|number| (0.0..f64::INFINITY).contains(number));
    number.ok_or("write a number that is not negative, with no currency sign, such as 0.05")
}

fn price(text: &str) -> Result<(f64, f64), &'static str> {
    let both = text
        .split_once(',')
        .and_then(|(sent, written)| amount(sent).ok().zip(amount(written).ok()));
    both.ok_or(
        "write two numbers with a comma between them and no currency sign, such as 0.15,0.60",
    )
}

pub(crate) fn positive<T: TryFrom<u64>>() -> RangedU64ValueParser<T> {
    RangedU64ValueParser::new().range(1..=u64::from(u32::MAX))
}
