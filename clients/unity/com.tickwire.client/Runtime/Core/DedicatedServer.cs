#nullable enable
using System;

namespace Tickwire
{
    /// <summary>This program as its game's server. Rules in C# run within <see cref="Loop.Update"/>.</summary>
    public sealed class DedicatedServer : IDisposable, IUpdated
    {
        private readonly Handle handle;
        private readonly Scripts scripts;

        /// <summary>Starts to listen.</summary>
        /// <exception cref="TickwireException">The port is taken, or the declaration or an option has a mistake.</exception>
        public DedicatedServer(ServerOptions options)
        {
            scripts = new Scripts(options.Rules, control: null);
            handle = scripts.Open(nameof(DedicatedServer), "serve", options.Pack());
            Url = handle.Call("url").AsString();
            Loop.Add(this);
        }

        /// <summary>Where it is, for <see cref="ConnectOptions.Server"/>.</summary>
        public string Url { get; }

        /// <summary>Stops, and leaves its rooms for the next server with this port and data folder. Ticks that are due run first.</summary>
        /// <exception cref="TickwireException">They could not be saved, and were closed; or a hook has called this, and nothing is done.</exception>
        public void Suspend()
        {
            try
            {
                handle.Call("suspend");
            }
            catch (TickwireException error) when (error.Code != "busy")
            {
                Dispose();
                throw;
            }
            Dispose();
        }

        /// <summary>Closes its rooms, and stops.</summary>
        public void Dispose()
        {
            handle.RequireThread();
            Loop.Remove(this);
            handle.Dispose();
            scripts.Forget();
        }

        void IUpdated.Update()
        {
            if (!handle.IsClosed) handle.Call("update");
        }
    }
}
