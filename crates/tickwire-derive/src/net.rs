//! `#[derive(Net)]`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Data, DataEnum, DeriveInput, Expr, Ident, ext::IdentExt};

use crate::attributes::{Field, Place, each_option};

pub fn derive(input: &DeriveInput) -> syn::Result<TokenStream> {
    each_option(&input.attrs, |option| Err(option.error("this belongs on a field or variant")))?;
    match &input.data {
        Data::Struct(data) => {
            Ok(for_struct(&input.ident, &Field::parse_all(&data.fields, Place::Struct)?))
        }
        Data::Enum(data) if !data.variants.is_empty() => for_enum(&input.ident, data),
        _ => Err(syn::Error::new_spanned(
            &input.ident,
            "expected a struct, or an enum with variants",
        )),
    }
}

/// The code for one struct or variant.
struct Shape {
    pattern: TokenStream,
    describe: TokenStream,
    write: TokenStream,
    read: TokenStream,
    round: TokenStream,
}

impl Shape {
    fn new(path: &TokenStream, fields: &[Field]) -> Self {
        let members: Vec<_> = fields.iter().map(|field| &field.member).collect();
        let bindings: Vec<_> = fields.iter().map(|field| &field.binding).collect();
        let hints: Vec<_> = fields.iter().map(Field::hints).collect();
        let descriptions = fields.iter().map(Field::description);
        let rounds = fields.iter().filter(|field| !field.server_only).map(|field| {
            let (binding, hints) = (&field.binding, field.hints());
            quote!(::tickwire::Net::round_to_wire(#binding, #hints);)
        });
        Self {
            pattern: quote!(#path { #(#members: #bindings),* }),
            describe: quote!(::std::vec![#(#descriptions),*]),
            write: quote!(#(::tickwire::Net::write_words(#bindings, #hints, sink);)*),
            read: quote!(#path { #(#members: ::tickwire::Net::read_words(#hints, source)),* }),
            round: quote!(#(#rounds)*),
        }
    }
}

pub fn for_struct(name: &Ident, fields: &[Field]) -> TokenStream {
    let Shape { pattern, describe, write, read, round } = Shape::new(&quote!(Self), fields);
    let types = fields.iter().map(|field| &field.ty);
    implement(
        name,
        &quote!(true #(&& <#types as ::tickwire::Net>::FIXED_WIDTH)*),
        &quote!(::tickwire::dynamic::Type::Struct(#describe)),
        &quote!(let #pattern = self; #write),
        &read,
        &quote!(let #pattern = self; #round),
    )
}

fn for_enum(name: &Ident, data: &DataEnum) -> syn::Result<TokenStream> {
    let count = data.variants.len();
    let (mut variants, mut writes, mut reads, mut rounds) = (vec![], vec![], vec![], vec![]);
    for (index, variant) in data.variants.iter().enumerate() {
        let mut rate = TokenStream::new();
        each_option(&variant.attrs, |option| {
            if !option.path.is_ident("rate") {
                return Err(option.error("expected `rate`"));
            }
            let per_second: Expr = option.value()?.parse()?;
            rate = quote!(.rate((#per_second) as f32));
            Ok(())
        })?;
        let ident = &variant.ident;
        let label = ident.unraw().to_string();
        let fields = Field::parse_all(&variant.fields, Place::Variant)?;
        let Shape { pattern, describe, write, read, round } =
            Shape::new(&quote!(Self::#ident), &fields);
        variants.push(quote!(::tickwire::dynamic::Variant::new(#label, #describe) #rate));
        writes.push(quote!(#pattern => { sink.word(#index as i32); #write }));
        reads.push(if index + 1 < count { quote!(#index => #read,) } else { quote!(_ => #read,) });
        rounds.push(quote!(#pattern => { #round }));
    }
    let fixed_width = data.variants.iter().all(|variant| variant.fields.is_empty());
    Ok(implement(
        name,
        &quote!(#fixed_width),
        &quote!(::tickwire::dynamic::Type::Enum(::std::vec![#(#variants),*])),
        &quote!(match self { #(#writes)* }),
        &quote!(match source.choice(#count) { #(#reads)* }),
        &quote!(match self { #(#rounds)* }),
    ))
}

fn implement(
    name: &Ident,
    fixed_width: &TokenStream,
    describe: &TokenStream,
    write: &TokenStream,
    read: &TokenStream,
    round: &TokenStream,
) -> TokenStream {
    let hints = quote!(_: &::tickwire::derive::Hints);
    quote! {
        #[automatically_derived]
        #[allow(unused_variables, clippy::all)]
        impl ::tickwire::Net for #name {
            const FIXED_WIDTH: bool = #fixed_width;

            fn describe(#hints, depth: usize) -> ::tickwire::dynamic::Type { #describe }

            #[inline]
            fn write_words<S: ::tickwire::derive::Sink>(&self, #hints, sink: &mut S) { #write }

            #[inline]
            fn read_words<S: ::tickwire::derive::Source>(#hints, source: &mut S) -> Self { #read }

            #[inline]
            fn round_to_wire(&mut self, #hints) { #round }
        }
    }
}
