#nullable enable
// What a room and the services tell of themselves.

using System.Collections.Generic;
using System.Linq;

namespace Tickwire
{
    /// <summary>How a client stands with its room.</summary>
    public enum Status
    {
        /// <summary>It has no seat yet.</summary>
        Joining,

        /// <summary>It is playing.</summary>
        Joined,

        /// <summary>The link is lost, and the seat is held.</summary>
        Reconnecting,

        /// <summary>The seat is gone for good.</summary>
        Closed,
    }

    /// <summary>How packets reach a room.</summary>
    public enum RoomPath
    {
        /// <summary>The server runs it.</summary>
        Server,

        /// <summary>Through the server, to its host.</summary>
        Relay,

        /// <summary>Straight to its host.</summary>
        Direct,

        /// <summary>This machine runs it.</summary>
        Local,
    }

    /// <summary>Who is in a room, at one moment.</summary>
    public sealed class Lobby
    {
        private readonly Value all;

        internal Lobby(Value all)
        {
            this.all = all;
            Members = all["members"].AsList().Select(member => new Member(member)).ToArray();
        }

        /// <summary>The short code by which others can join.</summary>
        public string Code => all["code"].AsString();

        /// <summary>The room's name.</summary>
        public string? Name => all["name"].AsStringOrNull();

        /// <summary>Whether it stays out of lists.</summary>
        public bool IsPrivate => all["private"].AsBool();

        /// <summary>False while the room waits for its host.</summary>
        public bool HasStarted => all["started"].AsBool();

        /// <summary>The player who may start and kick.</summary>
        public long? Host => all["host"].AsId();

        /// <summary>In a world of zones, the one that the members are in.</summary>
        public string? Zone => all["zone"].AsStringOrNull();

        /// <summary>Players and spectators.</summary>
        public IReadOnlyList<Member> Members { get; }
    }

    /// <summary>A player or a spectator.</summary>
    public sealed class Member
    {
        private readonly Value all;

        internal Member(Value all) => this.all = all;

        /// <summary>Their seat.</summary>
        public long Id => all["id"].AsLong();

        /// <summary>It can hold markup, so show it as plain text.</summary>
        public string Name => all["name"].AsString();

        /// <summary>Whether they have said that they are.</summary>
        public bool IsReady => all["ready"].AsBool();

        /// <summary>False while their seat is held for them.</summary>
        public bool IsConnected => all["connected"].AsBool();

        /// <summary>Whether they only watch.</summary>
        public bool IsSpectator => all["spectator"].AsBool();
    }

    /// <summary>A line of chat. It can hold markup, so show it as plain text.</summary>
    public readonly struct ChatLine
    {
        internal ChatLine(long from, string name, string text) => (From, Name, Text) = (from, name, text);

        /// <summary>The member who said it.</summary>
        public long From { get; }

        /// <summary>Their name.</summary>
        public string Name { get; }

        /// <summary>What they said.</summary>
        public string Text { get; }
    }

    /// <summary>A public room.</summary>
    public sealed class Listing
    {
        private readonly Value all;

        internal Listing(Value all) => this.all = all;

        /// <summary>The name of its game.</summary>
        public string Game => all["game"].AsString();

        /// <summary>For <see cref="JoinOptions.Code"/>.</summary>
        public string Code => all["code"].AsString();

        /// <summary>Its name.</summary>
        public string? Name => all["name"].AsStringOrNull();

        /// <summary>How many seats are taken.</summary>
        public int Players => all["players"].AsInt();

        /// <summary>How many it has.</summary>
        public int MaxPlayers => all["maxPlayers"].AsInt();

        /// <summary>How many watch.</summary>
        public int Spectators => all["spectators"].AsInt();

        /// <summary>False while it waits for its host.</summary>
        public bool HasStarted => all["started"].AsBool();

        /// <summary>Whether it would take another player.</summary>
        public bool IsJoinable => all["joinable"].AsBool();

        /// <summary>Whether a player's machine runs it.</summary>
        public bool IsHosted => all["hosted"].AsBool();
    }

    /// <summary>The network's figures. Times are in milliseconds, and rates cover the last whole second.</summary>
    public readonly struct Stats
    {
        internal Stats(Value all)
        {
            (Tick, Frames, Updates) = (all["tick"].AsLong(), all["frames"].AsLong(), all["updates"].AsLong());
            (RoundTrip, Delay) = (all["roundTrip"].AsDouble(), all["delay"].AsDouble());
            (Buffered, Guessed, StarvedUpdates) = (all["buffered"].AsInt(), all["guessed"].AsInt(), all["starvedUpdates"].AsLong());
            (Corrections, Rollbacks, Bytes) = (all["corrections"].AsLong(), all["rollbacks"].AsLong(), all["bytes"].AsLong());
            (CorrectionsPerSecond, BytesPerSecond) = (all["correctionsPerSecond"].AsDouble(), all["bytesPerSecond"].AsDouble());
        }

        /// <summary>The tick that others' entities are drawn from.</summary>
        public long Tick { get; }

        /// <summary>It includes the wait for the server's next frame.</summary>
        public double RoundTrip { get; }

        /// <summary>How far behind the newest frame others are drawn. For a peer, its input delay.</summary>
        public double Delay { get; }

        /// <summary>The frames that have arrived.</summary>
        public long Frames { get; }

        /// <summary>Those that have yet to be drawn.</summary>
        public int Buffered { get; }

        /// <summary>Drawn frames.</summary>
        public long Updates { get; }

        /// <summary>Those on which others stood still, because the next frame was late.</summary>
        public long StarvedUpdates { get; }

        /// <summary>The frames that moved a smooth field away from its prediction.</summary>
        public long Corrections { get; }

        /// <summary>The times that ticks were run again.</summary>
        public long Rollbacks { get; }

        /// <summary>How far the shown tick is ahead of the last that is certain.</summary>
        public int Guessed { get; }

        /// <summary>All that have arrived.</summary>
        public long Bytes { get; }

        /// <summary>The rate of <see cref="Corrections"/>.</summary>
        public double CorrectionsPerSecond { get; }

        /// <summary>The rate of <see cref="Bytes"/>.</summary>
        public double BytesPerSecond { get; }
    }

    /// <summary>Where the room that this client runs has come apart from the server's.</summary>
    public sealed class Desync
    {
        internal Desync(long tick, long? entity, string? field, string message) => (Tick, Entity, Field, Message) = (tick, entity, field, message);

        /// <summary>The first tick that is known to differ.</summary>
        public long Tick { get; }

        /// <summary>The id of the entity that differs, if that is known.</summary>
        public long? Entity { get; }

        /// <summary>What differs, such as <c>Ship.cargo</c>, if that is known.</summary>
        public string? Field { get; }

        /// <summary>All of that in words.</summary>
        public string Message { get; }
    }
}
