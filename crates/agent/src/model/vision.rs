//! What happens when a model refuses an image.

use std::{
    collections::HashSet,
    hash::{BuildHasher, RandomState},
};

use agent_http::RefusalKind;
use agent_tools::Image;
use parking_lot::Mutex;

use super::estimate;
use crate::{Backend, Message, ModelError, Notice, Reply, Request, ToolChoice};

const LEFT_OUT: &str = "\n[An image was left out here, because you cannot be shown it.]";

/// The images that a model has refused, so that no later request is refused for them again.
#[derive(Default)]
pub(super) struct RefusedImages {
    hasher: RandomState,
    known: Mutex<HashSet<u64>>,
}

/// Asks the model, and leaves out each image that it refuses. Otherwise one picture would make every
/// later request fail. If it takes none of the question's own images, that is an error.
pub(super) async fn reply(
    model: &dyn Backend,
    request: Request<'_>,
    refused: &RefusedImages,
) -> Result<Reply, ModelError> {
    let messages = request.messages;
    let images = Vec::from_iter(images_in(messages));
    if images.is_empty() {
        return model.reply(request).await;
    }
    let id = |image: &Image| refused.hasher.hash_one(image.url());
    let ask = async |left_out: &HashSet<u64>| {
        let kept = without(messages, |image| left_out.contains(&id(image)));
        let mut reply = model.reply(Request { messages: &kept, ..request }).await?;
        reply.notices.extend((kept.len() < messages.len()).then_some(Notice::ImagesLeftOut));
        Ok::<_, ModelError>(reply)
    };
    let asked_about: HashSet<u64> = images_in(after_the_question(messages)).map(id).collect();
    let mut left_out = &*refused.known.lock() - &asked_about;
    let error = match ask(&left_out).await {
        Err(error) if is_about_an_image(&error) => error,
        outcome => return outcome,
    };

    // A refusal seldom says which image it means, so each is sent alone to find out.
    let suspects = Vec::from_iter(images.into_iter().filter(|it| !left_out.contains(&id(it))));
    let (mut spent, mut has_found_one) = (Vec::new(), false);
    for &image in suspects.iter().filter(|_| suspects.len() > 1) {
        match send_alone(model, request, image).await {
            Ok(reply) => spent.push(reply.usage.unwrap_or_default()),
            Err(error) if is_about_an_image(&error) => has_found_one |= left_out.insert(id(image)),
            Err(error) => return Err(error),
        }
    }
    // If it takes each of them alone, there are too many, and only the question's stay.
    let are_too_many = !has_found_one && suspects.len() > 1;
    if !has_found_one {
        let ids = suspects.iter().map(|image| id(image));
        left_out.extend(ids.filter(|it| !are_too_many || !asked_about.contains(it)));
    }
    if !asked_about.is_empty() && asked_about.is_subset(&left_out) {
        return Err(error);
    }
    let mut reply = ask(&left_out).await?;
    let prompt_tokens = estimate::prompt(messages, request.tools);
    spent.into_iter().for_each(|usage| reply.pay_for(usage, prompt_tokens));
    // What a spare refuses, the first model may take.
    if !are_too_many && !matches!(error, ModelError::Both { .. }) {
        refused.known.lock().extend(left_out);
    }
    Ok(reply)
}

async fn send_alone(
    model: &dyn Backend,
    request: Request<'_>,
    image: &Image,
) -> Result<Reply, ModelError> {
    let messages = &[Message::User("Say OK.".into()), Message::Image(image.clone())];
    let (tools, tool_choice) = (&[], &ToolChoice::Auto);
    model
        .reply(Request { messages, tools, tool_choice, max_tokens: 16, listener: None, ..request })
        .await
}

fn images_in(messages: &[Message]) -> impl Iterator<Item = &Image> {
    messages.iter().filter_map(|it| if let Message::Image(image) = it { Some(image) } else { None })
}

/// The images that came with the latest question.
fn after_the_question(messages: &[Message]) -> &[Message] {
    let question = messages.iter().rposition(|message| matches!(message, Message::User(_)));
    let after = question.map_or(&[][..], |it| &messages[it + 1..]);
    &after[..after.iter().take_while(|message| message.is_image()).count()]
}

fn is_about_an_image(error: &ModelError) -> bool {
    match error {
        ModelError::Refused(refusal) => refusal.kind == RefusalKind::Image,
        ModelError::Both { spare, .. } => is_about_an_image(spare),
        other => matches!(other, ModelError::NoImages { .. }),
    }
}

fn without(messages: &[Message], is_left_out: impl Fn(&Image) -> bool) -> Vec<Message> {
    let mut kept = Vec::<Message>::new();
    for message in messages {
        if !matches!(message, Message::Image(image) if is_left_out(image)) {
            kept.push(message.clone());
        } else if let Some(Message::User(text) | Message::Tool(_, text)) =
            kept.iter_mut().rfind(|it| !it.is_image())
        {
            *text += LEFT_OUT;
        }
    }
    kept
}
