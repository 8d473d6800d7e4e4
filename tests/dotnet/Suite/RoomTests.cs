using System.Numerics;
using RaidGame;

namespace Suite;

internal static class RoomTests
{
    public static async Task APlayerSignsInRaidsChatsIsRefusedAnothersChestAndReconnects()
    {
        var server = Child.Serve();
        using var cable = new Cable(server);
        using var services = new Services(server);
        await services.GuestAsync();
        using var ann = await Room.JoinAsync("raid", new() { Server = cable.Url, Transport = Transport.WebSocket, Name = "Ann", Secret = services.Secret });
        using var bob = await Room.JoinAsync("raid", new() { Server = server, Transport = Transport.WebTransport, Name = "Bob", Code = ann.Lobby.Code });
        Equal((ann.Transport, bob.Transport, ann.Path), (Transport.WebSocket, Transport.WebTransport, RoomPath.Server));
        Equal(string.Join(' ', bob.Lobby.Members.Select(it => it.Name)), "Ann Bob");
        var listed = (await services.ListRoomsAsync("raid")).Single();
        Equal((listed.Code, listed.MaxPlayers, listed.HasStarted, listed.IsHosted), (ann.Lobby.Code, 4, false, false));

        await bob.SendAsync(new ChooseCommand { Class = Class.Mage });
        Equal(GameState.Of(bob).Party.Single(it => it.Player == bob.Player).Class, Class.Mage);
        await Refused("not_host", bob.StartAsync());
        await bob.SetReadyAsync(true);
        await ann.StartAsync();
        await Until(() => Hero.Mine(ann) is not null && bob.All(Chest.Kind).Count == 2);

        var (mine, theirs) = (Chest.Mine(bob)!.Value, (Chest)bob.All(Chest.Kind).Single(it => !it.IsMine));
        Check(mine.Boon is not null && theirs.Boon is null && theirs.Entity.Has("boon") && !theirs.Entity.Has("bon"));
        Says(Throws<ArgumentException>(() => _ = theirs.Entity["bon"]).Message, "boon");
        await Refused("not_owner", bob.SendAsync(new OpenCommand { Chest = theirs.Entity.Id }));
        var answer = (GameEvent)await bob.SendAsync(new OpenCommand { Chest = mine.Entity.Id });
        Check(answer is FoundEvent found && found.Boon == mine.Boon && mine.Open && !theirs.Open);

        await MovesWithNoWordFromTheServer(ann, new GameInput { Direction = Vector2.UnitX }, () => Hero.Mine(ann)!.Value.Position.X);

        var (heard, statuses, hero) = (new List<string>(), new List<Status>(), ann.Mine("Hero"));
        await ann.ChatAsync("<b>你好</b>");
        bob.ChatReceived += line => heard.Add($"{line.Name}: {line.Text}");
        ann.StatusChanged += statuses.Add;
        cable.Cut();
        await Until(() => statuses.Count > 0);
        await ann.ChatAsync("back");
        await Until(() => heard.Count == 2);
        Equal(string.Join('|', heard), "Annie: <b>你好</b>|Annie: back");
        Equal(string.Join(' ', statuses), "Reconnecting Joined");
        Equal(ann.Mine("Hero"), hero);
    }

    /// <summary>Every packet is lost meanwhile, so only prediction can move it. Then the server must move it too.</summary>
    internal static async Task MovesWithNoWordFromTheServer(Room room, Value input, Func<float> place)
    {
        Check(room.IsPredicting);
        var start = place();
        room.Simulate(loss: 1);
        room.SetInput(input);
        await Until(() => place() > start + 1);
        room.Simulate();
        await Until(() => place() > start + 30);
        room.SetInput(new Fields());
        room.SetPrediction(false);
        await room.RenameAsync("Annie");
        await Until(() => !room.IsPredicting && place() > start + 10);
    }

