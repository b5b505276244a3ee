//! Reads the function under `#[tool]`, and explains whatever cannot be a tool.

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::{
    Attribute, Error, Expr, FnArg, GenericArgument, Ident, ItemFn, Lit, Meta, Pat, PatType,
    PathArguments, Result, Type, parse::Parser,
};

pub struct Tool {
    /// The function, without the attributes on its parameters.
    pub function: ItemFn,
    pub description: String,
    pub parameters: Vec<Parameter>,
    pub is_action: bool,
    pub is_idempotent: bool,
    pub is_in_order: bool,
    /// The function that gets the approved terms, for an action in two halves.
    pub second_half: Option<Expr>,
    pub append: Option<Expr>,
    pub preview: Option<Expr>,
}

pub struct Parameter {
    pub name: Ident,
    pub ty: Type,
    pub role: Role,
}

pub enum Role {
    /// Given once by the program, and hidden from the model.
    State,
    /// Given by the program for each call, and hidden from the model.
    Context,
    /// The same, but the program may leave it out.
    OptionalContext,
    /// Given by the model in each call.
    Argument { description: String, default: Option<Box<Expr>> },
}

pub fn tool(options: TokenStream, function: TokenStream) -> Result<Tool> {
    let (mut is_action, mut is_idempotent, mut append, mut preview) = (false, false, None, None);
    let (mut is_in_order, mut second_half) = (false, None);
    let option = syn::meta::parser(|option| {
        if option.path.is_ident("action") {
            is_action = true;
            if option.input.peek(syn::Token![=]) {
                second_half = Some(option.value()?.parse()?);
            }
        } else if option.path.is_ident("in_order") {
            is_in_order = true;
        } else if option.path.is_ident("idempotent") {
            is_idempotent = true;
        } else if option.path.is_ident("append") {
            append = Some(option.value()?.parse()?);
        } else if option.path.is_ident("preview") {
            preview = Some(option.value()?.parse()?);
        } else {
            return Err(option.error(
                "write `#[tool]`, with any of `(action, action = FUNCTION, idempotent, in_order, \
                 preview = FUNCTION, append = TEXT)`",
            ));
        }
        Ok(())
    });
    option.parse2(options)?;
    if let Some(preview) = preview.as_ref().filter(|_| !is_action) {
        return refuse(preview, "a preview is for whoever approves an action: add `action`");
    }
    if let Some(preview) = preview.as_ref().filter(|_| second_half.is_some()) {
        return refuse(preview, "the approver is shown this action's terms: leave out `preview`");
    }

    let mut function: ItemFn = syn::parse2(function)?;
    let description = doc_comment(&function.attrs);
    if description.is_empty() {
        let advice = "add a `///` doc comment: the model reads it to decide when to call this tool";
        return refuse(&function.sig.ident, advice);
    }
    if !function.sig.generics.params.is_empty() {
        return refuse(
            &function.sig.generics,
            "a tool has one schema: use concrete types, not generics",
        );
    }
    let parameters = function.sig.inputs.iter_mut().map(|input| match input {
        FnArg::Typed(input) => parameter(input),
        FnArg::Receiver(receiver) => refuse(
            receiver,
            "a tool is a free function: replace `self` with `#[state] name: &Type`",
        ),
    });
    let parameters = parameters.collect::<Result<_>>()?;
    Ok(Tool {
        function,
        description,
        parameters,
        is_action,
        is_idempotent,
        is_in_order,
        second_half,
        append,
        preview,
    })
}

