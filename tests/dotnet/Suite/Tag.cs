using System.Numerics;

namespace Suite;

/// <summary>A whole game in C#.</summary>
internal class Tag : Rules
{
    public override Fields Declaration => new()
    {
        ["name"] = "tag",
        ["state"] = new Fields { ["total"] = "int" },
        ["input"] = new Fields { ["direction"] = new Fields { ["type"] = "vec2", ["range"] = Value.List(-1, 1), ["step"] = 0.125 } },
        ["kinds"] = new Fields
        {
            ["Runner"] = new Fields
            {
                ["position"] = new Fields { ["type"] = "vec2", ["step"] = 0.125, ["smooth"] = true },
                ["steps"] = "int",
                ["pose"] = new Fields { ["type"] = "enum", ["variants"] = Value.List("Idle", "Run") },
            },
            ["Kite"] = new Fields
            {
                ["position"] = new Fields { ["type"] = "vec2", ["step"] = 0.125, ["smooth"] = true, ["owner_moved"] = true },
                ["facing"] = new Fields { ["type"] = "angle", ["smooth"] = true, ["owner_moved"] = true },
            },
        },
        ["controlled"] = Value.List("Runner"),
        ["commands"] = new Fields { ["Score"] = new Fields { ["points"] = "int" }, ["Ring"] = new Fields(), ["Pay"] = new Fields(), ["Trip"] = new Fields() },
        ["events"] = new Fields { ["Scored"] = new Fields { ["total"] = "int" }, ["Said"] = new Fields { ["text"] = "string" } },
        ["timers"] = new Fields { ["Bell"] = new Fields { ["text"] = "string" } },
    };

    public static Fields Going(float x, float y) => new() { ["direction"] = new Vector2(x, y) };

    public static Fields Score(int points) => new("Score") { ["points"] = points };

    protected override void Joined(long player)
    {
        World.Spawn("Runner", owner: player);
        World.Spawn("Kite", owner: player);
    }

    protected override void Control(Body body, Value input)
    {
        var direction = input["direction"].AsVector2();
        body["position"] = body["position"].AsVector2() + (direction * 120 * World.DeltaTime);
        body["pose"] = direction == Vector2.Zero ? "Idle" : "Run";
        if (direction != Vector2.Zero) body["steps"] = body["steps"].AsInt() + 1;
    }

    protected override bool AllowsMove(Body body, Value fields) => fields["position"].AsVector2().Y >= 0;

    protected override string? Command(long player, Value command)
    {
        switch (command.Type)
        {
            case "Score" when command["points"].AsInt() < 0:
                return $"{World.NameOf(player)} cannot score that";
            case "Score":
                World.State["total"] = World.State["total"].AsInt() + command["points"].AsInt();
                World.Answer(new Fields("Scored") { ["total"] = World.State["total"] });
                break;
            case "Ring":
                var cancelled = World.After(0.05f, new Fields("Bell") { ["text"] = "cancelled" });
                Check(World.Cancel(cancelled) && !World.Cancel(cancelled));
                World.After(0.1f, new Fields("Bell") { ["text"] = $"{World.All("Runner").Count} run, {World.OwnedBy(player).Count} owned" });
                break;
            case "Pay":
                World.Call(player, "wallet.change", new Fields { ["items"] = new Fields { ["gold"] = 5 } }, key: "prize");
                break;
            default:
                throw new InvalidOperationException("tripped over a rope");
        }
        return null;
    }

    protected override void Timer(Value timer) => World.Broadcast(new Fields("Said") { ["text"] = timer["text"] });

    protected override void Replied(long player, Value reply) =>
        World.Send(player, new Fields("Said") { ["text"] = $"{reply["key"].AsString()} for {World.AccountOf(player)}: {reply["error"]}" });
}