    /// <summary>A short move ends before any correction can come, and must end where the server's does.</summary>
    internal static async Task StopsWhereTheServerDoes(Room room, Value input, Func<float> place)
    {
        room.Simulate(roundTrip: 800);
        await Until(() => room.Stats.RoundTrip > 700);
        var gaps = new List<float>();
        // An input that a busy machine makes late is a true misprediction, so there are several tries.
        while (gaps.Count < 6)
        {
            room.SetPrediction(true);
            await Task.Delay(1500);
            var start = place();
            room.SetInput(input);
            await Until(() => place() > start + 10);
            room.SetInput(new Fields());
            await Task.Delay(200);
            var predicted = place();
            room.SetPrediction(false);
            await Task.Delay(2000);
            gaps.Add(Math.Abs(place() - predicted));
            if (gaps[^1] < 0.25f) return;
        }
        throw new Exception($"the server was always elsewhere, by {string.Join(", ", gaps)}");
    }

    public static async Task AControlCallbackPredictsAGameWhoseRulesAreNotHere()
    {
        var server = Child.Serve("tickwire-fixture");
        using var plain = await Room.JoinAsync("workshop", new() { Server = server });
        Check(!plain.IsPredicting);
        using var room = await Room.JoinAsync("workshop", new()
        {
            Server = server,
            Control = (world, body, input) => body["x"] = body["x"].AsFloat() + (input["push"].AsInt() * 120 * world.DeltaTime),
        });
        await MovesWithNoWordFromTheServer(room, new Fields { ["push"] = 1 }, () => room.Mine("Walker")!["x"].AsFloat());
        await StopsWhereTheServerDoes(room, new Fields { ["push"] = 1 }, () => room.Mine("Walker")!["x"].AsFloat());
        Equal(Throws<TickwireException>(() => room.SetInput(new Fields { ["push"] = 2 })).Code, "out_of_range");
        Says(Throws<TickwireException>(() => room.SetInput(new Fields { ["push"] = float.NaN })).Message, "push");
    }

    public static async Task ListenersHearOfSpawnsChangesOwnersMovesDespawnsAndTheEnd()
    {
        var server = Child.Serve("tickwire-fixture");
        using var ann = await Room.JoinAsync("workshop", new() { Server = server });
        var heard = new List<string>();
        ann.Spawned += it => heard.Add($"+{it.Kind}");
        ann.Despawned += it => heard.Add($"-{it.Kind}");
        ann.OwnerChanged += it => heard.Add($"mine {it.Entity.IsMine}, was {it.Old == ann.Player}");
        ann.State.Changed += it => heard.Add($"{it.Field} {it.Old} {it.New}");
        ann.PutBack += it => heard.Add("back");
        using var bob = await Room.JoinAsync("workshop", new() { Server = server });
        await Until(() => ann.Entities.Count == 4);
        Equal(string.Join(' ', heard.Order(StringComparer.Ordinal)), "+Drone +Drone +Walker +Walker joins 1 2");

        var drone = ann.Mine("Drone")!;
        ann.Move(drone, new Fields { ["position"] = new Vector2(2, 1) });
        await Until(() => bob.Entities.Find(drone.Id)!["position"] == new Vector2(2, 1));
        heard.Clear();
        ann.Move(drone, new Fields { ["position"] = new Vector2(900, 1) });
        await Until(() => heard.Count > 0);
        Equal(drone["position"], new Vector2(2, 1));
        await ann.SendAsync(new Fields("Give") { ["entity"] = drone.Id, ["to"] = bob.Player });
        var kicked = Closing(bob);
        await ann.KickAsync(bob.Player);
        await Until(() => ann.Entities.Count == 1);
        Equal(string.Join(' ', heard.Order(StringComparer.Ordinal)), "-Drone -Drone -Walker back mine False, was True");
        Equal((await kicked).Code, "kicked");
        await Refused("not_connected", bob.ChatAsync("hello?"));
        Says(Throws<ArgumentException>(() => ann.All("Wanderer")).Message, "Walker");
    }

