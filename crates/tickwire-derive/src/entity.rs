//! `#[derive(Entity)]`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Data, DataStruct, DeriveInput, Fields, ext::IdentExt};

use crate::attributes::{Field, Place, each_option};

pub fn derive(input: &DeriveInput) -> syn::Result<TokenStream> {
    let name = &input.ident;
    let Data::Struct(DataStruct { fields: fields @ (Fields::Named(_) | Fields::Unit), .. }) =
        &input.data
    else {
        return Err(syn::Error::new_spanned(name, "an entity is a struct with named fields"));
    };
    let mut marks = Vec::new();
    each_option(&input.attrs, |option| {
        let mark = &option.path;
        if !mark.is_ident("outlives_owner") && !mark.is_ident("rewinds") {
            return Err(option.error("expected `outlives_owner` or `rewinds`"));
        }
        marks.push(quote!(.#mark()));
        Ok(())
    })?;

    let fields = Field::parse_all(fields, Place::Entity)?;
    let (mut writes, mut reads, mut moves) = (vec![], vec![], vec![]);
    for field in &fields {
        let (member, hints) = (&field.member, field.hints());
        if field.server_only {
            reads.push(quote!(#member: ::tickwire::derive::blank(#hints)));
        } else {
            writes.push(quote!(row.field(&self.#member, #hints);));
            reads.push(quote!(#member: row.field(#hints)));
        }
        if field.owner_moved {
            moves.push(quote!(self.#member = ::tickwire::Net::read_words(#hints, source);));
        }
    }

    let label = name.unraw().to_string();
    let descriptions = fields.iter().map(Field::description);
    let net = crate::net::for_struct(name, &fields);
    Ok(quote! {
        #net

        #[automatically_derived]
        #[allow(unused_variables, clippy::all)]
        impl ::tickwire::Entity for #name {
            fn describe_kind() -> ::tickwire::dynamic::Kind {
                let depth = 0;
                ::tickwire::dynamic::Kind::new(#label, ::std::vec![#(#descriptions),*]) #(#marks)*
            }

            #[inline(always)]
            fn write_row<R: ::tickwire::derive::RowSink>(&self, row: &mut R) { #(#writes)* }

            #[inline]
            fn read_row(row: &mut ::tickwire::derive::RowReader<'_>) -> Self { Self { #(#reads),* } }

            fn read_move<S: ::tickwire::derive::Source>(&mut self, source: &mut S) { #(#moves)* }
        }
    })
}
