#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using Google.Protobuf.Collections;
using Throng.V1;

namespace Throng
{
    /// <summary>A column that the view lacks is 0.</summary>
    public readonly struct AgentPose
    {
        public AgentPose(Point position, double z, double heading) => (Position, Z, Heading) = (position, z, heading);

        public Point Position { get; }
        public double Z { get; }
        /// <summary>In radians, from -pi to pi. It turns the shorter way.</summary>
        public double Heading { get; }
    }

    /// <summary>
    /// Gives smooth positions at any render time, by snapshot interpolation: agents are drawn a little
    /// in the past, between two frames that have come. Use it from one thread.
    /// </summary>
    public sealed class Interpolator
    {
        // Beyond the delay, for a caller who looks back.
        private const double HistorySeconds = 1;
        // The drawn time runs this much fast or slow to follow the clock, which the eye does not notice.
        private const double Slew = 0.1;
        // When it is further off than this, as after a pause, it jumps.
        private const double MostDriftSeconds = 0.5;

        private readonly TickClock clock = new();
        private readonly List<(double Tick, AgentColumns Agents, HashSet<ulong> Jumped)> snapshots = new();
        private ulong epoch;
        private double frameGap = 1;
        private (double Time, double Tick)? drawn;

        /// <summary>How far behind the newest frame to draw. Default: twice the time between frames.</summary>
        public double? DelaySeconds { get; set; }

        /// <summary>A move faster than this, in units a second, is drawn as a teleport too.</summary>
        public double TeleportSpeed { get; set; } = double.PositiveInfinity;

        public Func<double> Now { get; set; } = TickClock.Now;

        private double DelayTicks => DelaySeconds * clock.Rate ?? 2 * frameGap;

        /// <summary>Call it after each <see cref="Mirror.Apply"/>.</summary>
        public void Add(Frame frame, Mirror mirror)
        {
            clock.Observe(frame, mirror.TickRate, Now());
            if (frame.Epoch != epoch) snapshots.Clear();
            epoch = frame.Epoch;
            // These did not walk here from the snapshot before.
            var jumped = new HashSet<ulong>(mirror.Entered.Concat(frame.Teleported));
            // A new view brings a second frame of one tick.
            if (snapshots.Count > 0 && snapshots[^1].Tick == frame.Tick)
            {
                jumped.UnionWith(snapshots[^1].Jumped);
                snapshots.RemoveAt(snapshots.Count - 1);
            }
            snapshots.Add((frame.Tick, mirror.Agents, jumped));
            // The median passes over the states that a stall has skipped.
            var gaps = snapshots.Zip(snapshots.Skip(1), (a, b) => b.Tick - a.Tick).OrderBy(gap => gap).ToList();
            frameGap = gaps.Count > 0 ? gaps[(gaps.Count - 1) / 2] : 1;
            double oldest = frame.Tick - DelayTicks - HistorySeconds * clock.Rate;
            while (snapshots.Count > 1 && snapshots[1].Tick < oldest) snapshots.RemoveAt(0);
        }

        /// <summary>
        /// The tick to draw now, with its fraction. It never passes the newest frame. Round it for a
        /// query's tick, to aim at what the player sees.
        /// </summary>
        public double RenderTick()
        {
            if (snapshots.Count == 0) return 0;
            double now = Now(), wanted = clock.TickAt(now) - DelayTicks;
            (double then, double tick) = drawn ?? (now, wanted);
            double passed = Math.Max(now - then, 0) * clock.Rate, drift = wanted - (tick + passed);
            tick = Math.Abs(drift) > MostDriftSeconds * clock.Rate
                ? wanted
                : tick + passed + Math.Clamp(drift, -Slew * passed, Slew * passed);
            drawn = (now, tick);
            return Math.Clamp(tick, 0, snapshots[^1].Tick);
        }

        /// <summary>
        /// Where an agent was at that tick. One that came into view later waits where it first
        /// appeared. It is null if the agent has not been in view since.
        /// </summary>
        public AgentPose? Pose(ulong id, double tick)
        {
            int at = Math.Max(snapshots.Count - 1, 0);
            while (at > 0 && snapshots[at].Tick > tick) at--;
            for (; at < snapshots.Count; at++)
            {
                if (PoseIn(at, id) is not AgentPose from) continue;
                bool goesOn = at + 1 < snapshots.Count && !snapshots[at + 1].Jumped.Contains(id);
                if (!goesOn || tick <= snapshots[at].Tick || PoseIn(at + 1, id) is not AgentPose to) return from;
                double ticks = snapshots[at + 1].Tick - snapshots[at].Tick;
                if ((to.Position - from.Position).Length / ticks * clock.Rate > TeleportSpeed) return from;
                return Blend(from, to, (tick - snapshots[at].Tick) / ticks);
            }
            return null;
        }

        private static double Wrap(double angle) => Math.IEEERemainder(angle, 2 * Math.PI);

        private static AgentPose Blend(AgentPose from, AgentPose to, double share) => new(
            from.Position + (to.Position - from.Position) * share,
            from.Z + (to.Z - from.Z) * share,
            Wrap(from.Heading + Wrap(to.Heading - from.Heading) * share));

        private AgentPose? PoseIn(int snapshot, ulong id)
        {
            AgentColumns agents = snapshots[snapshot].Agents;
            if (Mirror.IndexOf(agents, id) is not int at) return null;
            double Of(RepeatedField<float> column) => at < column.Count ? column[at] : 0;
            return new AgentPose(new Point(Of(agents.X), Of(agents.Y)), Of(agents.Z), Of(agents.Heading));
        }
    }
}
