//! Writes what you would write by hand: a struct of arguments, and a call that makes the `Tool`.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::{Ident, ext::IdentExt, spanned::Spanned};

use crate::parse::{Parameter, Role, Tool};

pub fn tool(tool: Tool) -> TokenStream {
    let Tool { mut function, description, parameters, append, preview, second_half, .. } = tool;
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
    let (mut defaulted, mut needs, mut hidden) = (Vec::new(), Vec::new(), Vec::new());
    for Parameter { name, ty, role } in &parameters {
        match role {
            Role::State => {
                state_names.push(name);
                state_types.push(ty);
                passed.push(quote!(#name.get::<#ty>()));
            }
            Role::Context => {
                needs.push(ty);
                passed.push(quote!(#private::required::<#ty>(&#context)?));
            }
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
                continue;
            }
        }
        hidden.extend(passed.last().cloned());
    }

    // A closure that takes `input` and makes `call`, whose value `convert` turns into a `Result`.
    let closure = |input: TokenStream, call: TokenStream, convert: &TokenStream| {
        let wait = function.sig.asyncness.map(|_| quote!(.await));
        let mut run = quote!({ let #value = #call #wait; #convert });
        if wait.is_none() {
            run = quote!(#private::run_blocking(::std::boxed::Box::new(move || #run)).await);
        }
        quote!({
            #(let #state_names = #state_names.clone();)*
            move |#arguments: #input, #context: ::agent_tools::Context| {
                #(let #state_names = #state_names.clone();)*
                async move { #run }
            }
        })
    };
    let to_text = quote!({
        use #private::{AsJson as _, AsPlain as _, AsResult as _};
        (&&&#private::Returned::of(&#value)).text(#value)
    });
    let calling =
        |callee, convert| closure(quote!(__Arguments), quote!(#callee(#(#passed),*)), convert);
    let to_terms = quote!(#private::terms(#value));
    let (constructor, functions) = match second_half {
        None => (quote!(contextual_with_data), calling(quote!(#name), &to_text)),
        Some(act) => {
            let work_out = calling(quote!(#name), &to_terms);
            let act = closure(quote!(_), quote!(#act(#(#hidden,)* #arguments)), &to_text);
            (quote!(with_terms), quote!(#work_out, #act))
        }
    };
    let preview = preview.map(|preview| calling(quote!(#preview), &to_text)).into_iter();
    let description = match append {
        Some(more) => quote!(::std::format!("{} {}", #description, #more)),
        None => quote!(#description),
    };
    let action =
        tool.is_action.then(|| quote!(.into_action() #(.require_unshown_default(#defaulted))*));
    let idempotent = tool.is_idempotent.then(|| quote!(.into_idempotent()));
    let in_order = tool.is_in_order.then(|| quote!(.in_order()));

    quote! {
        #(#attributes)*
        #visibility fn #name(#(#state_names: #state_types),*) -> ::agent_tools::Tool {
            #function

            #[derive(#private::serde::Deserialize, #private::schemars::JsonSchema)]
            #[serde(crate = "::agent_tools::__private::serde")]
            #[schemars(crate = "::agent_tools::__private::schemars")]
            struct __Arguments { #(#fields),* }
            #(#helpers)*

            let #value = #description;
            #(let #state_names = #private::State::new(#state_names);)*
            ::agent_tools::Tool::#constructor(#model_name, #value, #functions)
                #action #idempotent #in_order #(.needing::<#needs>())* #(.with_preview(#preview))*
        }
    }
}
