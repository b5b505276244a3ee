//! Checks one answer. The judge rules on meaning, and code confirms all that it can.

use std::{collections::HashSet, sync::LazyLock};

use agent_loop::{Error, Turn};
use agent_tools::Passage;
use regex::Regex;

use crate::{
    ADMISSION, Answer, Claim, Findings, Fit, Judge, Part, Problem, Rulings, Verdict,
    answer::CODE,
    markdown::{self, Kind},
    pages::Pages,
    pattern,
    words::Words,
};

const MAX_PARTS: usize = 200;

static QUOTATION: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?:(?-u:\B)"|[“«„])([^"“”«»„]+)["“”»]"#));
static LINK: LazyLock<Regex> = LazyLock::new(|| pattern(r#"https?://[^\s<>()\[\]【】"`|]*[\w/]"#));

/// What an answer is held against.
#[derive(Default)]
pub(crate) struct Check<'a> {
    pub judge: Option<&'a dyn Judge>,
    /// Whether a claim that cites nothing fails. Otherwise it is held against all the pages.
    pub needs_citations: bool,
    pub question: &'a str,
    pub earlier: &'a str,
    pub read: &'a [Passage],
}

/// Checks `answer` against the passages that were `read`, outside any run. All may be Markdown.
///
/// With no judge, only the checks by code are made, and no claim is supported.
pub async fn check(answer: &str, read: &[Passage], judge: Option<&dyn Judge>) -> Findings {
    Check { judge, read, ..Check::default() }.run(answer, None).await
}

/// Asks only the judge about one claim, as a grader does. The claim is not split into sentences.
pub async fn judge_claim(claim: &str, read: &[Passage], judge: &dyn Judge) -> Result<Claim, Error> {
    let (parts, sentences) = (vec![Part::claim(claim)], &Pages::new(read).sentences);
    let answer = Answer { parts, sentences, ..Answer::default() };
    let (verdict, by) = confirmed(judge, &answer, None).await?.parts.remove(0);
    Ok(Claim::new(&answer.parts[0], verdict, by.iter().map(|&at| &sentences[at])))
}

/// The judge's rulings, if it ruled on every part, and by sentences that exist.
async fn confirmed(
    judge: &dyn Judge,
    answer: &Answer<'_>,
    turn: Option<&mut Turn<'_>>,
) -> Result<Rulings, Error> {
    let rulings = judge.judge_answer(answer, turn).await?;
    let is_whole = |(verdict, by): &(Verdict, Vec<usize>)| match verdict {
        Verdict::Supported | Verdict::Contradicted => {
            by.iter().max().is_some_and(|&last| last < answer.sentences.len())
        }
        Verdict::NotFound | Verdict::NoClaim => by.is_empty(),
        Verdict::NotJudged => false,
    };
    match rulings.parts.len() == answer.parts.len() && rulings.parts.iter().all(is_whole) {
        true => Ok(rulings),
        false => Err(Error::hook("it left out a part, or named a sentence that is not there")),
    }
}

impl Check<'_> {
    pub async fn run(self, text: &str, turn: Option<&mut Turn<'_>>) -> Findings {
        let (pages, Self { question, earlier, .. }) = (Pages::new(self.read), &self);
        let text = pages.without_echoes(text);
        let parts = Part::all_of(&text, &pages);
        let answer = Answer { question, earlier, parts, sentences: &pages.sentences };
        let mut found = Findings { answer: text.clone(), ..Findings::default() };

        let all =
            |verdict, fit| Rulings { parts: vec![(verdict, vec![]); answer.parts.len()], fit };
        let rulings = match self.judge {
            _ if answer.parts.len() > MAX_PARTS => Err(Problem::TooLong(MAX_PARTS)),
            // With nothing read or nothing asked, a judge has nothing to compare this with.
            _ if text == ADMISSION && (self.read.is_empty() || question.is_empty()) => {
                Ok(all(Verdict::NoClaim, Fit::Admits))
            }
            None => Err(Problem::NoJudge),
            Some(judge) => (confirmed(judge, &answer, turn).await)
                .map_err(|error| Problem::JudgeFailed(error.to_string())),
        };
        let unjudged = rulings.as_ref().err().cloned();
        let Rulings { parts, fit } = rulings.unwrap_or(all(Verdict::NotJudged, Fit::Unknown));

        for (part, (verdict, mut by)) in answer.parts.iter().zip(parts) {
            // The sentence that is shown first is from a cited page.
            by.sort_by_key(|&at| !part.may_rest_on(&pages.sentences[at]));
            let mut claim = Claim::new(part, verdict, by.iter().map(|&at| &pages.sentences[at]));
            let mut problems = self.by_code(part, verdict, &pages);
            let is_elsewhere =
                by.first().is_some_and(|&at| !part.may_rest_on(&pages.sentences[at]));
            let text = claim.text.clone();
            problems.extend(match (verdict, claim.page.clone().zip(claim.sentence.clone())) {
                (Verdict::Contradicted, Some((_, sentence))) => {
                    Some(Problem::Contradicted { claim: text, sentence })
                }
                _ if !problems.is_empty() => None,
                (Verdict::NotFound, _) => Some(Problem::NotFound(text)),
                (_, Some((page, _))) if is_elsewhere => {
                    Some(Problem::Elsewhere { claim: text, page })
                }
                (_, Some(_)) if self.needs_citations && !claim.cited => {
                    Some(Problem::NoCitation(text))
                }
                _ => None,
            });
            if !problems.is_empty() && verdict != Verdict::Contradicted {
                claim = Claim::new(part, Verdict::NotFound, [].into_iter());
            }
            found.claims.extend((verdict != Verdict::NoClaim).then_some(claim));
            found.problems.extend(problems);
        }
        found.problems.extend(match fit {
            Fit::Unrelated if !found.claims.is_empty() => Some(Problem::Unrelated),
            Fit::Missed => Some(Problem::GaveUp),
            _ => unjudged,
        });
        let mut seen = HashSet::new();
        found.problems.retain(|problem| seen.insert(problem.to_string()));
        Findings { fit, admits: fit == Fit::Admits, ..found }
    }

    /// The citations, quotations and links of a part that are not in its pages, nor the user's own.
    fn by_code(&self, part: &Part, verdict: Verdict, pages: &Pages) -> Vec<Problem> {
        if !part.unread.is_empty() {
            return part.unread.iter().cloned().map(Problem::Citation).collect();
        }
        let prose =
            if part.kind == Kind::Code { "".into() } else { CODE.replace_all(&part.written, "`") };
        let asked = Words::quoted(self.question);
        let is_unknown = |quotation: &String| {
            let words = Words::quoted(&markdown::read(&format!("\u{200b}{quotation}")).0);
            verdict != Verdict::NoClaim
                && !asked.contains(&words)
                && !pages.has_words(&part.cited, &words)
        };
        let quotations = QUOTATION.captures_iter(&prose).map(|found| found.extract::<1>().1[0]);
        let quotations =
            quotations.flat_map(|it| it.split('`')).map(String::from).filter(is_unknown);
        let links = LINK.find_iter(&prose).map(|link| link.as_str().to_owned());
        let links =
            links.chain(markdown::read(&part.written).1).filter(|link| !pages.has_link(link));
        quotations.map(Problem::Quotation).chain(links.map(Problem::Link)).collect()
    }
}
