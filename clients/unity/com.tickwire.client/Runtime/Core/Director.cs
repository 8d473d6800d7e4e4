#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using System.Numerics;

namespace Tickwire
{
    /// <summary>A part of the director's cycle.</summary>
    public enum DirectorPhase
    {
        /// <summary>Enemies gather.</summary>
        BuildUp,

        /// <summary>The fight is at its hardest.</summary>
        Peak,

        /// <summary>Nothing spawns.</summary>
        Rest,
    }

    /// <summary>Measures the pressure on the players, and decides when enemies and supplies appear. It needs no network and no loop.</summary>
    public sealed class Director : IDisposable
    {
        private readonly Handle handle;
        private readonly Fields status = new Fields();

        /// <summary>Takes the settings of docs/director.md by their names there, and <c>preset</c>. A table's row will do.</summary>
        public Director(Fields? settings = null) : this("create", settings ?? new Fields())
        {
        }

        private Director(string call, Value argument) => handle = new Handle(nameof(Director), "director", new Fields { [call] = argument });

        /// <summary>The present one.</summary>
        public DirectorPhase Phase => PhaseOf(Status["phase"]);

        /// <summary>From 0 to 1.</summary>
        public double Intensity => Status["intensity"].AsDouble();

        /// <summary>The most enemies that it lets live.</summary>
        public int Cap => Status["cap"].AsInt();

        /// <summary>The enemies that it counts as living. Set this before each update, or else call <see cref="Died"/>.</summary>
        public int Living
        {
            get => Status["living"].AsInt();
            set => handle.Call("living", value);
        }

        /// <summary>A copy of all its settings.</summary>
        public Fields Settings => handle.Call("settings").AsFields();

        /// <summary><c>history</c>, <c>maxIntensity</c>, <c>meanIntensity</c> and <c>timeIn</c>.</summary>
        public Fields Telemetry => handle.Call("telemetry").AsFields();

        private Value Status => handle.Call(Native.Bare("status")).ReadInto(status);

        /// <summary>Goes on from what <see cref="Save"/> gave.</summary>
        public static Director Restore(string saved) => new Director("restore", saved);

        /// <summary>Lets time pass, and gives the decision that has fallen due, if one has.</summary>
        public Decision? Update(double seconds, IReadOnlyList<DirectedPlayer> players)
        {
            var call = Native.Named("update").Map(2).Pair("seconds", seconds).Write("players").List(players.Count);
            for (var index = 0; index < players.Count; index++)
            {
                var it = players[index];
                call.Map(4).Pair("id", it.Id).Pair("health", it.Health).Pair("maxHealth", it.MaxHealth).Pair("term", it.Term);
            }
            return handle.Call(call).Read() is { IsNull: false } decision ? new Decision(decision) : null;
        }

        /// <summary>Tells it that a player was hurt.</summary>
        public void Damaged(long player = 0) => handle.Call("damaged", player);

        /// <summary>Tells it that enemies died, or could not be spawned.</summary>
        public void Died(int enemies = 1) => handle.Call("died", enemies);

        /// <summary>Changes only these settings.</summary>
        public void Set(Fields settings) => handle.Call("set", settings);

        /// <summary>The candidates that nobody can see, and whose distance to the nearest player is within the band, in the seed's order.</summary>
        public IEnumerable<Vector3> SpawnPoints(
            IReadOnlyList<Vector3> candidates, IReadOnlyList<Vector3> players, float near, float far, ulong seed,
            Func<Vector3, Vector3, bool>? canSee = null)
        {
            static Value Points(IReadOnlyList<Vector3> all) => Value.List(all.Select(it => Value.List(it.X, it.Y, it.Z)));
            var query = new Fields { ["candidates"] = Points(candidates), ["players"] = Points(players), ["band"] = Value.List(near, far), ["seed"] = seed };
            return handle.Call("spawnPoints", query).AsList()
                .Select(index => candidates[index.AsInt()])
                .Where(point => canSee is null || !players.Any(player => canSee(player, point)));
        }

        /// <summary>All of it, as JSON.</summary>
        public string Save() => handle.Call("save").AsString();

        /// <summary>Frees it. Calls then throw <see cref="ObjectDisposedException"/>.</summary>
        public void Dispose() => handle.Dispose();

        internal static DirectorPhase PhaseOf(Value name) =>
            name == "peak" ? DirectorPhase.Peak : name == "rest" ? DirectorPhase.Rest : DirectorPhase.BuildUp;
    }

    /// <summary>A player as they are now.</summary>
    public readonly struct DirectedPlayer
    {
        /// <summary>Describes one.</summary>
        public DirectedPlayer(long id, double health, double maxHealth = 100, double term = 0) =>
            (Id, Health, MaxHealth, Term) = (id, health, maxHealth, term);

        /// <summary>Any number that is not negative.</summary>
        public long Id { get; }

        /// <summary>What is left.</summary>
        public double Health { get; }

        /// <summary>Above 0.</summary>
        public double MaxHealth { get; }

        /// <summary>What the game adds to their intensity.</summary>
        public double Term { get; }
    }

    /// <summary>What the director asks for.</summary>
    public sealed class Decision
    {
        private readonly Value all;

        internal Decision(Value all)
        {
            this.all = all;
            Supplies = all["supplies"].AsList().Select(it => new Supply(it["kind"].AsString(), it["player"].AsLong())).ToArray();
        }

        /// <summary>Since the director began.</summary>
        public double Seconds => all["time"].AsDouble();

        /// <summary>From 0 to 1.</summary>
        public double Intensity => all["intensity"].AsDouble();

        /// <summary>The phase after it.</summary>
        public DirectorPhase Phase => Director.PhaseOf(all["phase"]);

        /// <summary>How many enemies to spawn.</summary>
        public int Spawn => all["spawn"].AsInt();

        /// <summary>What to drop.</summary>
        public IReadOnlyList<Supply> Supplies { get; }
    }

    /// <summary>Something that the director asks to have dropped.</summary>
    public readonly struct Supply
    {
        internal Supply(string kind, long player) => (Kind, Player) = (kind, player);

        /// <summary>It is <c>ammo</c> or <c>medkit</c>.</summary>
        public string Kind { get; }

        /// <summary>Whom to drop it near.</summary>
        public long Player { get; }
    }
}
