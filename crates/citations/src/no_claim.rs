//! The sentences of an answer that claim nothing about the world.

use std::sync::LazyLock;

use regex::Regex;

use crate::answer::Statement;

/// What the agent says when a search has found no answer.
pub const ADMISSION: &str = "The documents do not say.";

/// A list, and not a guess: a sentence that is left off it is only sent to the judge.
static COURTESY: LazyLock<Regex> = LazyLock::new(|| {
    let phrase = "(hello|hi|hey)( there)?|good (morning|afternoon|evening)|(good)?bye|sure|of course\
        |certainly|(great|good) question|thanks|thank you|sorry|i('m| am) sorry|you('re| are) welcome\
        |(i('m| am) )?(happy|glad|here) to help|(i )?hope (this|that) helps|have a (nice|good|great) day\
        |(please |just )?(let me know|feel free to ask) if (you have|you need|there is|there's) \
         (any |anything )?(more |other |further |else)?(questions|help|details|information)?\
        |(this|that|the) (information|answer) (is|comes|can be found) (in|from)( the page)?\
        |(for (more )?details, )?see the page( for (more )?details)?|(sources?|references?):?";
    Regex::new(&format!(r"^(?:(?:{phrase})\W*)*\W*$")).expect("the pattern is valid")
});

/// A judge would support "the text does not say", since that is true of the few sentences that it
/// reads. So each usual wording is caught here. One that goes on after a comma is a claim.
static ADMITS: LazyLock<Regex> = LazyLock::new(|| {
    let pages = "(the|these|this) (provided |given )?\
        (documents?|documentation|text|passages?|pages?|context)( provided| given| above)?";
    let nothing =
        "(any |an |the |this |that |specific |enough )*(information|details|answer|mention)";
    let wordings = [
        format!("{pages} (do|does) not (\\w+ly )?(say|specify|mention|state)"),
        format!("{pages} (do|does) not (\\w+ly )?(contain|provide|include|give|have) {nothing}"),
        format!("there is no {nothing}[^,;:]* in {pages}"),
        format!("(it|this|that) is not (mentioned|specified|stated) in {pages}"),
        format!("i (could|can|did) ?not find {nothing}"),
    ];
    let start = format!("((i'm )?sorry, |unfortunately, |based on {pages}, )?");
    Regex::new(&format!(r"^{start}({})\b[^,;:]*$", wordings.join("|")))
        .expect("the pattern is valid")
});

/// A question can carry a claim: "Did you know that it lasts two years?"
static TELLS: LazyLock<Regex> = LazyLock::new(|| {
    let forms = [
        r"\d",
        r"\b(know|knew|aware|reali[sz]e|remember|notice|heard?|forget|given|now) that\b",
        r"\b(did|do) you (also |even )?know\b|\b(because|since)\b|^why\b",
        r"n't\b|, (right|correct|no|yes|is it|does it)\?$|[;:]",
    ];
    Regex::new(&forms.join("|")).expect("the pattern is valid")
});

impl Statement {
    /// Whether it is a greeting, a courtesy or a question back to the user.
    pub fn is_small_talk(&self) -> bool {
        self.is_question() || COURTESY.is_match(&self.typed())
    }

    /// Whether it is a question that also tells the reader something.
    pub fn is_leading_question(&self) -> bool {
        self.is_question() && TELLS.is_match(&self.typed())
    }

    fn is_question(&self) -> bool {
        self.text.ends_with(['?', '？']) && self.citations.is_empty()
    }

    /// Whether it says that the documents hold no answer, and nothing else.
    pub fn admits(&self) -> bool {
        let text = self.typed().replace("n't", " not");
        ADMITS.is_match(&text) && !text.contains(" but ")
    }

    fn typed(&self) -> String {
        self.text.to_lowercase().replace('’', "'")
    }
}
