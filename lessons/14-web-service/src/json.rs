//! A JSON body. It is like axum's own, but has a time limit, and fails with a [`Problem`].

use std::time::Duration;

use axum::{
    body::to_bytes,
    extract::{FromRequest, Request},
    http::{StatusCode, header::CONTENT_TYPE},
    response::{IntoResponse, Response},
};
use serde::{Serialize, de::DeserializeOwned};
use tokio::time::timeout;

use crate::{
    limits::too_long,
    problem::{Problem, Result},
};

const MAX_BYTES: usize = 64 << 10;
const TIME_TO_ARRIVE: Duration = Duration::from_secs(30);

pub struct Json<T>(pub T);

impl<T: DeserializeOwned, S: Sync> FromRequest<S> for Json<T> {
    type Rejection = Problem;

    async fn from_request(request: Request, _: &S) -> Result<Self> {
        let late =
            |_| Problem::new(StatusCode::REQUEST_TIMEOUT, "That came too slowly. Try again.");
        let body = timeout(TIME_TO_ARRIVE, to_bytes(request.into_body(), MAX_BYTES));
        // `to_bytes` also fails if the client has gone, but then nobody reads the error.
        let body = body.await.map_err(late)?.map_err(|_| too_long())?;
        serde_json::from_slice(&body).map(Self).map_err(|error| {
            let text = format!("The body is not the right JSON: {error}.");
            Problem::new(StatusCode::BAD_REQUEST, text)
        })
    }
}

impl<T: Serialize> IntoResponse for Json<T> {
    fn into_response(self) -> Response {
        let body = serde_json::to_string(&self.0).map_err(Problem::internal);
        body.map(|body| ([(CONTENT_TYPE, "application/json")], body)).into_response()
    }
}