    public static async Task ATicketTakesItsSeatOverAndAWrongCodeIsRefused()
    {
        var server = Child.Serve();
        await Refused("no_such_room", Room.JoinAsync("arena", new() { Server = server, Code = "ZZZZZ" }));
        using var first = await Room.JoinAsync("arena", new() { Server = server });
        var replaced = Closing(first);
        using var second = await Room.ResumeAsync(first.Ticket!, new() { Server = server });
        Equal((second.Player, (await replaced).Code), (first.Player, "replaced"));

        second.SetInterpolation(TimeSpan.FromMilliseconds(200));
        second.Simulate(roundTrip: 150);
        await Until(() => second.Stats is { RoundTrip: > 120, Delay: > 150, Bytes: > 0 });
        var left = Closing(second);
        second.Leave();
        Equal(((await left).Code, second.Status), ("left", Status.Closed));
    }

    public static async Task AZoneChangeIsToldOf()
    {
        using var room = await Room.JoinAsync("realm", new() { Server = Child.Serve("tickwire-fixture") });
        string? arrived = null;
        room.ZoneChanged += zone => arrived = room.Mine("Pilgrim") is null ? "nobody" : zone;
        await room.SendAsync(new Fields("Go") { ["zone"] = "cave" });
        await Until(() => arrived is not null);
        Equal((arrived, room.Lobby.Zone), ("cave", "cave"));
    }

    public static async Task TwoPeersOfADuelRollBackAndAgree()
    {
        var server = Child.Serve();
        using var ann = await Room.JoinAsync("duel", new() { Server = server });
        using var bob = await Room.JoinAsync("duel", new() { Server = server });
        Equal(ann.Netcode, Netcode.Rollback);
        ann.Simulate(roundTrip: 120);
        var (sums, agreed, input) = (new Dictionary<long, string>(), new HashSet<string>(), new Fields());
        await Until(() =>
        {
            input["run"] = bob.Stats.Tick / 10 % 2 == 0 ? 1 : -1;
            bob.SetInput(input);
            if (bob.Certain is var (at, sum)) sums[at] = sum;
            if (ann.Certain is var (tick, own) && sums.TryGetValue(tick, out var other))
            {
                Equal(own, other);
                agreed.Add(own);
            }
            return ann.Stats.Rollbacks > 3 && agreed.Count > 20;
        });
        ann.SetNetcode(Netcode.Lockstep, inputDelayTicks: 4);
        Equal((ann.Netcode, bob.Netcode), (Netcode.Lockstep, Netcode.Rollback));
    }

    public static async Task APeerWithOtherRulesHearsWhereItCameApart()
    {
        using var room = await Room.JoinAsync("duel", new() { Server = Child.Serve("tickwire-fixture") });
        Desync? heard = null;
        room.Desynced += desync => heard ??= desync;
        await Until(() => heard is not null);
        Equal((heard!.Entity, heard.Field), (0, "Duel.pause"));
        Equal(heard.Message.StartsWith($"tick {heard.Tick} differs in Duel.pause"), true);
    }

    public static async Task AHostedRoomPassesOnWhenItsHostGoes()
    {
        var server = Child.Serve();
        using var ann = await Room.HostAsync("arena", new() { Server = server, RelayOnly = true });
        using var bob = await Room.JoinAsync("arena", new() { Server = server, RelayOnly = true, Code = ann.Lobby.Code });
        Equal((ann.Path, bob.Path, bob.DirectPeers.Count), (RoomPath.Local, RoomPath.Relay, 0));
        var hasMigrated = false;
        bob.Migrated += _ => hasMigrated = true;
        ann.Leave();
        await Until(() => hasMigrated && bob.Path == RoomPath.Local && bob.Lobby.Host == bob.Player);
    }
}
