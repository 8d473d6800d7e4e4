#nullable enable
using System;
using System.Collections.Generic;
using System.Threading;
using System.Threading.Tasks;
using UnityEngine;

namespace Tickwire.Unity
{
    /// <summary>Drives Tickwire on every frame, and keeps an object in the scene for each entity of its room.</summary>
    [DefaultExecutionOrder(-1000)]
    [DisallowMultipleComponent]
    public sealed class NetworkManager : MonoBehaviour
    {
        /// <summary>Such as <c>https://play.example.com</c>.</summary>
        public string Server = "localhost:9000";

        /// <summary>The game's name.</summary>
        public string Game = "";

        /// <summary>If it is empty, the server gives one.</summary>
        public string PlayerName = "";

        /// <summary>Takes a seat in any public room, unless a script has asked for a room by then.</summary>
        public bool JoinOnStart = true;

        /// <summary>The port on which a server build listens, on every interface, unless <c>--port</c> gives another.</summary>
        public int ServerPort = 9000;

        /// <summary>What to show for each kind. A kind that is not here has no object.</summary>
        public List<NetworkPrefab> Prefabs = new List<NetworkPrefab>();

        private readonly Dictionary<long, NetworkObject> objects = new Dictionary<long, NetworkObject>();

        /// <summary>Cancels the join that is under way.</summary>
        private CancellationTokenSource? entering;

        /// <summary>It has a room, whose entities are in the scene.</summary>
        public event Action<Room>? Joined;

        /// <summary>The one that is running. It outlives its scene, and a second one removes itself.</summary>
        public static NetworkManager? Singleton { get; private set; }

        /// <summary>Makes the game's rules, if they are in C#. Set it in <c>Awake</c>.</summary>
        public Func<Rules>? Rules { get; set; }

        /// <summary>Predicts a game whose rules this client does not have. Set it in <c>Awake</c>.</summary>
        public Control? Control { get; set; }

        /// <summary>The latest room, which may have closed.</summary>
        public Room? Room { get; private set; }

        /// <summary>The server that this process is, if it is one.</summary>
        public DedicatedServer? DedicatedServer { get; private set; }

        /// <summary>Joins the game. What the options leave out comes from this component.</summary>
        /// <remarks>Until it ends, <see cref="Leave"/>, <see cref="Show"/> or another join cancels it.</remarks>
        public Task<Room> JoinAsync(JoinOptions? options = null, CancellationToken cancellationToken = default) =>
            Enter(token => Room.JoinAsync(Game, Filled(options ?? new JoinOptions()), token), cancellationToken);

        /// <summary>Hosts the game on this machine. What the options leave out comes from this component.</summary>
        /// <remarks>It is cancelled as <see cref="JoinAsync"/> is.</remarks>
        public Task<Room> HostAsync(HostOptions? options = null, CancellationToken cancellationToken = default) =>
            Enter(token => Room.HostAsync(Game, Filled(options ?? new HostOptions()), token), cancellationToken);

        /// <summary>Takes charge of any room, such as a run or a resumed seat, and disposes the one before.</summary>
        public Room Show(Room room)
        {
            // Play may have ended while the join was under way.
            if (this == null)
            {
                room.Dispose();
                throw new ObjectDisposedException(nameof(NetworkManager));
            }
            if (room == Room) return room;
            Leave();
            Room = room;
            CheckPrefabs(room);
            room.Despawned += entity => Despawn(entity.Id);
            room.OwnerChanged += change => Find(change.Entity.Id)?.ChangeOwner();
            room.PutBack += entity => Find(entity.Id)?.PutBack();
            room.Closed += _ => DespawnAll();
            room.Spawned += entity => Spawn(room, entity);
            foreach (Action<Room> listener in Joined?.GetInvocationList() ?? Array.Empty<Delegate>())
            {
                try
                {
                    // A script may have left by now.
                    if (Room == room) listener(room);
                }
                catch (Exception error)
                {
                    Debug.LogException(error, this);
                }
            }
            return room;
        }

        /// <summary>Makes this process the game's server. A server build does so by itself, unless <c>Awake</c> has.</summary>
        public DedicatedServer StartServer(ServerOptions options)
        {
            options = options.Copy();
            options.Rules ??= Rules;
            DedicatedServer?.Dispose();
            return DedicatedServer = new DedicatedServer(options);
        }

