#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading.Tasks;
using Throng.V1;

namespace Throng
{
    /// <summary>
    /// Steers the player's own agent, and says where it is without waiting for the server. The agent
    /// must have <c>DirectControl</c> and <c>ImmediateVelocity</c>. Use it from one thread.
    /// <para>
    /// This is client-side prediction with server reconciliation. It runs ahead of the frames, at the
    /// tick that an input sent now will reach. Each frame replaces its starting point, and the inputs
    /// that the frame does not yet include are played again.
    /// </para>
    /// </summary>
    public sealed class Predictor
    {
        // An input is sent in the first rendered frame after its time, and must arrive within its tick.
        // Of the rest of the tick, this share is left before it, and more after it, since delays only add.
        private const double EarlyRoom = 0.4;
        // How fast the estimate of the time between rendered frames follows them.
        private const double RenderGain = 0.05;
        private const double PingEverySeconds = 1;
        private const int PingsKept = 8;
        // Without frames, it goes on for this long and then waits.
        private const double LongestBlindSeconds = 1;
        // A correction fades by a factor of e in this time. One of over this many radii is a jump.
        private const double FadeSeconds = 0.1;
        private const double LongestFade = 8;

        private readonly IInputChannel session;
        private readonly ulong agent;
        private readonly double radius;
        private readonly TickClock clock = new();
        private readonly Queue<double> roundTrips = new();
        private readonly NearWalls walls = new();
        private readonly List<Input> inputs = new();
        private readonly List<Obstacle> obstacles = new();
        // The agent's positions from the tick of the last frame on. Empty while it is out of view.
        private readonly List<Point> path = new();
        private Task<double?>? ping;
        private double nextPing = double.NegativeInfinity;
        private double leadSeconds;
        private double aim; // How far into its tick an input is aimed.
        private (double Last, double Period) render = (0, 1.0 / 60);
        private Point? wanted;
        // A press that has not been sent, which counts for one tick even if it is released first.
        private Point? press;
        private double lastSent;
        private long frameTick;
        private double precision;
        private long chosenTick = -1; // The last whose input has been chosen.
        private (double Time, Point Offset) correction;

        public Predictor(IInputChannel session, ulong agent, double radius)
        {
            if (!(radius > 0)) throw new ArgumentException($"radius is {radius}, not above 0");
            (this.session, this.agent, this.radius) = (session, agent, radius);
        }

        /// <summary>As the agent was spawned.</summary>
        public uint Layer { get; set; } = 1;
        public uint CollisionMask { get; set; } = uint.MaxValue;

        /// <summary>Set it to the agent's speed scale while the backend slows or roots it.</summary>
        public double SpeedScale { get; set; } = 1;

        /// <summary>Sends a held input again this often, for a world whose inputs expire.</summary>
        public double RepeatSeconds { get; set; } = double.PositiveInfinity;

        /// <summary>Why the server last refused an input.</summary>
        public Exception? Refusal { get; private set; }

        /// <summary>It must agree with <see cref="IInputChannel.FrameArrival"/>. Any thread may call it.</summary>
        public Func<double> Now { get; set; } = TickClock.Now;

        /// <summary>The newest tick that it has predicted, and the agent's position then, with no smoothing.</summary>
        public (long Tick, Point Position)? Predicted =>
            path.Count > 0 && Math.Max(chosenTick + 1, frameTick) is long tick ? (tick, PositionAt(tick)) : null;

        private bool IsMoving => inputs.Count > 0 && inputs[^1].Velocity.Length > 0;

        private double FurthestTick => frameTick + (leadSeconds + LongestBlindSeconds) * clock.Rate;

        /// <summary>The velocity that the player wants from now on. <see cref="Update"/> sends it.</summary>
        public void Steer(Point velocity)
        {
            if (!double.IsFinite(velocity.Length)) throw new ArgumentException("velocity is not finite");
            wanted = velocity;
            if (velocity.Length > 0 && !IsMoving) press = velocity;
        }

        /// <summary>Forgets the input, for when the agent gets another intent, such as a destination.</summary>
        public void Release()
        {
            wanted = press = null;
            inputs.Clear();
        }

        /// <summary>Call it after each <see cref="Mirror.Apply"/>.</summary>
        public void Reconcile(Frame frame, Mirror mirror)
        {
            double now = Now();
            Point? before = DrawnAt(now);
            clock.Observe(frame, mirror.TickRate, session.FrameArrival);
            CollectPing();
            // A frame leaves when its step ends, but an input must be there when the step begins.
            leadSeconds = roundTrips.DefaultIfEmpty().Min() + (frame.Stats?.StepMs ?? 0) / 1000;
            aim = EarlyRoom * Math.Max(1 - render.Period * clock.Rate, 0);
            long passed = (long)frame.Tick - frameTick;
            Point? expected = passed >= 0 && passed < path.Count ? path[(int)passed] : null;
            frameTick = (long)frame.Tick;
            chosenTick = Math.Min(chosenTick, (long)Math.Ceiling(TickAt(now)));
            // A new agent has not had the old one's input.
            if (mirror.Entered.Contains(agent)) inputs.Clear();
            CollectAnswers();

            path.Clear();
            precision = frame.Deltas == null ? 0 : frame.Deltas.Precision?.Precision ?? precision;
            if (mirror.Position(agent) is Point position)
                path.Add(new Point(Refine(position.X, expected?.X), Refine(position.Y, expected?.Y)));
            obstacles.Clear();
            obstacles.AddRange(mirror.Obstacles.Values);
            correction = (now, default);
            if (frame.Teleported.Contains(agent)) return;
            if (before - DrawnAt(now) is Point offset && offset.Length < LongestFade * radius)
                correction = (now, offset);
        }

