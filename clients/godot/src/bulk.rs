//! Reading what changes on every frame: one field, or one field of a whole kind.

use godot::prelude::*;
use tickwire::EntityId;
use tickwire::client::{Client, EntityView};
use tickwire::dynamic::{Field, Kind};

use crate::variant::Shaped;

fn kind<'a>(client: &'a Client, name: &str) -> Option<&'a Kind> {
    client.schema()?.kinds().iter().find(|kind| kind.name() == name)
}

fn views<'a>(client: &'a Client, kind: &'a str) -> impl Iterator<Item = EntityView<'a>> {
    client.entities().filter(move |view| view.kind() == kind)
}

fn shaped(view: EntityView, field: &Field) -> Option<Variant> {
    Some(tickwire_embed::value::<Shaped>(&view.field(field.name())?, field.ty()).0)
}

pub(crate) fn field(client: &Client, entity: u64, name: &str) -> Option<Variant> {
    let view = client.entity(EntityId::new(entity)?)?;
    shaped(view, kind(client, view.kind())?.fields().iter().find(|field| field.name() == name)?)
}

pub(crate) fn ids(client: &Client, kind: &str) -> PackedInt64Array {
    views(client, kind).map(|view| view.id().get() as i64).collect::<Vec<_>>().into()
}

/// In the order of `ids`. A smooth field comes as a packed array, and any other as a plain one.
pub(crate) fn column(client: &Client, kind_name: &str, name: &str) -> Option<Variant> {
    let fields = kind(client, kind_name)?.fields();
    let index = fields.iter().position(|field| field.name() == name)?;
    let (views, start) = (
        views(client, kind_name),
        fields[..index].iter().map(Field::smooth_components).sum::<usize>(),
    );
    let parts = |view: EntityView| -> [f32; 4] {
        std::array::from_fn(|part| view.smooth_parts().get(start + part).copied().unwrap_or(0.0))
    };
    fn packed<T: godot::meta::PackedElement>(items: impl Iterator<Item = T>) -> Variant {
        PackedArray::from(items.collect::<Vec<_>>()).to_variant()
    }
    Some(match fields[index].smooth_components() {
        0 => views
            .map(|view| shaped(view, &fields[index]).unwrap_or_default())
            .collect::<VarArray>()
            .to_variant(),
        1 => packed(views.map(parts).map(|[x, ..]| x)),
        2 => packed(views.map(parts).map(|[x, y, ..]| Vector2::new(x, y))),
        3 => packed(views.map(parts).map(|[x, y, z, _]| Vector3::new(x, y, z))),
        _ => packed(views.map(parts).map(|[x, y, z, w]| Vector4::new(x, y, z, w))),
    })
}
