#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;

namespace Tickwire
{
#pragma warning disable CA1822 // The library knows which room's hook is running, so this holds no state.
    /// <summary>The room whose hook is running. At any other time its members throw a <see cref="TickwireException"/>.</summary>
    /// <remarks>Control has only <see cref="Tick"/>, <see cref="DeltaTime"/>, <see cref="State"/>, <see cref="All"/>, <see cref="Find"/> and <see cref="Spawn"/>.</remarks>
    public sealed class World
    {
        internal static readonly World Current = new World();

        private World()
        {
        }

        /// <summary>The tick that is running.</summary>
        public long Tick => Ask("tick").AsLong();

        /// <summary>The length of a tick, in seconds.</summary>
        public float DeltaTime => Ask("dt").AsFloat();

        /// <summary>The room-wide state.</summary>
        public Body State => Body.Of(0);

        /// <summary>Everyone who has a seat.</summary>
        public IReadOnlyList<long> Players => Ask("players").AsList().Select(id => id.AsLong()).ToArray();

        /// <summary>The player who may start and kick.</summary>
        public long? Host => Ask("host").AsId();

        /// <summary>False while the room waits for its host.</summary>
        public bool HasStarted => Ask("hasStarted").AsBool();

        /// <summary>Every entity of a kind.</summary>
        public IReadOnlyList<Body> All(string kind) => Bodies(Ask("ids", kind));

        /// <summary>The entity with this id, if it exists.</summary>
        public Body? Find(long id) => Ask("kind", id).IsNull ? null : Body.Of(id);

        /// <summary>Every entity that a player owns.</summary>
        public IReadOnlyList<Body> OwnedBy(long player) => Bodies(Ask("ownedBy", player));

        /// <summary>Makes an entity. From control, its owner is that of the controlled one.</summary>
        public Body Spawn(string kind, Fields? fields = null, long? owner = null) =>
            Body.Of(Ask("spawn", kind, Value.Of(owner), fields ?? new Fields()).AsLong());

        /// <summary>A player's name.</summary>
        public string? NameOf(long player) => Ask("player", player)["name"].AsStringOrNull();

        /// <summary>A player's account, if they joined with one.</summary>
        public long? AccountOf(long player) => Ask("player", player)["account"].AsId();

        /// <summary>False while a player's seat is held for them.</summary>
        public bool IsConnected(long player) => Ask("player", player)["connected"].AsBool();

        /// <summary>A player's latest input.</summary>
        public Value InputOf(long player) => Ask("input", player);

        /// <summary>The fields of a kind that rewinds, by id, as this player saw them.</summary>
        public Fields AsSeenBy(long player, string kind) => Ask("seenBy", player, kind).AsFields();

        /// <summary>Has a player see what is near this entity.</summary>
        public void SetViewpoint(long player, Body? body) => Ask("setViewpoint", player, Value.Of(body?.Id));

        /// <summary>Removes a player, who is shown the message.</summary>
        public void Kick(long player, string message) => Ask("kick", player, message);

        /// <summary>Sends an event to everyone.</summary>
        public void Broadcast(Value message) => Ask("send", Value.Null, message);

        /// <summary>Sends an event to one player.</summary>
        public void Send(long player, Value message) => Ask("send", Value.List(player), message);

        /// <summary>Sends an event to those who can see this entity.</summary>
        public void SendAbout(Body body, Value message) => Ask("sendAbout", body.Id, message);

        /// <summary>Answers the command that is running with an event.</summary>
        public void Answer(Value message) => Ask("answer", message);

        /// <summary>Sets one of the declared timers, and gives what <see cref="Cancel"/> takes.</summary>
        public Value After(float seconds, Value timer) => Ask("after", seconds, timer);

        /// <summary>Stops a timer, and returns whether it had yet to fire.</summary>
        public bool Cancel(Value timer) => Ask("cancel", timer).AsBool();

        /// <summary>Calls a handler for a player. With a key, it acts once for that account, ever.</summary>
        public void Call(long player, string service, Value args = default, string? key = null) =>
            Ask("call", new Fields { ["player"] = player, ["service"] = service, ["args"] = args, ["key"] = key });

        /// <summary>The room's own chance, from 0 up to 1.</summary>
        public float Random() => Ask("random").AsFloat();

        /// <summary>Waits for the host to start again.</summary>
        public void ReturnToLobby() => Ask("returnToLobby");

        /// <summary>Ends the room.</summary>
        public void Close() => Ask("close");

        internal static Value Ask(string name, Value argument) => Ask(Native.Named(name).Write(argument));

        internal static Value Ask(string name, Value first, Value second) => Ask(Native.Named(name).List(2).Write(first).Write(second));

        internal static Value Ask(string name, Value first, Value second, Value third) =>
            Ask(Native.Named(name).List(3).Write(first).Write(second).Write(third));

        private static Value Ask(string name) => Ask(Native.Bare(name));

        private static Value Ask(Writer call) => Native.Call(Native.Scope, call).Read();

        private static Body[] Bodies(Value ids) => ids.AsList().Select(id => Body.Of(id.AsLong())).ToArray();
    }
#pragma warning restore CA1822

    /// <summary>An entity as the rules hold it. It can be kept, and used in any hook of its room.</summary>
    public sealed class Body
    {
        private const int MaxKnown = 16384;

        /// <summary>Those that were asked for lately, so that control makes no garbage.</summary>
        [ThreadStatic] private static Dictionary<long, Body>? known;

        private Body(long id) => Id = id;

        /// <summary>The same as clients know it by.</summary>
        public long Id { get; }

        /// <summary>The name of its kind, or null once it has gone.</summary>
        public string? Kind => World.Ask("kind", Id).AsStringOrNull();

        /// <summary>The player who owns it.</summary>
        public long? Owner
        {
            get => World.Ask("owner", Id).AsId();
            set => World.Ask("setOwner", Id, Value.Of(value));
        }

        /// <summary>A field. A name or a value that does not fit throws a <see cref="TickwireException"/>.</summary>
        public Value this[string field]
        {
            get => World.Ask("get", Id, field);
            set => World.Ask("set", Id, field, value);
        }

        /// <summary>Has clients draw its next place at once, and not glide there.</summary>
        public void Teleport() => World.Ask("teleport", Id);

        /// <summary>Removes it.</summary>
        public void Despawn() => World.Ask("despawn", Id);

        /// <summary>Two are equal if their ids are.</summary>
        public static bool operator ==(Body? left, Body? right) => left?.Id == right?.Id;

        /// <summary>Two differ if their ids do.</summary>
        public static bool operator !=(Body? left, Body? right) => left?.Id != right?.Id;

        /// <inheritdoc/>
        public override bool Equals(object? obj) => this == obj as Body;

        /// <inheritdoc/>
        public override int GetHashCode() => Id.GetHashCode();

        internal static Body Of(long id)
        {
            known ??= new Dictionary<long, Body>();
            if (known.TryGetValue(id, out var body)) return body;
            if (known.Count == MaxKnown) known.Clear();
            return known[id] = new Body(id);
        }
    }
}
