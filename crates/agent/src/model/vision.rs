//! What happens when a model refuses an image.

use agent_http::RefusalKind;

use crate::{Backend, Message, ModelError, Notice, Reply, Request};

const LEFT_OUT: &str = "\n[An image was left out here, because you cannot be shown it.]";

/// Asks the model. If it refuses an image that came with the question, that is an error. Any other
/// image, from a tool or an earlier turn, is left out and the model is asked again. Otherwise one
/// picture would make every later request fail.
pub(super) async fn reply(model: &dyn Backend, request: Request<'_>) -> Result<Reply, ModelError> {
    let messages = request.messages;
    let question = messages.iter().rposition(|message| matches!(message, Message::User(_)));
    let is_asked_about =
        question.and_then(|it| messages.get(it + 1)).is_some_and(Message::is_image);
    match model.reply(request).await {
        Err(error) if is_about_an_image(&error) && !is_asked_about => {
            let messages = without_images(messages);
            let mut reply = model.reply(Request { messages: &messages, ..request }).await?;
            reply.notices.push(Notice::ImagesLeftOut);
            Ok(reply)
        }
        outcome => outcome,
    }
}

fn is_about_an_image(error: &ModelError) -> bool {
    match error {
        ModelError::Refused(refusal) => refusal.kind == RefusalKind::Image,
        ModelError::Both { spare, .. } => is_about_an_image(spare),
        other => matches!(other, ModelError::NoImages { .. }),
    }
}

fn without_images(messages: &[Message]) -> Vec<Message> {
    let mut kept = Vec::new();
    for message in messages {
        match (message, kept.last_mut()) {
            (Message::Image(_), Some(Message::User(text) | Message::Tool(_, text))) => {
                *text += LEFT_OUT;
            }
            (Message::Image(_), _) => {}
            _ => kept.push(message.clone()),
        }
    }
    kept
}
