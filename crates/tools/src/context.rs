//! [`Context`]: what the program tells a tool about one call.

use std::{
    any::{Any, TypeId},
    fmt,
    sync::Arc,
};

use serde_json::Value;

/// The tool context: values for a call that the model can neither see nor set, such as who the user
/// is. It holds one value of each type.
///
/// ```
/// use agent_tools::{Context, tool};
///
/// struct Customer(u32);
///
/// /// List the customer's orders.
/// #[tool]
/// fn my_orders(#[context] customer: &Customer) -> String {
///     format!("Customer {} has none.", customer.0)
/// }
///
/// # #[tokio::main] async fn main() -> Result<(), agent_tools::ToolError> {
/// let (tool, context) = (my_orders(), Context::default().with(Customer(7)));
/// assert_eq!(tool.run_with(tool.decode("{}")?, context).await?, "Customer 7 has none.");
/// # Ok(()) }
/// ```
#[derive(Clone, Default)]
pub struct Context {
    values: Vec<Arc<dyn Any + Send + Sync>>,
    pub(crate) is_approved: bool,
    /// The approved terms, and the name of the tool that they are for.
    terms: Option<(String, Value)>,
}

impl Context {
    /// Adds `value`, in place of any other of its type.
    pub fn with<T: Any + Send + Sync>(mut self, value: T) -> Self {
        self.values.retain(|other| !other.is::<T>());
        self.values.push(Arc::new(value));
        self
    }

    /// Adds each value of `other`, in place of any of its type.
    pub fn with_all(mut self, other: &Self) -> Self {
        self.values.extend(other.values.iter().cloned());
        self
    }

    /// Says whether someone has approved this call. An action runs only if they have.
    ///
    /// An agent sets this for each call. Set it yourself only where you do the approving.
    pub fn with_approval(mut self, is_approved: bool) -> Self {
        self.is_approved = is_approved;
        self
    }

    /// Gives the tool of this name the [terms](crate::Tool::with_terms) that were approved. An agent
    /// does this for each call.
    pub fn with_terms(mut self, tool: &str, terms: Option<Value>) -> Self {
        self.terms = terms.map(|terms| (tool.into(), terms));
        self
    }

    pub(crate) fn terms_for(&self, tool: &str) -> Option<Value> {
        self.terms.clone().filter(|(name, _)| name == tool).map(|(_, terms)| terms)
    }

    /// The value of this type, if the program gave one.
    pub fn get<T: Any>(&self) -> Option<&T> {
        self.values.iter().rev().find_map(|value| value.downcast_ref())
    }
}

impl fmt::Debug for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Context").finish_non_exhaustive()
    }
}

/// A type that a tool takes from its context.
#[derive(Clone)]
pub(crate) struct Need {
    id: TypeId,
    pub name: &'static str,
}

impl Need {
    pub fn of<T: Any>() -> Self {
        Self { id: TypeId::of::<T>(), name: std::any::type_name::<T>() }
    }

    pub fn is_met_by(&self, context: &Context) -> bool {
        context.values.iter().any(|value| (**value).type_id() == self.id)
    }
}

/// What `#[context]` calls. The tool has checked that the value is there.
pub fn required<T: Any>(context: &Context) -> Result<&T, String> {
    context.get().ok_or_else(|| format!("the tool context has no `{}`", std::any::type_name::<T>()))
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a tool's state, because calls run on several threads at once",
    note = "put it in a mutex: `#[state] name: &Arc<Mutex<Type>>`"
)]
pub trait Shareable {
    fn share(self) -> Arc<dyn Any + Send + Sync>;
}

#[diagnostic::do_not_recommend]
impl<T: Any + Send + Sync> Shareable for T {
    fn share(self) -> Arc<dyn Any + Send + Sync> {
        Arc::new(self)
    }
}

/// What `#[state]` keeps. It hides the value's type, so that a type that threads cannot share is
/// one compile error, and not one for each place where it is used.
#[derive(Clone)]
pub struct State(Arc<dyn Any + Send + Sync>);

#[allow(missing_docs, reason = "only the macro calls these")]
impl State {
    pub fn new(value: impl Shareable) -> Self {
        Self(value.share())
    }

    pub fn get<T: Any>(&self) -> &T {
        self.0.downcast_ref().expect("the macro asks for the type that it put in")
    }
}
