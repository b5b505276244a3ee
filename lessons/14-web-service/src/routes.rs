//! Every address, and the checks that every request passes.

use axum::{
    Router,
    extract::Request,
    http::{HeaderMap, StatusCode, header},
    middleware::{self, Next},
    response::{IntoResponse, Response},
    routing::{MethodRouter, get, post},
};

use crate::{
    chat,
    desk::Desk,
    json::Json,
    problem::Problem,
    sign_in::{Who, sign_out},
    staff,
};

/// The page may load and run only its own files, and no other site may put it in a frame.
const POLICY: &str = "default-src 'self'; img-src data:; frame-ancestors 'none'";

pub fn router(desk: Desk) -> Router {
    let me = get(async |who: Who| Json(who)).delete(sign_out).with_state(desk.db.clone());
    Router::new()
        .route("/api/me", me)
        .route("/api/conversations", get(chat::list).post(chat::begin))
        .route("/api/conversations/{name}", get(chat::read).post(chat::say).delete(chat::delete))
        .route("/api/conversations/{name}/resume", post(chat::resume))
        .route("/api/actions", get(staff::list).post(staff::decide))
        .route("/api/transcripts/{name}", get(staff::read))
        .merge(page())
        .layer(middleware::from_fn(guard))
        .with_state(desk)
}

/// The page is compiled into the program.
fn page() -> Router<Desk> {
    Router::new()
        .route("/", file("text/html", include_str!("page/index.html")))
        .route("/style.css", file("text/css", include_str!("page/style.css")))
        .route("/main.js", file("text/javascript", include_str!("page/main.js")))
        .route("/common.js", file("text/javascript", include_str!("page/common.js")))
        .route("/chat.js", file("text/javascript", include_str!("page/chat.js")))
        .route("/staff.js", file("text/javascript", include_str!("page/staff.js")))
}

fn file(kind: &str, content: &'static str) -> MethodRouter<Desk> {
    get(([(header::CONTENT_TYPE, format!("{kind}; charset=utf-8"))], content))
}

async fn guard(request: Request, next: Next) -> Response {
    if is_from_another_site(request.headers()) {
        let text = "This request came from another site. Use the desk's own page.";
        return Problem::new(StatusCode::FORBIDDEN, text).into_response();
    }
    let headers = [
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CACHE_CONTROL, "no-store"),
    ];
    (headers, next.run(request).await).into_response()
}

/// A browser says in `Origin` which site's script is asking. Other clients send none.
fn is_from_another_site(headers: &HeaderMap) -> bool {
    let value = |name| headers.get(name).map(|it| it.to_str().unwrap_or_default());
    value(header::ORIGIN).is_some_and(|origin| {
        origin.split_once("://").is_none_or(|(_, host)| Some(host) != value(header::HOST))
    })
}
