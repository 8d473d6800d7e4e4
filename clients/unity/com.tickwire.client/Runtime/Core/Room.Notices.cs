#nullable enable
// A room's events, and how an update's notices become them.

using System;
using System.Collections.Generic;
using System.Threading.Tasks;

namespace Tickwire
{
    public sealed partial class Room
    {
        private readonly Dictionary<string, Layout> layouts = new Dictionary<string, Layout>();
        private readonly TaskCompletionSource<Room> joining = new TaskCompletionSource<Room>();
        private readonly Backlog<Value> events = new Backlog<Value>();
        private readonly Backlog<ChatLine> chat = new Backlog<ChatLine>();
        private readonly Queue<(string Kind, Value First, Value Second)> onceDrawn = new Queue<(string, Value, Value)>();
        private Listeners<Entity> spawned;
        private Listeners<Entity> despawned;
        private Listeners<Change> changed;
        private Listeners<OwnerChange> ownerChanged;
        private Listeners<Entity> putBack;
        private Listeners<Lobby> lobbyChanged;
        private Listeners<string> zoneChanged;
        private Listeners<Desync> desynced;
        private Listeners<Lobby> migrated;
        private Listeners<Status> statusChanged;
        private Listeners<TickwireException> closed;

        /// <summary>A copy of the update's output, since listeners make calls that replace it.</summary>
        private byte[] inbox = new byte[1024];

        /// <summary>An entity has come. A new listener is also called at once for each that exists.</summary>
        public event Action<Entity>? Spawned
        {
            add
            {
                spawned.Add(value);
                foreach (var entity in Entities) value?.Invoke(entity);
            }
            remove => spawned.Remove(value);
        }

        /// <summary>An entity has gone, or left the view.</summary>
        public event Action<Entity>? Despawned
        {
            add => despawned.Add(value);
            remove => despawned.Remove(value);
        }

        /// <summary>A field of an entity or of the state has changed. Not for smooth fields.</summary>
        public event Action<Change>? Changed
        {
            add => changed.Add(value);
            remove => changed.Remove(value);
        }

        /// <summary>An entity has another owner.</summary>
        public event Action<OwnerChange>? OwnerChanged
        {
            add => ownerChanged.Add(value);
            remove => ownerChanged.Remove(value);
        }

        /// <summary>The server has overruled a move. Go on from where the entity now is.</summary>
        public event Action<Entity>? PutBack
        {
            add => putBack.Add(value);
            remove => putBack.Remove(value);
        }

        /// <summary>One of the game's events. They wait for their first listener.</summary>
        public event Action<Value>? EventReceived
        {
            add => events.Add(value);
            remove => events.Remove(value);
        }

        /// <summary>A line of chat. They wait for their first listener.</summary>
        public event Action<ChatLine>? ChatReceived
        {
            add => chat.Add(value);
            remove => chat.Remove(value);
        }

        /// <summary>The <see cref="Lobby"/> is another.</summary>
        public event Action<Lobby>? LobbyChanged
        {
            add => lobbyChanged.Add(value);
            remove => lobbyChanged.Remove(value);
        }

        /// <summary>The player has moved to the zone of this name, and <see cref="Player"/> has changed.</summary>
        public event Action<string>? ZoneChanged
        {
            add => zoneChanged.Add(value);
            remove => zoneChanged.Remove(value);
        }

        /// <summary>This client's room has come apart from the server's.</summary>
        public event Action<Desync>? Desynced
        {
            add => desynced.Add(value);
            remove => desynced.Remove(value);
        }

        /// <summary>The room has passed to another host, and may have gone back a second or so.</summary>
        public event Action<Lobby>? Migrated
        {
            add => migrated.Add(value);
            remove => migrated.Remove(value);
        }

        /// <summary>The <see cref="Status"/> is another.</summary>
        public event Action<Status>? StatusChanged
        {
            add => statusChanged.Add(value);
            remove => statusChanged.Remove(value);
        }

        /// <summary>The seat is gone for good, for this reason.</summary>
        public event Action<TickwireException>? Closed
        {
            add => closed.Add(value);
            remove => closed.Remove(value);
        }

        void IUpdated.Update()
        {
            if (IsCancelled) Dispose();
            if (Status == Status.Closed) return;
            Reader notices;
            try
            {
                var output = handle.Call(Native.Bare("update")).Rest;
                if (output.Length > inbox.Length) inbox = new byte[output.Length * 2];
                output.CopyTo(inbox);
                notices = new Reader(inbox.AsSpan(0, output.Length));
                if (!handle.IsClosed && HasNews(notices)) ReadSeat();
            }
            catch (TickwireException failure)
            {
                Close(failure);
                return;
            }
            // A hook or a listener may dispose the room at any point.
            for (var left = notices.Enter(); left > 0 && !handle.IsClosed; left--) Apply(ref notices);
            if (!handle.IsClosed) Draw();
            if (Status == Status.Joined && !joining.Task.IsCompleted)
            {
                cancelling.Dispose();
                joining.SetResult(this);
            }
            while (!handle.IsClosed && onceDrawn.TryDequeue(out var next)) Deliver(next.Kind, next.First, next.Second);
        }

