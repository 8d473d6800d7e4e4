// The docs' C#. Each block is compiled into ../Docs, and those of csharp.md are run there, against real servers.

using System.Text.RegularExpressions;

namespace Suite;

internal static class DocsTests
{
    private const string Sources = "target/dotnet/docs";
    private const string ImplicitUsings = "using System; using System.Collections.Generic; using System.Linq; using System.Threading.Tasks;";

    /// <summary>The blocks that are run, each known by some words in it.</summary>
    private static readonly Trial[] Trials =
    [
        new("Loop.Run(", ["tickwire"], Prints: ["True <", "False <"]),
        new("Control =", ["tickwire-fixture"], Prints: ["predicted"], After: """await Predict(room, new() { ["push"] = 1 }, () => room.Mine("Walker")!["x"].AsFloat());"""),
        new("using RaidGame;", ["tickwire"], Prints: [" at <", ", at "], Before: "await StartRaid();"),
        new("new Services(", ["tickwire"], Prints: ["spawn ", "Joined"], After: "Console.WriteLine(room.Status);"),
        new("new DedicatedServer(", ["tickwire", "--hosted", "tag"], Prints: ["predicted", "nobody would hear", "Shouted by Bob"], After: "await PlayTag(server.Url, room, hosted);"),
    ];

    public static async Task TheDocsBlocksCompileAndRun()
    {
        var blocks = Directory.GetFiles(".", "*.md").Concat(Directory.GetFiles("docs", "*.md", SearchOption.AllDirectories)).SelectMany(BlocksOf).ToList();
        if (Directory.Exists(Sources)) Directory.Delete(Sources, recursive: true);
        Directory.CreateDirectory(Sources);
        foreach (var block in blocks) File.WriteAllText($"{Sources}/{block.Name}.cs", SourceOf(block));

        // What it refers to was built with this suite, which is running from those files.
        var build = Child.Start(Environment.ProcessPath!, "build", "tests/dotnet/Docs", "--configuration", "Release", "--no-dependencies", "--disable-build-servers", "--verbosity", "quiet");
        var output = await build.StandardOutput.ReadToEndAsync();
        await build.WaitForExitAsync();
        if (build.ExitCode != 0) throw new Exception(output);

        await Task.WhenAll(Trials.Select(trial => Run(trial, blocks)));
    }

    private static async Task Run(Trial trial, List<Block> blocks)
    {
        var block = blocks.Find(it => it.Trial == trial) ?? throw new Exception($"no block of csharp.md has \"{trial.Words}\"");
        var (library, server) = (Environment.GetCommandLineArgs()[1], Child.Serve(trial.Server[0], trial.Server[1..]));
        var program = Child.Start(Environment.ProcessPath!, "tests/dotnet/Docs/bin/Release/net8.0/Docs.dll", library, block.Name, server);
        var errors = program.StandardError.ReadToEndAsync();
        using var patience = new CancellationTokenSource(TimeSpan.FromSeconds(30));
        using var ending = patience.Token.Register(program.Kill);
        foreach (var wanted in trial.Prints)
        {
            string? line;
            do line = await program.StandardOutput.ReadLineAsync() ?? throw new Exception($"{block.Page}:{block.Line} never printed \"{wanted}\"\n{await errors}");
            while (!line.Contains(wanted));
        }
    }

    private static IEnumerable<Block> BlocksOf(string page)
    {
        var text = File.ReadAllText(page);
        return Regex.Matches(text, @"^ *(```+|~~~+)csharp\n(.*?)^ *\1$", RegexOptions.Multiline | RegexOptions.Singleline)
            .Select(it => new Block(page, text[..it.Groups[2].Index].Count(letter => letter == '\n') + 1, it.Groups[2].Value));
    }

    /// <summary>A block is a class, a component's method, a program or some statements. Errors name its page and line.</summary>
    private static string SourceOf(Block block)
    {
        var usings = new Regex(@"^ *using [\w.]+;", RegexOptions.Multiline);
        var code = usings.Replace(block.Trial is null ? block.Code : OnLoopback(block.Code), "");
        var body = $"\n#line {block.Line} \"{Path.GetFullPath(block.Page)}\"\n{code}#line default\n";
        var isWhole = block.Code.Contains("using Tickwire;");
        var given = block.Page.EndsWith("unity.md", StringComparison.Ordinal)
            ? (isWhole ? "" : "using Tickwire; using Tickwire.Unity; using UnityEngine;")
            : ImplicitUsings + (isWhole ? "" : "using System.Numerics; using Tickwire; using static Docs.Given;");
        var statements = code.Contains("Loop.Run(") ? body : $"Loop.Run(async () => {{ {block.Trial?.Before}{body}{block.Trial?.After} }});";
        var members = Regex.IsMatch(code, @"\A\s*(\w+ )*class ") ? body
            : Regex.IsMatch(code, @"\A\s*(\w+ )*void ") ? $"class {block.Name} : MonoBehaviour {{ {body} }}"
            : $"static class {block.Name} {{ public static void Run() {{ {statements} }} }}";
        return $"{given}\nnamespace Docs {{ {string.Concat(usings.Matches(block.Code))}\n{members} }}\n";
    }

    /// <summary>Points a block at the test's server. Whoever hosts keeps to the relay: direct paths are tested in tests/nat.</summary>
    private static string OnLoopback(string code)
    {
        code = Regex.Replace(code, @"new (Join|Host)Options\s*\{(?![^}]*Server =)", "$0 Server = Given.Address,");
        code = Regex.Replace(code, @"new (Join|Host)Options\s*\{", "$0 RelayOnly = true,");
        code = Regex.Replace(code, @"new Services\(.*?\)", "new Services(Given.Address)");
        code = Regex.Replace(code, @"Host = "".*?""", "Host = \"127.0.0.1\", Port = 0");
        Equal(Regex.Count(code, @"\bServer =|Port = 0"), Regex.Count(code, @"Room\.(Join|Host|Resume)Async|new DedicatedServer"), $"the count of addresses in\n{code}");
        return code;
    }

    /// <summary>The program and flags of a block's server, parts of the lines that it must print in turn, and code to put around it.</summary>
    private sealed record Trial(string Words, string[] Server, string[] Prints, string Before = "", string After = "");

    private sealed record Block(string Page, int Line, string Code)
    {
        public string Name => Regex.Replace($"{Page}_{Line}", @"\W", "_");

        public Trial? Trial => Page.EndsWith("csharp.md", StringComparison.Ordinal) ? Array.Find(Trials, it => Code.Contains(it.Words)) : null;
    }
}
