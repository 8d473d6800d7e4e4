#nullable enable
using System;
using System.Collections;
using System.Collections.Generic;

namespace Tickwire
{
    /// <summary>An entity as this client draws it: one object for its whole life, which keeps its last values after that.</summary>
    public sealed class Entity
    {
        private readonly Room room;
        private Value[] values;
        private Listeners<Change> changed;

        internal Entity(Room room, long id, Layout layout)
        {
            this.room = room;
            Id = id;
            Layout = layout;
            values = new Value[layout.Slots.Count];
        }

        /// <summary>One of its fields has changed. Not for smooth fields.</summary>
        public event Action<Change>? Changed
        {
            add => changed.Add(value);
            remove => changed.Remove(value);
        }

        /// <summary>The room's state is 0.</summary>
        public long Id { get; }

        /// <summary>The name of its kind.</summary>
        public string Kind => Layout.Kind;

        /// <summary>The player who owns it.</summary>
        public long? Owner { get; internal set; }

        /// <summary>Whether that is this player.</summary>
        public bool IsMine => Owner == room.Player;

        internal Layout Layout { get; set; }

        /// <summary>A field, or <see cref="Value.Null"/> if this player may not see it.</summary>
        /// <exception cref="ArgumentException">Its kind has no such field.</exception>
        public Value this[string field] => Layout.Slots.TryGetValue(field, out var slot)
            ? slot < values.Length ? values[slot] : default
            : throw new ArgumentException(Lacks(field), nameof(field));

        /// <summary>Whether its kind has this field, be it null or hidden.</summary>
        public bool Has(string field) => Layout.Slots.ContainsKey(field);

        /// <summary>For people to read.</summary>
        public override string ToString() => $"{Kind} {Id}";

        internal string Lacks(string field) => $"{Kind} has no field \"{field}\" (it has: {string.Join(", ", Layout.Slots.Keys)})";

        /// <summary>Returns the old value.</summary>
        internal Value Set(string field, Value value)
        {
            var slot = Layout.SlotOf(field);
            if (values.Length < Layout.Slots.Count) Array.Resize(ref values, Layout.Slots.Count);
            var old = values[slot];
            values[slot] = value;
            return old;
        }

        internal void Draw(ref Reader floats)
        {
            var sizes = Layout.SmoothSizes;
            for (var slot = 0; slot < sizes.Length; slot++)
            {
                var drawn = floats.Floats(sizes[slot]);
                // Someone else's owner-only field has no value to update.
                if (slot < values.Length && !values[slot].IsNull) values[slot] = drawn;
            }
        }

        internal void Raise(Change change) => changed.Raise(change);
    }

    /// <summary>A field's change.</summary>
    public readonly struct Change
    {
        internal Change(Entity entity, string field, Value old, Value value) => (Entity, Field, Old, New) = (entity, field, old, value);

        /// <summary>Whose it is.</summary>
        public Entity Entity { get; }

        /// <summary>The field's name.</summary>
        public string Field { get; }

        /// <summary>What it was.</summary>
        public Value Old { get; }

        /// <summary>What it is.</summary>
        public Value New { get; }
    }

    /// <summary>An entity's passing to another owner.</summary>
    public readonly struct OwnerChange
    {
        internal OwnerChange(Entity entity, long? old) => (Entity, Old) = (entity, old);

        /// <summary>It has its new <see cref="Tickwire.Entity.Owner"/>.</summary>
        public Entity Entity { get; }

        /// <summary>Whose it was, or null for the server's.</summary>
        public long? Old { get; }
    }

    /// <summary>A live view of entities, in no order. A <c>foreach</c> over it makes no garbage.</summary>
    public sealed class EntityCollection : IReadOnlyCollection<Entity>
    {
        internal readonly Dictionary<long, Entity> ById = new Dictionary<long, Entity>();

        internal EntityCollection()
        {
        }

        /// <inheritdoc/>
        public int Count => ById.Count;

        /// <summary>The one with this id, if it is here.</summary>
        public Entity? Find(long id) => ById.TryGetValue(id, out var entity) ? entity : null;

        /// <summary>For <c>foreach</c>.</summary>
        public Enumerator GetEnumerator() => new Enumerator(this);

        IEnumerator<Entity> IEnumerable<Entity>.GetEnumerator() => ById.Values.GetEnumerator();

        IEnumerator IEnumerable.GetEnumerator() => ById.Values.GetEnumerator();

        /// <summary>For <c>foreach</c>.</summary>
        public struct Enumerator
        {
            private Dictionary<long, Entity>.Enumerator pairs;

            internal Enumerator(EntityCollection entities) => pairs = entities.ById.GetEnumerator();

            /// <inheritdoc cref="IEnumerator.Current"/>
            public Entity Current => pairs.Current.Value;

            /// <inheritdoc cref="IEnumerator.MoveNext"/>
            public bool MoveNext() => pairs.MoveNext();
        }
    }

    /// <summary>Where a kind's entities keep each field. The smooth ones come first, in the order in which they are drawn.</summary>
    internal sealed class Layout
    {
        public Layout(string kind, IReadOnlyList<Value> smooth, IReadOnlyList<Value> declared)
        {
            Kind = kind;
            SmoothSizes = new int[smooth.Count];
            foreach (var field in smooth) SmoothSizes[SlotOf(field[0].AsString())] = field[1].AsInt();
            foreach (var field in declared) SlotOf(field.AsString());
        }

        public string Kind { get; }

        public int[] SmoothSizes { get; }

        public Dictionary<string, int> Slots { get; } = new Dictionary<string, int>();

        public EntityCollection Entities { get; } = new EntityCollection();

        public int SlotOf(string field) => Slots.TryGetValue(field, out var slot) ? slot : Slots[field] = Slots.Count;
    }
}
