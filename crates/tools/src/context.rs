//! [`Context`]: what the program tells a tool about one call.

use std::{any::Any, fmt, sync::Arc};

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

/// What `#[context]` calls.
pub fn required<T: Any>(context: &Context) -> Result<&T, String> {
    context.get().ok_or_else(|| {
        let name = std::any::type_name::<T>();
        format!("the program gave this call no `{name}` in its context, so the tool cannot run.")
    })
}