        /// <summary>Gives up the seat, or the join that is under way, and removes the room's objects.</summary>
        public void Leave()
        {
            DespawnAll();
            Room?.Dispose();
            Room = null;
            Supersede(null);
        }

        /// <summary>The object of the entity with this id.</summary>
        public NetworkObject? Find(long entity) => objects.TryGetValue(entity, out var found) && found != null ? found : null;

        private void Awake()
        {
            if (Singleton != null)
            {
                enabled = false;
                Destroy(gameObject);
                return;
            }
            Singleton = this;
            DontDestroyOnLoad(gameObject);
            // A client that stops updating loses its link.
            Application.runInBackground = true;
            Loop.Warning += Debug.LogWarning;
        }

#if UNITY_SERVER && !UNITY_EDITOR
        private void Start()
        {
            // With no screen to wait for, it would take a whole core.
            if (Application.targetFrameRate <= 0) Application.targetFrameRate = 120;
            try
            {
                var words = Environment.GetCommandLineArgs();
                var flag = Array.IndexOf(words, "--port");
                if (flag >= 0 && (flag + 1 == words.Length || !int.TryParse(words[flag + 1], out ServerPort)))
                {
                    throw new ArgumentException("--port needs a number");
                }
                var server = DedicatedServer ?? StartServer(new ServerOptions { Host = "0.0.0.0", Port = ServerPort });
                Debug.Log($"Tickwire is serving at {server.Url}");
            }
            catch (Exception error)
            {
                Debug.LogException(error);
                Application.Quit(1);
            }
        }
#else
        private async void Start()
        {
            if (!JoinOnStart || entering != null || Room != null) return;
            try
            {
                await JoinAsync();
            }
            catch (OperationCanceledException)
            {
                // A script has left, or asked for another room.
            }
        }
#endif

        private void Update() => Loop.Update();

        private void OnDestroy()
        {
            if (Singleton != this) return;
            Leave();
            DedicatedServer?.Dispose();
            Loop.Warning -= Debug.LogWarning;
            Singleton = null;
        }

        private async Task<Room> Enter(Func<CancellationToken, Task<Room>> open, CancellationToken cancellationToken)
        {
            using var own = CancellationTokenSource.CreateLinkedTokenSource(cancellationToken);
            Room room;
            try
            {
                Supersede(own);
                room = await open(own.Token);
            }
            finally
            {
                if (entering == own) entering = null;
            }
            if (own.IsCancellationRequested) room.Dispose();
            else Show(room);
            return Room == room ? room : throw new OperationCanceledException(own.Token);
        }

        private void Supersede(CancellationTokenSource? next)
        {
            var before = entering;
            entering = next;
            before?.Cancel();
        }

        private void CheckPrefabs(Room room)
        {
            for (var index = 0; index < Prefabs.Count; index++)
            {
                try
                {
                    var row = Prefabs[index];
                    if (row?.Prefab == null) Debug.LogError($"Row {index} of Prefabs has no prefab", this);
                    else room.All(row.Kind);
                }
                catch (ArgumentException unknown)
                {
                    Debug.LogError($"Row {index} of Prefabs: {unknown.Message}", this);
                }
            }
        }

        private T Filled<T>(T given) where T : SeatOptions
        {
            var options = (T)given.Copy();
            options.Server ??= Server;
            options.Name ??= PlayerName.Length > 0 ? PlayerName : null;
            options.Rules ??= Rules;
            options.Control ??= Control;
            return options;
        }

        private void Spawn(Room room, Entity entity)
        {
            var prefab = Prefabs.Find(it => it?.Kind == entity.Kind && it.Prefab != null)?.Prefab;
            if (prefab == null || Room != room) return;
            // As the manager's child, it too outlives a change of scene.
            var made = Instantiate(prefab, transform);
            made.gameObject.SetActive(true);
            // Its Awake may have left the room.
            if (Room != room) Destroy(made.gameObject);
            else (objects[entity.Id] = made).Spawn(room, entity);
        }

        private void Despawn(long entity)
        {
            if (objects.Remove(entity, out var gone) && gone != null) gone.Despawn();
        }

        private void DespawnAll()
        {
            foreach (var entity in new List<long>(objects.Keys)) Despawn(entity);
        }
    }

    /// <summary>A row of the prefab table.</summary>
    [Serializable]
    public sealed class NetworkPrefab
    {
        /// <summary>The name of a kind of entity.</summary>
        public string Kind = "";

        /// <summary>What to show for each.</summary>
        public NetworkObject? Prefab;
    }
}