        /// <summary>
        /// Call it for each rendered frame. It sends the input once a tick, if that has changed, and
        /// gives the position to draw: null while the agent is not in view.
        /// </summary>
        public Point? Update()
        {
            if (path.Count == 0) return null;
            double now = Now(), time = TickAt(now);
            // One stall says little of the next frame.
            double gap = Math.Min(now - render.Last, 2 * render.Period + 0.001);
            render = (now, render.Period + RenderGain * (gap - render.Period));
            CollectPing();
            if (ping == null && now >= nextPing) StartPing(now);
            // While it waits for frames the tick stands still, and a key that is let go must still be sent.
            if ((long)time > chosenTick || time == FurthestTick)
            {
                chosenTick = (long)time;
                Send((long)(time + aim));
            }
            return DrawnAt(now);
        }

        // A prediction that rounds to a delta frame's value is finer than that value.
        private double Refine(double rounded, double? expected) =>
            expected is double guess && Math.Abs(guess - rounded) <= precision / 2 ? guess : rounded;

        private double TickAt(double seconds) =>
            Math.Clamp(clock.TickAt(seconds + leadSeconds) - aim, frameTick, FurthestTick);

        // An empty query is answered at once, while the answer to an input waits for its tick.
        private void StartPing(double sent)
        {
            nextPing = sent + PingEverySeconds;
            ping = session.AskAsync(new JoinRequest { Queries = new QueryBatch() }).ContinueWith<double?>(
                answer => answer.Exception == null ? Now() - sent : null, TaskContinuationOptions.ExecuteSynchronously);
        }

        private void CollectPing()
        {
            if (ping is not { IsCompleted: true }) return;
            if (ping.Result is double seconds) roundTrips.Enqueue(seconds);
            if (ping.Result != null && roundTrips.Count <= PingsKept) nextPing = double.NegativeInfinity;
            if (roundTrips.Count > PingsKept) roundTrips.Dequeue();
            ping = null;
        }

        private void CollectAnswers()
        {
            for (int at = inputs.Count - 1; at >= 0; at--)
            {
                Input input = inputs[at];
                // An answer comes before the frame that shows its input, so the others are still to come.
                if (!input.Answer.IsCompleted) input.Tick = Math.Max(input.Tick, frameTick);
                else if (input.Answer.Exception == null)
                    input.Tick = (long)input.Answer.Result.CommandResult.AppliedTick;
                else
                {
                    Refusal = input.Answer.Exception.InnerException;
                    inputs.RemoveAt(at);
                }
            }
            while (inputs.Count > 1 && inputs[1].Tick < frameTick) inputs.RemoveAt(0);
        }

        private void Send(long tick)
        {
            if ((press ?? wanted) is not Point velocity) return;
            press = null;
            bool stale = IsMoving && Now() - lastSent >= RepeatSeconds;
            if (inputs.Count > 0 && (inputs[^1].Velocity - velocity).Length == 0 && !stale) return;
            lastSent = Now();
            var steer = new Steer { Ids = { agent }, Velocities = { (float)velocity.X, (float)velocity.Y } };
            var batch = new CommandBatch { Commands = { new Command { Steer = steer } } };
            inputs.Add(new Input(tick, velocity, session.AskAsync(new JoinRequest { Commands = batch })));
            int valid = (int)(tick - frameTick) + 1;
            if (path.Count > valid) path.RemoveRange(valid, path.Count - valid);
        }

        private Point PositionAt(long tick)
        {
            while (frameTick + path.Count <= tick)
            {
                long step = frameTick + path.Count - 1;
                Point velocity = inputs.FindLast(input => input.Tick <= step)?.Velocity ?? default;
                Point move = velocity * (SpeedScale / clock.Rate);
                List<Wall> near = walls.Find(obstacles, Layer, CollisionMask, path[^1], move.Length + 2 * radius);
                path.Add(new WallCollider(near, radius).Move(path[^1], move));
            }
            return path[(int)(tick - frameTick)];
        }

        private Point? DrawnAt(double seconds)
        {
            if (path.Count == 0) return null;
            double time = TickAt(seconds);
            Point from = PositionAt((long)time), to = PositionAt((long)time + 1);
            double fade = Math.Exp((correction.Time - seconds) / FadeSeconds);
            return from + (to - from) * (time % 1) + correction.Offset * fade;
        }

        private sealed class Input
        {
            public Input(long tick, Point velocity, Task<JoinResponse> answer) =>
                (Tick, Velocity, Answer) = (tick, velocity, answer);

            // The tick that it applies to: a forecast, until it is answered.
            public long Tick { get; set; }
            public Point Velocity { get; }
            public Task<JoinResponse> Answer { get; }
        }
    }
}
