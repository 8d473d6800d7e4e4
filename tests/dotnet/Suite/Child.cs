using System.Diagnostics;
using System.Net.NetworkInformation;

namespace Suite;

/// <summary>Other programs and their folders, which end with their test.</summary>
internal static class Child
{
    private static readonly List<Process> Running = [];
    private static readonly List<DirectoryInfo> Folders = [];

    public static string Folder()
    {
        Folders.Add(Directory.CreateTempSubdirectory("tickwire-"));
        return Folders[^1].FullName;
    }

    /// <summary>It stays free between two servers, since it is below those that the system hands out.</summary>
    public static int LastingPort()
    {
        var taken = IPGlobalProperties.GetIPGlobalProperties().GetActiveTcpListeners().Select(it => it.Port);
        return Enumerable.Range(10000 + (Environment.ProcessId % 10000), 100).Except(taken).First();
    }

    public static Process Start(string program, params string[] words)
    {
        Running.Add(Process.Start(new ProcessStartInfo(program, words) { RedirectStandardInput = true, RedirectStandardOutput = true, RedirectStandardError = true })!);
        return Running[^1];
    }

    /// <summary>Starts a real server on loopback, and gives its address.</summary>
    public static string Serve(string program = "tickwire", params string[] flags)
    {
        var server = Start(Path.GetFullPath($"target/debug/{program}"), ["serve", "--port", "0", "--data", Folder(), .. flags]);
        var line = Soon(server.StandardOutput.ReadLineAsync()) ?? throw new Exception(Soon(server.StandardError.ReadToEndAsync()));
        server.BeginErrorReadLine();
        return line.Split(' ')[^1];
    }

    public static void EndAll()
    {
        foreach (var process in Running)
        {
            process.Kill(entireProcessTree: true);
            process.WaitForExit();
        }
        Folders.ForEach(folder => folder.Delete(recursive: true));
        Running.Clear();
        Folders.Clear();
    }

    /// <summary>The test's own time-out cannot end a wait that blocks its thread.</summary>
    private static T Soon<T>(Task<T> output) => output.WaitAsync(TimeSpan.FromSeconds(30)).GetAwaiter().GetResult();
}
