#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;

namespace Tickwire
{
    /// <summary>What a link to the server runs on.</summary>
    public enum Transport
    {
        /// <summary>TCP.</summary>
        WebSocket,

        /// <summary>QUIC's datagrams.</summary>
        WebTransport,
    }

    /// <summary>How a client runs a room of peers.</summary>
    public enum Netcode
    {
        /// <summary>It waits for everyone's inputs.</summary>
        Lockstep,

        /// <summary>It guesses them, and runs ticks again.</summary>
        Rollback,
    }

    /// <summary>Moves an entity by one tick's input. The input is valid until it returns.</summary>
    public delegate void Control(World world, Body body, Value input);

    /// <summary>How to reach a server, and what to predict by.</summary>
    public class ConnectOptions
    {
        /// <summary>Such as <c>https://play.example.com</c>. The default is <c>localhost:9000</c>.</summary>
        public string? Server { get; set; }

        /// <summary>The only one to use. The default is the best that opens.</summary>
        public Transport? Transport { get; set; }

        /// <summary>Makes the game's rules, if they are in C#. Without it, the library's Rust games are used.</summary>
        public Func<Rules>? Rules { get; set; }

        /// <summary>Predicts this player's entities, in a game whose rules this client does not have.</summary>
        public Control? Control { get; set; }

        internal ConnectOptions Copy() => (ConnectOptions)MemberwiseClone();

        internal virtual Fields Pack() => new Fields { ["server"] = Server, ["transport"] = Transport?.ToString().ToLowerInvariant() };
    }

    /// <summary>Who takes a seat, and in which room.</summary>
    public class SeatOptions : ConnectOptions
    {
        internal SeatOptions()
        {
        }

        /// <summary>The player's name.</summary>
        public string? Name { get; set; }

        /// <summary>The room's name. It is opened if there is none.</summary>
        public string? Room { get; set; }

        /// <summary>Never joins a stranger's room, and keeps one that this opens out of lists and quick joins.</summary>
        public bool Private { get; set; }

        /// <summary>For the server's admission hook.</summary>
        public string? Token { get; set; }

        /// <summary>Joins as the account that has this <see cref="Services.Secret"/>.</summary>
        public string? Secret { get; set; }

        /// <summary>In a room that a player hosts, keeps this player's address from the others.</summary>
        public bool RelayOnly { get; set; }

        internal override Fields Pack()
        {
            var all = base.Pack();
            (all["name"], all["room"], all["private"]) = (Name, Room, Private);
            (all["token"], all["secret"], all["relayOnly"]) = (Token, Secret, RelayOnly);
            return all;
        }
    }

    /// <summary>With none set, a join takes a seat in the fullest public room that has one, or in a new room.</summary>
    public sealed class JoinOptions : SeatOptions
    {
        /// <summary>The room's code.</summary>
        public string? Code { get; set; }

        /// <summary>Always a new room.</summary>
        public bool Create { get; set; }

        /// <summary>Watches a room that exists.</summary>
        public bool Spectate { get; set; }

        internal override Fields Pack()
        {
            var all = base.Pack();
            (all["code"], all["create"], all["spectate"]) = (Code, Create, Spectate);
            return all;
        }
    }

    /// <summary>For a room that runs on this machine.</summary>
    public sealed class HostOptions : SeatOptions
    {
        /// <summary>Holds the host's own inputs back by up to 500 milliseconds, for fairness.</summary>
        public int? InputDelayMs { get; set; }

        /// <summary>Runs the room on peers, which needs rules in Rust.</summary>
        public Netcode? Netcode { get; set; }

        /// <summary>Keeps the seats of players who leave, for a saved world.</summary>
        public bool Persistent { get; set; }

        /// <summary>Goes on from what <see cref="Tickwire.Room.Save"/> gave.</summary>
        public string? World { get; set; }

        /// <summary>Whether the room passes to another player when its host goes.</summary>
        public bool Migrate { get; set; } = true;

        /// <summary>Uses no server.</summary>
        public bool Alone { get; set; }

        internal override Fields Pack()
        {
            var all = base.Pack();
            (all["inputDelayMs"], all["netcode"]) = (Value.Of(InputDelayMs), Netcode?.ToString().ToLowerInvariant());
            (all["persistent"], all["world"], all["migrate"], all["alone"]) = (Persistent, World, Migrate, Alone);
            return all;
        }
    }

    /// <summary>For a <see cref="DedicatedServer"/>.</summary>
    public sealed class ServerOptions
    {
        /// <summary>Makes each room's rules. Without it, the library's Rust games are served.</summary>
        public Func<Rules>? Rules { get; set; }

        /// <summary>The address to listen on. <c>0.0.0.0</c> lets other machines in.</summary>
        public string Host { get; set; } = "127.0.0.1";

        /// <summary>0 is any that is free.</summary>
        public int Port { get; set; } = 9000;

        /// <summary>A folder of pages to serve.</summary>
        public string? Files { get; set; }

        /// <summary>The files of a certificate and of its key.</summary>
        public (string Certificate, string Key)? Tls { get; set; }

        /// <summary>The most rooms that may be open.</summary>
        public int? MaxRooms { get; set; }

        /// <summary>A folder for a database, with which it has accounts, wallets and saves.</summary>
        public string? Data { get; set; }

        /// <summary>A folder of tables to serve. It needs <see cref="Data"/>.</summary>
        public string? Tables { get; set; }

        /// <summary>Other sites whose pages may connect.</summary>
        public IList<string> AllowOrigins { get; } = new List<string>();

        /// <summary>The games that players may host through it.</summary>
        public IList<string> Hosted { get; } = new List<string>();

        /// <summary>The Rust games to run in lockstep.</summary>
        public IList<string> Lockstep { get; } = new List<string>();

        /// <summary>The Rust games to run on rollback.</summary>
        public IList<string> Rollback { get; } = new List<string>();

        internal ServerOptions Copy() => (ServerOptions)MemberwiseClone();

        internal Fields Pack() => new Fields
        {
            ["host"] = Host,
            ["port"] = Port,
            ["files"] = Files,
            ["tls"] = Tls is var (certificate, key) ? Value.List(certificate, key) : Value.Null,
            ["maxRooms"] = Value.Of(MaxRooms),
            ["data"] = Data,
            ["tables"] = Tables,
            ["allowOrigins"] = List(AllowOrigins),
            ["hosted"] = List(Hosted),
            ["lockstep"] = List(Lockstep),
            ["rollback"] = List(Rollback),
        };

        private static Value List(IList<string> names) => Value.List(names.Select(name => (Value)name));
    }
}
