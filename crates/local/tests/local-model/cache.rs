//! A request pays only for its new tokens, whatever happened before it.

use agent_loop::Agent;

use crate::{QUESTION, granite, model, notes};

#[tokio::test]
#[ignore = "needs the local model"]
async fn agents_that_take_turns_each_keep_what_they_have_read() {
    let local = granite().await;
    let [one, other] = ["You work in a shop.", "Today is Monday, and you help."]
        .map(|instructions| Agent::new(model(&local), instructions, [notes()]));

    let before = local.tokens_read();
    let (one_run, other_run) = tokio::join!(one.run(QUESTION), other.run(QUESTION));
    let runs = [one_run.unwrap(), other_run.unwrap()];
    assert!(runs.iter().all(|run| run.answer().unwrap().contains("spring")), "{runs:?}");
    // Each was sent its conversation twice, and has read it once.
    let sent: u64 = runs.iter().map(|run| run.spent.usage.prompt_tokens).sum();
    let read = local.tokens_read() - before;
    assert!(read > sent / 3 && read < sent * 55 / 100, "{read} of {sent}");

    let before = local.tokens_read();
    assert_eq!(one.run(QUESTION).await.unwrap().answer(), runs[0].answer());
    assert_eq!(local.tokens_read() - before, 2, "one token a step");
}

#[tokio::test]
#[ignore = "needs the local model"]
async fn a_dropped_request_stops_and_leaves_the_cache_sound() {
    let local = granite().await;
    let instructions = format!("The password is tulip. {}", "Be kind. ".repeat(200));
    let agent = Agent::new(model(&local), instructions, []);

    let before = local.tokens_read();
    let has_begun = async {
        while local.tokens_read() == before {
            tokio::task::yield_now().await;
        }
    };
    tokio::select! {
        _ = agent.run("What is the password?") => panic!("it was too quick to interrupt"),
        () = has_begun => {}
    }
    // This waits for the model to be free.
    Agent::new(model(&local).with_reply_tokens(1), "", []).run("Hi").await.unwrap();
    assert!(local.tokens_read() - before < 500, "it read all 600 tokens");

    let run = agent.run("What is the password?").await.unwrap();
    assert!(run.answer().unwrap().contains("tulip"), "{run:?}");
    assert!(local.tokens_read() - before < run.spent.usage.prompt_tokens + 50);
}
