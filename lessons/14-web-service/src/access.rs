//! Who may do what. A handler that takes one of these arguments runs only for the right person.

use agent_loop::Run;
use axum::{
    extract::{FromRequestParts, Path},
    http::{StatusCode, request::Parts},
};
use support_desk::orders::Customer;

use crate::{
    desk::Desk,
    problem::{Problem, Result},
    sign_in::Who,
};

pub struct Staff;

/// The conversation that the address names, which belongs to the customer who is asking.
pub struct Own {
    pub customer: Customer,
    pub name: String,
    pub run: Run,
}

impl FromRequestParts<Desk> for Staff {
    type Rejection = Problem;

    async fn from_request_parts(request: &mut Parts, desk: &Desk) -> Result<Self> {
        match Who::from_request_parts(request, &desk.db).await? {
            Who::Staff => Ok(Self),
            _ => Err(Problem::new(StatusCode::FORBIDDEN, "Only the staff can do that.")),
        }
    }
}

impl FromRequestParts<Desk> for Customer {
    type Rejection = Problem;

    async fn from_request_parts(request: &mut Parts, desk: &Desk) -> Result<Self> {
        match Who::from_request_parts(request, &desk.db).await? {
            Who::Customer(id) => Ok(Self(id)),
            Who::Staff => Err(Problem::new(StatusCode::FORBIDDEN, "Only a customer can do that.")),
        }
    }
}

impl FromRequestParts<Desk> for Own {
    type Rejection = Problem;

    async fn from_request_parts(request: &mut Parts, desk: &Desk) -> Result<Self> {
        let customer = Customer::from_request_parts(request, desk).await?;
        let path = Path::<String>::from_request_parts(request, desk).await;
        let Path(name) = path.map_err(|_| Problem::no_conversation())?;
        match desk.load(&name).await? {
            (owner, run) if owner == customer => Ok(Self { customer, name, run }),
            _ => Err(Problem::no_conversation()),
        }
    }
}
