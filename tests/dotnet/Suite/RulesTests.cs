using System.Numerics;

namespace Suite;

internal static class RulesTests
{
    public static async Task ADedicatedServerRunsCommandsTimersCallsAndMoves()
    {
        using var server = new DedicatedServer(new() { Rules = () => new Tag(), Port = 0, Data = Child.Folder() });
        using var services = new Services(server.Url);
        var uid = await services.GuestAsync();
        using var room = await Room.JoinAsync("tag", new() { Server = server.Url, Name = "Ann", Secret = services.Secret, Rules = () => new Tag() });
        Equal((await room.SendAsync(Tag.Score(4)))["total"], 4);
        Equal(room.State["total"], 4);
        Equal(await Refused("refused", room.SendAsync(Tag.Score(-1))), "Ann cannot score that");

        var said = new List<string>();
        room.EventReceived += it => said.Add(it["text"].AsString());
        await room.SendAsync("Ring");
        await Until(() => said.Count == 1);
        await room.SendAsync("Pay");
        await Until(() => said.Count == 2);
        Equal(string.Join('|', said), $"1 run, 2 owned|prize for {uid}: null");

        Entity? putBack = null;
        room.PutBack += it => putBack = it;
        room.Move(room.Mine("Kite")!, new Fields { ["position"] = new Vector2(0, -5) });
        await Until(() => putBack is not null);
        Equal(putBack!["position"], Vector2.Zero);
        await RoomTests.MovesWithNoWordFromTheServer(room, Tag.Going(1, 0), () => room.Mine("Runner")!["position"].AsVector2().X);
        Equal(string.Join('\n', Warnings), "");
    }

    public static async Task ASuspendedServersRoomGoesOnInTheNext()
    {
        var options = new ServerOptions { Rules = () => new Tag(), Port = Child.LastingPort(), Data = Child.Folder() };
        using var first = new DedicatedServer(options);
        using var room = await Room.JoinAsync("tag", new() { Server = first.Url, Transport = Transport.WebSocket });
        await room.SendAsync(Tag.Score(4));
        var runner = room.Mine("Runner")!.Id;
        first.Suspend();
        await Until(() => room.Status == Status.Reconnecting);
        using var second = new DedicatedServer(options);
        Equal((await room.SendAsync(Tag.Score(3)))["total"], 7);
        Equal(room.Mine("Runner")!.Id, runner);
    }

    public static async Task AHookCannotSuspendItsServer()
    {
        DedicatedServer? server = null;
        string? refusal = null;
        using var running = server = new DedicatedServer(new() { Rules = () => new Listening(_ => refusal ??= Throws<TickwireException>(server!.Suspend).Code), Port = 0 });
        using var room = await Room.JoinAsync("tag", new() { Server = server.Url });
        room.SetInput(Tag.Going(1, 0));
        await Until(() => refusal is not null);
        Equal(refusal, "busy");
        Equal((await room.SendAsync(Tag.Score(1)))["total"], 1);
    }

    public static async Task AnExceptionInAHookEndsOnlyItsRoom()
    {
        using var server = new DedicatedServer(new() { Rules = () => new Tag(), Port = 0 });
        using var doomed = await Room.JoinAsync("tag", new() { Server = server.Url, Create = true });
        using var other = await Room.JoinAsync("tag", new() { Server = server.Url, Create = true });
        var closed = Closing(doomed);
        await Refused("game_failed", doomed.SendAsync("Trip"));
        Equal((await closed).Code, "game_failed");
        Equal((await other.SendAsync(Tag.Score(1)))["total"], 1);
        Check(Warnings.Any(it => it.Contains("tripped over a rope") && it.Contains("Tag.Command")));
        await Until(() => Warnings.Any(it => it.Contains("room closed")));
    }

