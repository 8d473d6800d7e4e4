using System;
using System.IO;
using System.Numerics;
using System.Runtime.InteropServices;
using System.Threading.Tasks;
using Tickwire;

namespace Docs
{
    /// <summary>What the docs' fragments leave to the reader's own game, and what the tests do before and after them.</summary>
    internal static class Given
    {
        public static string Address = "";
        public static string? kept = null;
        public static Room room = null!;

        public static void Spawn(int count) => Console.WriteLine($"spawn {count}");

        public static async Task StartRaid()
        {
            room = await Room.JoinAsync("raid", new() { Server = Address });
            await room.StartAsync();
            await Until(() => room.Mine("Hero") is not null && room.Mine("Chest") is not null);
        }

        /// <summary>The link is cut, so only a prediction can move it.</summary>
        public static async Task Predict(Room room, Fields input, Func<float> place)
        {
            var start = place();
            room.Simulate(loss: 1);
            room.SetInput(input);
            await Until(() => place() > start + 1);
            room.Simulate();
            Console.WriteLine("predicted");
        }

        public static async Task PlayTag(string server, Room room, Room hosted)
        {
            await Predict(room, new() { ["direction"] = Vector2.UnitX }, () => room.Mine("Runner")!["position"].AsVector2().X);
            Console.WriteLine(await hosted.SendAsync("Shout").ContinueWith(sent => sent.Exception?.InnerException?.Message));
            using var bob = await Room.JoinAsync("tag", new() { Server = server, Name = "Bob" });
            string? heard = null;
            room.EventReceived += it => heard = $"{it.Type} by {it["name"].AsString()}";
            await bob.SendAsync("Shout");
            await Until(() => heard is not null);
            Console.WriteLine(heard);
        }

        private static async Task Until(Func<bool> holds)
        {
            while (!holds()) await Task.Yield();
        }

        /// <summary>Takes the native library's path, a block's class, and a server's address.</summary>
        private static void Main(string[] args)
        {
            NativeLibrary.SetDllImportResolver(typeof(Room).Assembly, (_, _, _) => NativeLibrary.Load(Path.GetFullPath(args[0])));
            Address = args[2];
            Type.GetType($"Docs.{args[1]}")!.GetMethod("Run")!.Invoke(null, null);
            Loop.Reset();
        }
    }
}