fn parameter(input: &mut PatType) -> Result<Parameter> {
    let attributes = std::mem::take(&mut input.attrs);
    let Pat::Ident(pattern) = &*input.pat else {
        return refuse(&input.pat, "the model sees this name: write `name: Type`, not a pattern");
    };
    let name = pattern.ident.clone();
    let (mut hidden, mut default) = (None, None);
    for attribute in &attributes {
        match attribute.path().get_ident().map(Ident::to_string).as_deref() {
            Some("doc") => {}
            Some("state") => hidden = Some(Role::State),
            Some("context") => hidden = Some(Role::Context),
            Some("default") => default = Some(attribute.parse_args()?),
            _ => {
                return refuse(
                    attribute,
                    "use only `///`, `#[default(VALUE)]`, `#[state]` or `#[context]`",
                );
            }
        }
    }
    let description = doc_comment(&attributes);
    let (ty, hidden) = match (inside_option(&input.ty), hidden) {
        (Some(inside), Some(Role::Context)) => (inside, Some(Role::OptionalContext)),
        (_, hidden) => (&*input.ty, hidden),
    };
    let (ty, role) = match (ty, hidden) {
        (Type::Reference(shared), Some(role)) if shared.mutability.is_none() => {
            (&*shared.elem, role)
        }
        (ty, Some(_)) => {
            return refuse(
                ty,
                "calls share their state: write `&Type`, with a `Mutex` inside if it changes",
            );
        }
        (ty @ Type::Path(_), None) if description.is_empty() => {
            let advice =
                format!("add a `///` doc comment above `{name}`: it tells the model what to pass");
            return refuse(ty, &advice);
        }
        (ty @ Type::Path(_), None) => (ty, Role::Argument { description, default }),
        (ty, None) => {
            let advice = "a model can pass a String, number, bool, enum or struct, or an Option or \
                          Vec of one: use one of those, or mark a value of your own with `#[state]`";
            return refuse(ty, advice);
        }
    };
    Ok(Parameter { name, ty: ty.clone(), role })
}

/// The `T` of `Option<T>`.
fn inside_option(ty: &Type) -> Option<&Type> {
    let Type::Path(path) = ty else { return None };
    let option = path.path.segments.last().filter(|last| last.ident == "Option")?;
    let PathArguments::AngleBracketed(brackets) = &option.arguments else { return None };
    let GenericArgument::Type(inside) = brackets.args.first()? else { return None };
    Some(inside)
}

/// Joins the doc comment into one line, since the source's line breaks mean nothing to the model.
fn doc_comment(attributes: &[Attribute]) -> String {
    let lines = attributes.iter().filter_map(|attribute| match &attribute.meta {
        Meta::NameValue(doc) if doc.path.is_ident("doc") => match &doc.value {
            Expr::Lit(syn::ExprLit { lit: Lit::Str(line), .. }) => Some(line.value()),
            _ => None,
        },
        _ => None,
    });
    let text = lines.collect::<Vec<_>>().join(" ");
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn refuse<T>(place: impl ToTokens, advice: &str) -> Result<T> {
    Err(Error::new_spanned(place, advice))
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_misuse_says_what_to_do() {
        for (options, function, advice) in [
            ("", "fn f() {}", "add a `///` doc comment: the model"),
            ("", "/// D\n fn f(a: String) {}", "doc comment above `a`"),
            ("", "/// D\n fn f(/** A */ a: &str) {}", "a model can pass a String"),
            ("", "/// D\n fn f(/** A */ a: (u8, u8)) {}", "a model can pass a String"),
            ("", "/// D\n fn f(a: &Catalog) {}", "with `#[state]`"),
            ("", "/// D\n fn f(#[state] a: &mut Catalog) {}", "with a `Mutex`"),
            ("", "/// D\n fn f(#[state] a: Catalog) {}", "write `&Type`"),
            ("", "/// D\n fn f(&self) {}", "replace `self`"),
            ("", "/// D\n fn f<T>(/** A */ a: T) {}", "concrete types"),
            ("", "/// D\n fn f((a, b): Pair) {}", "not a pattern"),
            ("", "/// D\n fn f(#[serde(skip)] a: u8) {}", "use only"),
            ("preview = p", "/// D\n fn f() {}", "add `action`"),
            ("action = f, preview = p", "/// D\n fn f() {}", "leave out `preview`"),
            ("name = 1", "/// D\n fn f() {}", "write `#[tool]`"),
        ] {
            let parsed = super::tool(options.parse().unwrap(), function.parse().unwrap());
            let error = parsed.err().expect(function).to_string();
            assert!(error.contains(advice), "{function}: {error}");
        }
    }
}
