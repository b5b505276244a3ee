//! A JSON body, in a request or a response. It is like axum's own, but fails with a [`Problem`].

use axum::{
    body::to_bytes,
    extract::{FromRequest, Request},
    http::{StatusCode, header::CONTENT_TYPE},
    response::{IntoResponse, Response},
};
use serde::{Serialize, de::DeserializeOwned};

use super::{
    limits::{MAX_BODY_BYTES, too_long},
    problem::{Problem, Result},
};

pub struct Json<T>(pub T);

impl<T: DeserializeOwned, S: Sync> FromRequest<S> for Json<T> {
    type Rejection = Problem;

    async fn from_request(request: Request, _: &S) -> Result<Self> {
        // This also fails if the client has gone, but then nobody reads the error.
        let body = to_bytes(request.into_body(), MAX_BODY_BYTES).await.map_err(|_| too_long())?;
        serde_json::from_slice(&body).map(Self).map_err(|error| {
            Problem::new(
                StatusCode::BAD_REQUEST,
                format!("The body is not the right JSON: {error}."),
            )
        })
    }
}

impl<T: Serialize> IntoResponse for Json<T> {
    fn into_response(self) -> Response {
        let body = serde_json::to_string(&self.0).map_err(Problem::internal);
        body.map(|body| ([(CONTENT_TYPE, "application/json")], body)).into_response()
    }
}
