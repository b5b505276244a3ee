//! Pictures in a question and in a tool's result.

use agent_loop::{Agent, Api, Error, Flow, Hook, Message, Turn, async_trait, keep_within};
use agent_tools::{Image, ImageError, tool};
use serde_json::json;
use testkit::{Server, chat, expect_contains};

use crate::{APIS, expect_error, look, model_at, refusal, reload, watched};

const URL: &str = "data:image/gif;base64,R0lGODlh";

fn image() -> Image {
    Image::from_bytes(b"GIF89a").unwrap()
}

/// Take a photo.
#[tool]
fn camera() -> Image {
    image()
}

#[tokio::test]
async fn each_format_carries_them_in_its_own_way() {
    let chat = json!({"type": "image_url", "image_url": {"url": URL}});
    let responses = json!({"type": "input_image", "image_url": URL, "detail": "auto"});
    let source = json!({"type": "base64", "media_type": "image/gif", "data": "R0lGODlh"});
    let messages = json!({"type": "image", "source": source});
    for (api, part, places) in [
        (Api::Chat, chat, ["/messages/1/content/1", "/messages/5/content/1"]),
        (Api::Responses, responses, ["/input/0/content/1", "/input/4/output/1"]),
        (Api::Messages, messages, ["/messages/0/content/1", "/messages/2/content/0/content/1"]),
    ] {
        let calls = chat::calls(&[("camera", json!({})), ("look", json!({}))]);
        let server = Server::model([calls, chat::answer("A bell.")]);
        let agent = Agent::new(model_at(&server, api), "Help.", [camera(), look()]);
        let (agent, mut run) = (agent.clone().with_view(keep_within(9_000)), agent.start());
        agent.say_with_images(&mut run, "What is it?", &[image()]).await.unwrap();
        agent.say(&mut reload(&run), "Sure?").await.unwrap();
        for (request, place) in
            server.requests()[1..].iter().flat_map(|it| places.map(|at| (it, at)))
        {
            assert_eq!(request.body.pointer(place), Some(&part), "{place} in {:#}", request.body);
        }
    }
}

#[tokio::test]
async fn a_model_without_vision_refuses_a_question_about_one_and_the_conversation_goes_on() {
    for api in APIS {
        let server = Server::answering(|request| match request.body.to_string() {
            body if body.contains("R0lGODlh") => refusal(500, "image input is not supported"),
            body if body.contains("The result is an image.") => chat::answer("I cannot see it."),
            _ => chat::call("camera", json!({})),
        });
        let (agent, events) = watched(Agent::new(model_at(&server, api), "", [camera()]));
        let mut run = agent.start();
        expect_error(agent.say_with_images(&mut run, "What?", &[image()]).await, "with vision");
        assert_eq!(server.requests().len(), 1);

        agent.say(&mut run, "Take a photo, then.").await.unwrap();
        assert_eq!(run.answer(), Some("I cannot see it."));
        let last = server.requests().pop().unwrap().body.to_string();
        assert_eq!(last.matches("An image was left out").count(), 2);
        expect_contains("the events", "refused an image", &events.lines()[0]);
    }
}

#[tokio::test]
async fn only_the_image_that_is_refused_is_left_out_and_it_is_refused_in_one_turn_only() {
    let images =
        ["GIF89aone", "GIF89atwo", "GIF89asix"].map(|it| Image::from_bytes(it.as_bytes()).unwrap());
    let bad = images[1].url().to_string();
    let server = Server::answering(move |request| match request.body.to_string().contains(&bad) {
        true => refusal(400, "Could not process image"),
        false => chat::answer("Two bells."),
    });
    let (agent, events) = watched(Agent::new(model_at(&server, Api::Chat), "", []));
    let mut run = agent.start();
    agent.say_with_images(&mut run, "What?", &images).await.unwrap();
    let so_far = server.requests().len();
    agent.say(&mut run, "Sure?").await.unwrap();

    assert_eq!((run.answer(), server.requests().len()), (Some("Two bells."), so_far + 1));
    for request in &server.requests()[so_far - 1..] {
        let sent = request.body.to_string();
        assert_eq!(images.each_ref().map(|it| sent.contains(it.url())), [true, false, true]);
    }
    expect_contains("the events", "refused an image", &events.lines()[0]);
}

struct Block;

#[async_trait]
impl Hook for Block {
    async fn before_request(&self, _: &mut Turn<'_>, _: &mut Vec<Message>) -> Result<Flow, Error> {
        Ok(Flow::End("no".into()))
    }
}

#[tokio::test]
async fn a_blocked_question_leaves_no_image_behind() {
    let agent = Agent::new(crate::script([]), "", []).with_hook(Block);
    let mut run = agent.start();
    agent.say_with_images(&mut run, "What?", &[image()]).await.unwrap();
    agent.say(&mut run, "Well?").await.unwrap();
    assert_eq!((run.stop.code(), run.messages.len()), ("blocked", 3));
}

#[test]
fn only_a_picture_within_the_limit_is_an_image() {
    let gif = |size: usize| [&b"GIF89a"[..], &vec![0; size - 6]].concat();
    assert!(Image::from_bytes(&gif(20 << 20)).is_ok());
    assert!(matches!(Image::from_bytes(&gif((20 << 20) + 1)), Err(ImageError::Size)));
    assert!(matches!(Image::from_bytes(b"<svg/>"), Err(ImageError::Kind)));
    assert_eq!(Image::from_base64("R0lG\r\nODlh").unwrap(), image());
}