    public static async Task AMistakeInADeclarationIsNamed()
    {
        Says(Throws<TickwireException>(() => _ = new DedicatedServer(new() { Rules = () => new Misspelt(), Port = 0 })).Message, "total: there is no type `itn`");
        await Refused("unsuitable", Room.HostAsync("tag", new() { Rules = () => new Tag(), Alone = true, Netcode = Netcode.Rollback }));
    }

    public static void AnAsyncHookIsRefusedByName()
    {
        Says(Throws<ArgumentException>(() => _ = new DedicatedServer(new() { Rules = () => new Heir(), Port = 0 })).Message, "Waiting.Joined is async");
        Says(Throws<ArgumentException>(() => Room.HostAsync("tag", new() { Rules = () => new Waiting(), Alone = true, RelayOnly = true })).Message, "Waiting.Joined");
        using var server = new DedicatedServer(new() { Rules = () => new Tag(), Port = 0 });
        var options = new JoinOptions { Server = server.Url, Control = async (_, _, _) => await Task.Yield() };
        Says(Throws<ArgumentException>(() => Room.JoinAsync("tag", options)).Message, "Control callback is async");
    }

    public static async Task ANaNLeavesTheInputBlank()
    {
        var applied = Vector2.Zero;
        using var room = await Room.HostAsync("tag", new() { Rules = () => new Listening(it => applied = it), Alone = true, RelayOnly = true });
        room.SetInput(Tag.Going(1, 0));
        await Until(() => applied == Vector2.UnitX);
        Throws<TickwireException>(() => room.SetInput(Tag.Going(1, float.NaN)));
        await Until(() => applied == Vector2.Zero && room.Mine("Runner")!["pose"] == "Idle");
    }

    public static async Task ARoomWithNoServerTakesGuestsAndIsSaved()
    {
        using var ann = await Room.HostAsync("tag", new() { Rules = () => new Tag(), Alone = true, Persistent = true, RelayOnly = true });
        var address = $"127.0.0.1:{ann.Listen("127.0.0.1:0")}";
        using var bob = await Room.JoinAsync("tag", new() { Server = address, Name = "Bob", RelayOnly = true });
        await bob.SendAsync(Tag.Score(7));
        using var again = await Room.HostAsync("tag", new() { Rules = () => new Tag(), Alone = true, World = ann.Save(), RelayOnly = true });
        Equal((again.State["total"], again.All("Runner").Count), (7, 2));
    }

    public static async Task ABrowserJoinsAGameThatIsHostedHere()
    {
        var files = Child.Folder();
        File.WriteAllText(Path.Join(files, "index.html"), "<!doctype html>");
        var server = Child.Serve("tickwire", "--hosted", "tag", "--files", files);
        using var ann = await Room.HostAsync("tag", new() { Server = server, Rules = () => new Tag(), RelayOnly = true });
        string? heard = null;
        ann.ChatReceived += line => heard = $"{line.Name}: {line.Text}";
        ann.SetInput(Tag.Going(0, 1));

        var page = Child.Start("node", "tests/dotnet/page.js", server, ann.Lobby.Code);
        var errors = page.StandardError.ReadToEndAsync();
        await Until(() => heard is not null || page.HasExited);
        Equal(heard ?? await errors, "Bob: 2 runners and 3 points, by relay");
        await Until(() => ann.State["total"] == 3 && ann.All("Runner").Single(it => !it.IsMine)["position"].AsVector2().X > 50);
        page.StandardInput.Close();
        await page.WaitForExitAsync();
    }

    private class Waiting : Tag
    {
        protected override async void Joined(long player) => await Task.Yield();
    }

    private sealed class Heir : Waiting;

    private sealed class Listening(Action<Vector2> heard) : Tag
    {
        protected override void PlayerInput(long player, Value input) => heard(input["direction"].AsVector2());
    }

    private sealed class Misspelt : Rules
    {
        public override Fields Declaration => new() { ["name"] = "slip", ["state"] = new Fields { ["total"] = "itn" } };
    }
}
