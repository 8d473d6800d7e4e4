//! Reading the scene, by name or as Rust types.

use std::any::TypeId;
use std::cell::RefCell;
use std::fmt;

use super::scene::{Context, Shown};
use super::{Client, Notice};
use crate::data::{RowReader, Value};
use crate::schema::{Field, Schema, Visibility};
use crate::{Entity, EntityId, Game, PlayerId};

/// An entity as it is to be drawn now.
#[derive(Clone, Copy)]
pub struct EntityView<'a> {
    shown: &'a Shown,
    context: Context<'a>,
}

impl<'a> EntityView<'a> {
    pub(super) fn new(shown: &'a Shown, context: Context<'a>) -> Self {
        Self { shown, context }
    }

    /// Its id.
    pub fn id(self) -> EntityId {
        self.shown.id
    }

    /// The name of its kind.
    pub fn kind(self) -> &'a str {
        self.context.schema.kinds[self.shown.kind].name()
    }

    /// Its owner, or `None` for the server.
    pub fn owner(self) -> Option<PlayerId> {
        self.shown.row.as_ref().stamp().owner
    }

    /// Whether this client's player owns it.
    pub fn is_mine(self) -> bool {
        self.owner() == Some(self.context.player)
    }

    /// A field, unless there is none or it is hidden from this client.
    pub fn field(self, name: &str) -> Option<Value> {
        self.each_field().find(|(field, _)| field.name() == name).map(|(_, value)| value)
    }

    /// A struct of all the fields that this client may see.
    pub fn fields(self) -> Value {
        Value::Struct(self.each_field().map(|(field, value)| (field.name.clone(), value)).collect())
    }

    /// The components of its smooth fields, in order.
    #[doc(hidden)]
    pub fn smooth_parts(self) -> &'a [f32] {
        self.shown.drawn()
    }

    fn each_field(self) -> impl Iterator<Item = (&'a Field, Value)> {
        let layout = &self.context.layouts[self.shown.kind];
        let values = self.shown.row.as_ref().drawn_values(layout, self.shown.drawn());
        values.filter(move |(field, _)| self.is_mine() || !field.is_owner_only())
    }

    pub(super) fn spawned(self) -> Notice {
        let kind = self.context.schema.kinds[self.shown.kind].name.clone();
        Notice::Spawned { entity: self.id(), kind, owner: self.owner(), fields: self.fields() }
    }

    pub(super) fn despawned(self) -> Notice {
        let kind = self.context.schema.kinds[self.shown.kind].name.clone();
        Notice::Despawned { entity: self.id(), kind, fields: self.fields() }
    }

    fn read<T: Entity>(self) -> T {
        T::read_row(&mut RowReader::new(self.shown.row.as_ref(), Some(self.shown.drawn())))
    }
}

impl fmt::Debug for EntityView<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} {:?}", self.kind(), self.id(), self.fields())
    }
}

/// Which of the server's kinds each Rust type is, if any.
#[derive(Default)]
pub(super) struct KindCache(RefCell<Vec<(TypeId, Option<usize>)>>);

impl KindCache {
    fn kind_of<T: Entity>(&self, schema: &Schema) -> Option<usize> {
        let mut known = self.0.borrow_mut();
        if let Some((_, kind)) = known.iter().find(|(id, _)| *id == TypeId::of::<T>()) {
            return *kind;
        }
        let mut ours = T::describe_kind();
        ours.fields.retain(|field| field.visibility != Visibility::Server);
        let kind = schema.kinds.iter().position(|k| k.name == ours.name && k.fields == ours.fields);
        known.push((TypeId::of::<T>(), kind));
        kind
    }
}

/// The room as it is to be drawn, as of the last update. A Rust type matches the server's kind of the
/// same name and fields. Fields that are hidden from this client are blank.
impl Client {
    /// Every entity but the room-wide state, in order of id.
    pub fn entities(&self) -> impl Iterator<Item = EntityView<'_>> {
        self.views().filter(|view| view.id() != EntityId::ROOM)
    }

    /// One entity. [`EntityId::ROOM`] is the room-wide state.
    pub fn entity(&self, id: EntityId) -> Option<EntityView<'_>> {
        let seat = self.seat.as_ref()?;
        Some(EntityView::new(seat.scene.get(id)?, seat.context()))
    }

    /// The room-wide state.
    pub fn game<G: Game>(&self) -> Option<G> {
        self.get(EntityId::ROOM)
    }

    /// An entity, if it exists and is a `T`.
    pub fn get<T: Entity>(&self, id: EntityId) -> Option<T> {
        let kind = self.kind_of::<T>()?;
        self.entity(id).filter(|view| view.shown.kind == kind).map(EntityView::read)
    }

    /// Every `T`, in order of id.
    pub fn iter<T: Entity>(&self) -> impl Iterator<Item = (EntityId, T)> {
        self.views_of::<T>().map(|view| (view.id(), view.read()))
    }

    /// The first `T` that this client's player owns, such as their avatar.
    pub fn mine<T: Entity>(&self) -> Option<(EntityId, T)> {
        self.views_of::<T>().find(|view| view.is_mine()).map(|view| (view.id(), view.read()))
    }

    fn views(&self) -> impl Iterator<Item = EntityView<'_>> {
        self.seat.iter().flat_map(|seat| {
            seat.scene.entities.iter().map(|shown| EntityView::new(shown, seat.context()))
        })
    }

    fn views_of<T: Entity>(&self) -> impl Iterator<Item = EntityView<'_>> {
        let kind = self.kind_of::<T>();
        self.views().filter(move |view| Some(view.shown.kind) == kind)
    }

    fn kind_of<T: Entity>(&self) -> Option<usize> {
        self.kinds.kind_of::<T>(self.schema()?)
    }
}
