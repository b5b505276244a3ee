//! Writes what you would write by hand: a struct of arguments, and a call that makes the `Tool`.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::{Ident, ext::IdentExt, spanned::Spanned};

use crate::parse::{Parameter, Role, Tool};

pub fn tool(tool: Tool) -> TokenStream {
    let Tool { mut function, description, parameters, is_action, is_idempotent, append, preview } =
        tool;
    let attributes = std::mem::take(&mut function.attrs);
    let visibility = std::mem::replace(&mut function.vis, syn::Visibility::Inherited);
    let name = &function.sig.ident;
    let model_name = name.unraw().to_string();
    let private = quote!(::agent_tools::__private);
    // Hygienic, so that they cannot clash with a parameter of the same name.
    let [arguments, context, value] =
        ["arguments", "context", "value"].map(|name| Ident::new(name, Span::mixed_site()));

    let (mut state_names, mut state_types) = (Vec::new(), Vec::new());
    let (mut fields, mut helpers, mut passed) = (Vec::new(), Vec::new(), Vec::new());
    let mut defaulted = Vec::new();
    for Parameter { name, ty, role } in &parameters {
        match role {
            Role::State => {
                state_names.push(name);
                state_types.push(ty);
                passed.push(quote!(&#name));
            }
            Role::Context => passed.push(quote!(#private::required::<#ty>(&#context)?)),
            Role::OptionalContext => passed.push(quote!(#context.get::<#ty>())),
            Role::Argument { description, default } => {
                let default = default.as_ref().map(|value| {
                    let provider = format_ident!("default_{}", name.unraw());
                    helpers.push(quote!(#[allow(non_snake_case)] fn #provider() -> #ty { #value }));
                    // `None` shows as the argument's absence.
                    let is_none = quote!(#value).to_string() == "None";
                    defaulted.extend((!is_none).then(|| name.unraw().to_string()));
                    let provider = provider.to_string();
                    quote!(#[serde(default = #provider)])
                });
                helpers.push(
                    quote_spanned!(ty.span()=> ::agent_tools::__private::check_argument::<#ty>();),
                );
                fields.push(quote!(#[doc = #description] #default #name: #ty));
                passed.push(quote!(#arguments.#name));
            }
        }
    }

    // A closure that calls `callee` with the parameters, and turns what it returns into text.
    let calling = |callee: TokenStream| {
        let wait = function.sig.asyncness.map(|_| quote!(.await));
        let mut run = quote!({
            use #private::{AsJson as _, AsPlain as _, AsResult as _};
            let #value = #callee(#(#passed),*) #wait;
            (&&&#private::Returned::of(&#value)).text(#value)
        });
        if wait.is_none() {
            run = quote!(#private::run_blocking(move || #run).await);
        }
        quote!({
            #(let #state_names = ::std::sync::Arc::clone(&#state_names);)*
            move |#arguments: __Arguments, #context: ::agent_tools::Context| {
                #(let #state_names = ::std::sync::Arc::clone(&#state_names);)*
                async move { #run }
            }
        })
    };
    let run = calling(quote!(#name));
    let preview = preview.map(|preview| calling(quote!(#preview))).into_iter();
    let description = match append {
        Some(more) => quote!(::std::format!("{} {}", #description, #more)),
        None => quote!(#description),
    };
    let action = is_action.then(|| quote!(.into_action() #(.require_unshown_default(#defaulted))*));
    let idempotent = is_idempotent.then(|| quote!(.into_idempotent()));

    quote! {
        #(#attributes)*
        #visibility fn #name(#(#state_names: #state_types),*) -> ::agent_tools::Tool {
            #function

            #[derive(#private::serde::Deserialize, #private::schemars::JsonSchema)]
            #[serde(crate = "::agent_tools::__private::serde")]
            #[schemars(crate = "::agent_tools::__private::schemars")]
            struct __Arguments { #(#fields),* }
            #(#helpers)*

            #(let #state_names = ::std::sync::Arc::new(#state_names);)*
            ::agent_tools::Tool::contextual_with_data(#model_name, #description, #run)
                #action #idempotent #(.with_preview(#preview))*
        }
    }
}
