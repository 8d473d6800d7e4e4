#nullable enable
namespace Tickwire
{
    /// <summary>A game's whole rules in C#. There is an instance for each room, and one for each client's prediction.</summary>
    /// <remarks>An exception in a hook ends that room alone. A hook cannot await, so rules with an async one are refused.</remarks>
    public abstract class Rules
    {
        /// <summary>The game's name, kinds and messages, as docs/scripting.md describes them.</summary>
        public abstract Fields Declaration { get; }

        /// <summary>The room, for as long as a hook runs.</summary>
        protected static World World => World.Current;

        /// <summary>The room has opened.</summary>
        protected virtual void Opened() { }

        /// <summary>Play has begun.</summary>
        protected virtual void Started() { }

        /// <summary>A player has taken a seat.</summary>
        protected virtual void Joined(long player) { }

        /// <summary>A player's link is lost, and their seat is held.</summary>
        protected virtual void Dropped(long player) { }

        /// <summary>A player who dropped is back.</summary>
        protected virtual void Returned(long player) { }

        /// <summary>A player has gone for good.</summary>
        protected virtual void Left(long player) { }

        /// <summary>A player's input has been applied. It is valid until this returns.</summary>
        protected virtual void PlayerInput(long player, Value input) { }

        /// <summary>Carries out a command, or returns why it is refused.</summary>
        protected virtual string? Command(long player, Value command) => "this game takes no commands";

        /// <summary>What was given to <see cref="Tickwire.World.After"/> has fallen due.</summary>
        protected virtual void Timer(Value timer) { }

        /// <summary>The answer to <see cref="Tickwire.World.Call"/>: <c>service</c>, <c>key</c>, and <c>value</c> or <c>error</c>.</summary>
        protected virtual void Replied(long player, Value reply) { }

        /// <summary>Runs on every tick.</summary>
        protected virtual void Tick() { }

        /// <summary>The room is ending.</summary>
        protected virtual void Closed() { }

        /// <summary>Moves a controlled entity by one tick's input, on its owner's client too. The input is valid until this returns.</summary>
        protected virtual void Control(Body body, Value input) { }

        /// <summary>Whether an owner may give an entity these owner-moved fields. The speed limit is checked apart from this.</summary>
        protected virtual bool AllowsMove(Body body, Value fields) => true;

        internal Value Run(string hook, Value first, Value second)
        {
            switch (hook)
            {
                case "opened": Opened(); break;
                case "started": Started(); break;
                case "joined": Joined(first.AsLong()); break;
                case "dropped": Dropped(first.AsLong()); break;
                case "returned": Returned(first.AsLong()); break;
                case "left": Left(first.AsLong()); break;
                case "input": PlayerInput(first.AsLong(), second); break;
                case "command": return Command(first.AsLong(), second) is { } why ? (why.Length > 0 ? why : "refused") : (Value)true;
                case "timer": Timer(first); break;
                case "replied": Replied(first.AsLong(), second); break;
                case "tick": Tick(); break;
                case "closed": Closed(); break;
                case "control": Control(Body.Of(first.AsLong()), second); break;
                case "allowsMove": return AllowsMove(Body.Of(first.AsLong()), second);
            }
            return Value.Null;
        }
    }
}
