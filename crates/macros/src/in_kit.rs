//! A program that depends on `agent-kit` alone cannot name `agent_tools`.

use proc_macro2::{Group, Literal, TokenStream, TokenTree};
use quote::quote_spanned;

/// Turns each `::agent_tools` into `::agent_kit::tools`, in paths and in serde's `crate = "…"`.
pub fn repath(code: TokenStream) -> TokenStream {
    let (mut new, mut follows_colon) = (TokenStream::new(), false);
    for token in code {
        match &token {
            TokenTree::Ident(name) if follows_colon && name == "agent_tools" => {
                new.extend(quote_spanned!(name.span()=> agent_kit::tools));
            }
            TokenTree::Literal(text) if text.to_string().starts_with("\"::agent_tools::__") => {
                let path = text.to_string().replace("agent_tools", "agent_kit::tools");
                new.extend([TokenTree::from(Literal::string(path.trim_matches('"')))]);
            }
            TokenTree::Group(group) => {
                let mut inner = Group::new(group.delimiter(), repath(group.stream()));
                inner.set_span(group.span());
                new.extend([TokenTree::from(inner)]);
            }
            _ => new.extend([token.clone()]),
        }
        follows_colon = matches!(token, TokenTree::Punct(mark) if mark.as_char() == ':');
    }
    new
}
