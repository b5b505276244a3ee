//! Checks one answer: by code first, and then with a judge, claim by claim.

use std::collections::HashSet;

use agent_loop::{Error, Turn};
use agent_tools::Passage;

use crate::{
    Claim, Findings, Judge, Problem, Ruling, Sentence, Verdict,
    answer::{Answer, Statement},
    by_code, nearest,
    pages::{Page, Pages},
    words::Words,
};

/// Each claim can cost two requests.
const MAX_CLAIMS: usize = 100;

/// What an answer is held against.
pub(crate) struct Check<'a> {
    pub judge: Option<&'a dyn Judge>,
    /// Whether an uncited claim is held against all the pages. Otherwise it fails.
    pub finds_source: bool,
    pub question: &'a str,
    pub read: &'a [Passage],
}

/// The sentence that a pronoun would refer to, and the page that it rests on.
struct Antecedent {
    text: String,
    page: Option<String>,
}

impl Antecedent {
    /// Its text, or nothing if it rests on some other page, since `pages` could not support it.
    fn within(&self, pages: &[&Page]) -> &str {
        let is_among_them = |title: &String| pages.iter().any(|page| page.title == title);
        if self.page.as_ref().is_none_or(is_among_them) { &self.text } else { "" }
    }
}

/// Checks `answer` against the passages that were `read`, outside any run. All may be Markdown.
///
/// With no judge, only the checks by code are made, and no claim is supported.
pub async fn check(answer: &str, read: &[Passage], judge: Option<&dyn Judge>) -> Findings {
    Check { judge, finds_source: true, question: "", read }.run(answer, None).await
}

/// Asks only the judge about one claim, as a grader does. The claim is not split into sentences.
pub async fn judge_claim(claim: &str, read: &[Passage], judge: &dyn Judge) -> Result<Claim, Error> {
    let sentences = nearest::sentences(claim, &Pages::new(read).all());
    let (verdict, sentence) = rule(judge, claim, &sentences, None).await?;
    Ok(Claim::new(claim, verdict, sentence))
}

impl Check<'_> {
    pub async fn run(mut self, answer: &str, mut turn: Option<&mut Turn<'_>>) -> Findings {
        let (pages, question) = (Pages::new(self.read), Words::quoted(self.question));
        let text = pages.without_echoes(answer);
        let Answer { statements, links } =
            Answer::read(&text, |words| pages.has_in_brackets(words));
        // An answer that only asks is never called checked, so its questions may say anything.
        let only_asks = statements.iter().all(Statement::is_small_talk);
        let (others, statements): (Vec<_>, Vec<_>) = statements.into_iter().partition(|it| {
            only_asks || it.admits() || (it.is_small_talk() && !it.is_leading_question())
        });

        let admits = others.iter().any(Statement::admits);
        let mut found = Findings { answer: text, admits, ..Findings::default() };
        found.problems = by_code::unknown_links(&links, &pages.all());
        // A sentence that claims nothing may still send the reader somewhere.
        for Statement { citations, links, .. } in &others {
            found
                .problems
                .extend(pages.cited_by(citations).unread.into_iter().map(Problem::Citation));
            found.problems.extend(by_code::unknown_links(links, &pages.all()));
        }
        if statements.len() > MAX_CLAIMS {
            found.problems.push(Problem::TooLong(MAX_CLAIMS));
            return found;
        }
        found
            .problems
            .extend((self.judge.is_none() && !statements.is_empty()).then_some(Problem::NoJudge));
        let mut antecedent = Antecedent { text: self.question.into(), page: None };
        for statement in &statements {
            let (own, mut problems) = self.pages_for(statement, &pages);
            if problems.is_empty() {
                problems = by_code::problems(statement, &own, &question);
            }
            let whole = statement.made_whole(self.question, antecedent.within(&own));
            let (verdict, sentence) = match problems.is_empty() {
                true => {
                    self.judge(statement, &whole, &own, turn.as_deref_mut(), &mut problems).await
                }
                false => (Verdict::NotFound, None),
            };
            if !statement.refers_back() {
                antecedent =
                    Antecedent { text: whole, page: sentence.as_ref().map(|it| it.page.clone()) };
            }
            let cited = !statement.citations.is_empty();
            found.claims.push(Claim { cited, ..Claim::new(&statement.text, verdict, sentence) });
            found.problems.extend(problems);
        }
        let mut seen = HashSet::new();
        found.problems.retain(|problem| seen.insert(problem.to_string()));
        found
    }

    /// The pages that must support a statement. Each one that it cites must have been read.
    fn pages_for<'p>(
        &self,
        statement: &Statement,
        pages: &'p Pages,
    ) -> (Vec<&'p Page<'p>>, Vec<Problem>) {
        match &statement.citations[..] {
            [] if self.finds_source => (pages.all(), Vec::new()),
            [] => (Vec::new(), vec![Problem::NoCitation(statement.text.clone())]),
            citations => {
                let named = pages.cited_by(citations);
                (named.read, named.unread.into_iter().map(Problem::Citation).collect())
            }
        }
    }

    /// The verdict on a statement, and the sentence that decides it.
    async fn judge(
        &mut self,
        statement: &Statement,
        whole: &str,
        pages: &[&Page<'_>],
        turn: Option<&mut Turn<'_>>,
        problems: &mut Vec<Problem>,
    ) -> (Verdict, Option<Sentence>) {
        let Some(judge) = self.judge else {
            return (Verdict::NotJudged, None);
        };
        let claim = statement.text.clone();
        let ruled = rule(judge, whole, &nearest::sentences(whole, pages), turn).await;
        match &ruled {
            Ok((Verdict::Supported, _)) => {}
            Ok((_, Some(Sentence { text, .. }))) => {
                problems.push(Problem::Contradicted { claim, sentence: text.clone() })
            }
            Ok((_, None)) => problems.push(Problem::NotFound(claim)),
            Err(error) => {
                problems.push(Problem::JudgeFailed(error.to_string()));
                // It would fail again, after the same wait.
                self.judge = None;
            }
        }
        ruled.unwrap_or((Verdict::NotJudged, None))
    }
}

async fn rule(
    judge: &dyn Judge,
    claim: &str,
    sentences: &[Sentence],
    turn: Option<&mut Turn<'_>>,
) -> Result<(Verdict, Option<Sentence>), Error> {
    if sentences.is_empty() {
        return Ok((Verdict::NotFound, None));
    }
    let (verdict, at) = match judge.judge(claim, sentences, turn).await? {
        Ruling::Supported(at) => (Verdict::Supported, at),
        Ruling::Contradicted(at) => (Verdict::Contradicted, at),
        Ruling::NotFound => return Ok((Verdict::NotFound, None)),
    };
    let sentence =
        sentences.get(at).ok_or_else(|| Error::hook("it named a sentence that is not there"))?;
    Ok((verdict, Some(sentence.clone())))
}