        /// <summary>Whether the seat must be read again. That is done first, since it says how to read a spawn.</summary>
        private static bool HasNews(Reader notices)
        {
            for (var left = notices.Enter(); left > 0; left--)
            {
                var pairs = notices.Enter();
                if (notices.Next().AsString() is "status" or "lobby" or "zone" or "migrate" or "close") return true;
                notices.Skip(2 * (pairs - 1));
            }
            return false;
        }

        private void ReadSeat()
        {
            var seat = handle.Call("seat");
            // It closes only with the notice that has the reason.
            if (Parse<Status>(seat["status"]) is var status and not Status.Closed) Status = status;
            Player = seat["player"].AsId() ?? Player;
            Ticket = seat["ticket"].AsStringOrNull();
            IsPredicting = seat["predicting"].AsBool();
            Transport = seat["transport"].IsNull ? (Transport?)null : Parse<Transport>(seat["transport"]);
            Netcode = seat["netcode"].IsNull ? (Netcode?)null : Parse<Netcode>(seat["netcode"]);
            if (!seat["lobby"].IsNull) Lobby = new Lobby(seat["lobby"]);
            if (!seat["tickRate"].IsNull) TickRate = seat["tickRate"].AsInt();
            if (seat["smooth"].IsNull) return;
            Fields? declared = null;
            foreach (var (kind, smooth) in seat["smooth"].AsFields().Pairs)
            {
                if (layouts.ContainsKey(kind.AsString())) continue;
                declared ??= handle.Call("fields").AsFields();
                layouts[kind.AsString()] = new Layout(kind.AsString(), smooth.AsList(), declared[kind].AsList());
            }
        }

        private void Apply(ref Reader notice)
        {
            var count = notice.Enter() - 1;
            var kind = notice.Next().AsString();
            var first = count > 0 ? notice.Next() : default;
            var second = count > 1 ? notice.Next() : default;
            var third = count > 2 ? notice.Next() : default;
            var fourth = count > 3 ? notice.Next() : default;
            notice.Skip(2 * (count - 4));
            switch (kind)
            {
                case "change" when Find(first.AsLong()) is { } entity:
                    var change = new Change(entity, second.AsString(), entity.Set(second.AsString(), third), third);
                    entity.Raise(change);
                    changed.Raise(change);
                    break;
                case "spawn":
                    Spawn(first.AsLong(), second.AsString(), third.AsId(), fourth.AsFields());
                    break;
                case "despawn" when Entities.ById.Remove(first.AsLong(), out var entity):
                    entity.Layout.Entities.ById.Remove(entity.Id);
                    despawned.Raise(entity);
                    break;
                case "owner" when Find(first.AsLong()) is { } entity:
                    var old = entity.Owner;
                    entity.Owner = second.AsId();
                    ownerChanged.Raise(new OwnerChange(entity, old));
                    break;
                case "event":
                    events.Raise(first);
                    break;
                case "chat":
                    chat.Raise(new ChatLine(first.AsLong(), second.AsString(), third.AsString()));
                    break;
                case "desync":
                    Loop.Warn($"this client has come apart from its room: {fourth.AsString()}");
                    desynced.Raise(new Desync(first.AsLong(), second.AsId(), third.AsStringOrNull(), fourth.AsString()));
                    break;
                case "lobby":
                    lobbyChanged.Raise(Lobby);
                    break;
                case "migrate":
                    migrated.Raise(Lobby);
                    break;
                case "status":
                    statusChanged.Raise(Status);
                    break;
                case "answer" or "refusal" or "putBack" or "zone" or "close":
                    onceDrawn.Enqueue((kind, first, second));
                    break;
            }
        }

        private void Deliver(string kind, Value first, Value second)
        {
            switch (kind)
            {
                case "answer" or "refusal":
                    requests.Settle(first.AsLong(), second, kind == "refusal");
                    break;
                case "putBack" when Find(first.AsLong()) is { } entity:
                    putBack.Raise(entity);
                    break;
                case "zone":
                    zoneChanged.Raise(first.AsString());
                    break;
                case "close":
                    Close(TickwireException.Of(first));
                    break;
            }
        }

        private Entity? Find(long id) => id == 0 ? State : Entities.Find(id);

        private void Spawn(long id, string kind, long? owner, Fields fields)
        {
            // A room that closed in the update that joined it has no schema to tell of.
            if (!layouts.TryGetValue(kind, out var layout)) return;
            var entity = id == 0 ? State : new Entity(this, id, layout);
            (entity.Layout, entity.Owner) = (layout, owner);
            foreach (var (field, value) in fields.Pairs) entity.Set(field.AsString(), value);
            if (id == 0) return;
            Entities.ById[id] = layout.Entities.ById[id] = entity;
            spawned.Raise(entity);
        }

        private void Draw()
        {
            for (var all = Native.Smooth(handle.Number); !all.IsAtEnd;)
            {
                var entity = Find(all.Int64());
                var floats = new Reader(all.Take(4 * all.Int32()));
                entity?.Draw(ref floats);
            }
        }

        private void Close(TickwireException reason)
        {
            Status = Status.Closed;
            Loop.Remove(this);
            if (joining.TrySetException(reason))
            {
                // Nobody has been given this room, so nobody else can free it.
                Dispose();
                return;
            }
            statusChanged.Raise(Status);
            closed.Raise(reason);
            requests.FailAll(reason);
        }
    }
}
