//! The derive macros of Tickwire. Use them through the `tickwire` crate, which documents them.

mod attributes;
mod entity;
mod net;

use proc_macro::TokenStream;
use syn::{DeriveInput, parse_macro_input};

/// Makes a struct or enum usable as an input, command, event, timer or field.
#[proc_macro_derive(Net, attributes(net))]
pub fn derive_net(input: TokenStream) -> TokenStream {
    expand(input, net::derive)
}

/// Makes a struct a kind of entity, or a game's room-wide state.
#[proc_macro_derive(Entity, attributes(net))]
pub fn derive_entity(input: TokenStream) -> TokenStream {
    expand(input, entity::derive)
}

fn expand(
    input: TokenStream,
    derive: fn(&DeriveInput) -> syn::Result<proc_macro2::TokenStream>,
) -> TokenStream {
    let input = parse_macro_input!(input as DeriveInput);
    let output = if input.generics.params.is_empty() {
        derive(&input)
    } else {
        Err(syn::Error::new_spanned(&input.generics, "a type in a schema cannot be generic"))
    };
    output.unwrap_or_else(syn::Error::into_compile_error).into()
}
