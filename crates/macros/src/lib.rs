//! The `#[tool]` attribute. Use it through `agent-tools`, which has its examples: the code that it
//! writes names that crate.
//!
//! `parse` reads the function, and explains any misuse. `expand` writes the tool.

mod expand;
mod in_kit;
mod parse;

use proc_macro::TokenStream;

/// Turns a documented function into a function of the same name that returns a `Tool`.
#[proc_macro_attribute]
pub fn tool(options: TokenStream, function: TokenStream) -> TokenStream {
    parse::tool(options.into(), function.into())
        .map_or_else(syn::Error::into_compile_error, expand::tool)
        .into()
}

#[allow(missing_docs, reason = "`agent-kit` documents it, as its `tool`")]
#[proc_macro_attribute]
pub fn tool_in_kit(options: TokenStream, function: TokenStream) -> TokenStream {
    in_kit::repath(tool(options, function).into()).into()
}
