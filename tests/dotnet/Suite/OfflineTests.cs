using System.Numerics;

namespace Suite;

internal static class OfflineTests
{
    public static void DamageDrivesTheDirectorThroughItsThreePhases()
    {
        using var director = new Director(new Fields { ["cap"] = 12 });
        Equal(director.Update(0.5, [new(1, 100)]), null);
        Equal((director.Update(0.5, [new(1, 100)])!.Spawn, director.Living, director.Cap), (12, 12, 12));
        director.Died(2);
        director.Damaged(1);
        Equal((director.Update(1, [new(1, 20)])!.Phase, director.Phase), (DirectorPhase.Peak, DirectorPhase.Peak));

        using var restored = Director.Restore(director.Save());
        var later = Enumerable.Range(0, 15).Select(_ => restored.Update(1, [new(1, 20)])!).ToArray();
        Equal(string.Join(' ', later.Select(it => it.Phase).Distinct()), "Peak Rest BuildUp");
        Equal(later.First(it => it.Phase == DirectorPhase.Rest).Supplies.Select(it => (it.Kind, it.Player)).Single(), ("medkit", 1));
        Equal(restored.Telemetry["maxIntensity"].AsDouble(), director.Intensity);

        director.Set(new Fields { ["rest_seconds"] = 9 });
        Equal((director.Settings["rest_seconds"].AsDouble(), director.Settings["cap"].AsInt()), (9, 12));
        Says(Throws<TickwireException>(() => director.Set(new Fields { ["peak_at"] = 2 })).Message, "peak_at");
        Vector3[] doors = [new(5, 0, 0), new(20, 0, 0), new(0, 20, 0)];
        Equal(director.SpawnPoints(doors, [Vector3.Zero], 10, 30, seed: 7, (player, door) => player.Y == door.Y).Single(), doors[2]);
    }

    public static void ALevelStopsBodiesAndRays()
    {
        using var level = new Level("""{"format": 1, "solids": [{"polygon": [[100, -50], [120, -50], [120, 50], [100, 50]]}]}""");
        Equal(level.Slide(Vector2.Zero, 10, new Vector2(300, 0)), new Vector2(90, 0));
        Check(level.Touches(new Vector2(95, 0), 10) && !level.Touches(new Vector2(80, 0), 10));
        Equal(level.Raycast(Vector2.Zero, new Vector2(0, 500)), null);
        Check(Math.Abs(level.Raycast(Vector2.Zero, new Vector2(500, 0))!.Value.X - 100) < 0.01);
        Equal(Throws<TickwireException>(() => _ = new Level("{}")).Code, "malformed");
    }
}
