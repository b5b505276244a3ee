//! Writes what you would write by hand: a struct of arguments, and a call to `Tool::new`.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::{Ident, ext::IdentExt, spanned::Spanned};

use crate::parse::{Parameter, Role, Tool};

pub fn tool(tool: Tool) -> TokenStream {
    let Tool { mut function, description, parameters, is_action, append } = tool;
    let attributes = std::mem::take(&mut function.attrs);
    let visibility = std::mem::replace(&mut function.vis, syn::Visibility::Inherited);
    let name = &function.sig.ident;
    let model_name = name.unraw().to_string();
    // Hygienic, so that it cannot clash with a parameter of the same name.
    let arguments = Ident::new("arguments", Span::mixed_site());

    let (mut state_names, mut state_types) = (Vec::new(), Vec::new());
    let (mut fields, mut helpers, mut passed) = (Vec::new(), Vec::new(), Vec::new());
    for Parameter { name, ty, role } in &parameters {
        let Role::Argument { description, default } = role else {
            state_names.push(name);
            state_types.push(ty);
            passed.push(quote!(&#name));
            continue;
        };
        let default = default.as_ref().map(|value| {
            let provider = format_ident!("default_{name}");
            helpers.push(quote!(fn #provider() -> #ty { #value }));
            let provider = provider.to_string();
            quote!(#[serde(default = #provider)])
        });
        helpers
            .push(quote_spanned!(ty.span()=> ::agent_tools::__private::check_argument::<#ty>();));
        fields.push(quote!(#[doc = #description] #default #name: #ty));
        passed.push(quote!(#arguments.#name));
    }

    let call = quote!(#name(#(#passed),*));
    let run = if function.sig.asyncness.is_some() {
        quote!(::agent_tools::__private::Output::into_result(#call.await))
    } else {
        quote!(::agent_tools::__private::run_blocking(move || #call).await)
    };
    let description = match append {
        Some(more) => quote!(::std::format!("{} {}", #description, #more)),
        None => quote!(#description),
    };
    let action = is_action.then(|| quote!(.into_action()));

    quote! {
        #(#attributes)*
        #visibility fn #name(#(#state_names: #state_types),*) -> ::agent_tools::Tool {
            #function

            #[derive(::agent_tools::__private::serde::Deserialize, ::agent_tools::__private::schemars::JsonSchema)]
            #[serde(crate = "::agent_tools::__private::serde")]
            #[schemars(crate = "::agent_tools::__private::schemars")]
            struct __Arguments { #(#fields),* }
            #(#helpers)*

            #(let #state_names = ::std::sync::Arc::new(#state_names);)*
            ::agent_tools::Tool::new(#model_name, #description, move |#arguments: __Arguments| {
                #(let #state_names = ::std::sync::Arc::clone(&#state_names);)*
                async move { #run }
            }) #action
        }
    }
}
