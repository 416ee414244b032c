#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using Google.Protobuf.Collections;
using Throng.V1;

namespace Throng
{
    /// <summary>The three steps that the comment on <see cref="AgentDeltas"/> gives.</summary>
    internal sealed class DeltaDecoder
    {
        private const ulong LongestReach = 16;

        private readonly Vector position = new(2);
        private readonly Vector velocity = new(2);
        private readonly Vector movedPosition = new(2);
        private readonly Vector z = new(1);
        private readonly Vector heading = new(1);
        // As the comment on Steps has it.
        private readonly Table<(ulong Updated, ulong Span)> timings = new(1);
        // Where each agent's values come from: its index among those kept and among the rows, or -1.
        private readonly List<(int Kept, int Row)> sources = new();
        private readonly List<int> sent = new(); // The agents that the frame does not defer.
        private readonly List<long> residuals = new();
        private Delta precision = new();
        private AgentColumns last = new();

        /// <summary>Every agent in view after the frame.</summary>
        public AgentColumns Decode(Frame frame)
        {
            AgentDeltas deltas = frame.Deltas;
            if (deltas.Precision != null) (precision, last) = (deltas.Precision, new AgentColumns());
            AgentColumns rows = frame.Agents ?? new AgentColumns();
            var gone = new HashSet<ulong>(frame.Left);
            gone.UnionWith(frame.Despawned);
            MergeIds(rows.Ids, gone);

            timings.Carry(sources);
            ListSent(deltas);

            var agents = new AgentColumns();
            bool Add(Vector vector, Steps? steps, double unit, params RepeatedField<float>[] columns)
            {
                if (steps == null) return true;
                vector.Carry(sources);
                if (!AddSteps(vector, steps, frame.Tick)) return false;
                foreach (RepeatedField<float> column in columns) column.Capacity = sources.Count;
                for (int at = 0; at < vector.Items.Count; at++)
                    columns[at % vector.Width].Add((float)(vector.Items[at].Steps * unit));
                return true;
            }
            bool fits = sources.Count == frame.AgentCount &&
                Add(position, deltas.Position, precision.Precision, agents.X, agents.Y) &&
                Add(velocity, deltas.Velocity, precision.VelocityPrecision, agents.Vx, agents.Vy) &&
                Add(movedPosition, deltas.MovedPosition, precision.Precision, agents.MovedX, agents.MovedY) &&
                Add(z, deltas.Z, precision.Precision, agents.Z) &&
                Add(heading, deltas.Heading, precision.HeadingPrecision, agents.Heading);
            foreach (int agent in sent) timings.Items[agent] = (frame.Tick, frame.Tick - timings.Items[agent].Updated);
            if (!fits)
            {
                throw new ThrongException(ErrorCode.DataLoss,
                    $"the frame of tick {frame.Tick} does not fit the mirror's agents");
            }
            MergeExactColumns(rows, agents);
            return last = agents;
        }

        // Listed here, since reflection does not survive Unity's stripping of code.
        private void MergeExactColumns(AgentColumns rows, AgentColumns agents)
        {
            void Merge<T>(Func<AgentColumns, RepeatedField<T>> column)
            {
                RepeatedField<T> before = column(last), fresh = column(rows), merged = column(agents);
                if (before.Count == 0 && fresh.Count == 0) return;
                merged.Capacity = sources.Count;
                foreach ((int kept, int row) in sources) merged.Add(row < 0 ? before[kept] : fresh[row]);
            }

            Merge(all => all.Ids);
            Merge(all => all.Radius);
            Merge(all => all.Layer);
            Merge(all => all.AgentContacts);
            Merge(all => all.ObstacleContacts);
            Merge(all => all.BlockingContacts);
            Merge(all => all.ForwardPenetration);
            Merge(all => all.CombinedNormalX);
            Merge(all => all.CombinedNormalY);
            Merge(all => all.Touching);
            Merge(all => all.ConstraintAgent);
            Merge(all => all.ConstraintNormalX);
            Merge(all => all.ConstraintNormalY);
            Merge(all => all.AllowedNormalSpeed);
            Merge(all => all.ConstraintBlocksMovement);
            Merge(all => all.ConstraintIsDominant);
            Merge(all => all.NeighborCount);
            Merge(all => all.LowerPriorityContacts);
            Merge(all => all.EqualPriorityContacts);
            Merge(all => all.HigherPriorityContacts);
            Merge(all => all.ConstraintMass);
            Merge(all => all.ConstraintRadius);
            Merge(all => all.ConstraintPenetration);
            Merge(all => all.ConstraintCorrectionLimit);
            Merge(all => all.Status);
            Merge(all => all.Flock);
            Merge(all => all.Kind);
            Merge(all => all.Data);
            Merge(all => all.Team);
        }

        private void MergeIds(RepeatedField<ulong> rows, HashSet<ulong> gone)
        {
            sources.Clear();
            int row = 0;
            for (int kept = 0; kept < last.Ids.Count; kept++)
            {
                ulong id = last.Ids[kept];
                if (gone.Contains(id)) continue;
                while (row < rows.Count && rows[row] < id) sources.Add((-1, row++));
                sources.Add((kept, row < rows.Count && rows[row] == id ? row++ : -1));
            }
            while (row < rows.Count) sources.Add((-1, row++));
        }

        private void ListSent(AgentDeltas deltas)
        {
            byte[] mask = deltas.Deferred.SelectMany(piece => piece).ToArray();
            sent.Clear();
            for (int at = 0; at < sources.Count; at++)
            {
                if (at / 8 >= mask.Length || (mask[at / 8] >> at % 8 & 1) == 0) sent.Add(at);
            }
        }

        // False if the runs do not fit the agents.
        private bool AddSteps(Vector vector, Steps message, ulong tick)
        {
            residuals.Clear();
            if (!precision.Packed) residuals.AddRange(message.Changes);
            else if (!Rice.Unpack(message, residuals)) return false;
            int at = 0, used = 0;
            // The agents after the last run are unchanged too.
            for (int run = 0; run <= message.Runs.Count; run++)
            {
                bool changed = run % 2 == 1 && run < message.Runs.Count;
                long end = run < message.Runs.Count ? at + message.Runs[run] : sent.Count;
                if (end > sent.Count || (changed && used + (end - at) * vector.Width > residuals.Count)) return false;
                for (; at < end; at++)
                {
                    (ulong updated, ulong span) = timings.Items[sent[at]];
                    ulong elapsed = tick - updated;
                    bool predicts = precision.Packed && changed && elapsed > 0 && elapsed <= LongestReach * span;
                    for (int number = sent[at] * vector.Width; number < (sent[at] + 1) * vector.Width; number++)
                    {
                        (long steps, long latest) = vector.Items[number];
                        long change = changed ? residuals[used++] : 0;
                        if (predicts) change += (long)Math.Floor((double)latest * elapsed / span + 0.5);
                        vector.Items[number] = (steps + change, steps == 0 ? 0 : change);
                    }
                }
            }
            return used == residuals.Count;
        }

        // A few items for each agent, which follow it from frame to frame.
        private class Table<T> where T : struct
        {
            private List<T> spare = new();

            public Table(int width) => Width = width;

            public int Width { get; }
            public List<T> Items { get; private set; } = new();

            public void Carry(List<(int Kept, int Row)> sources)
            {
                (Items, spare) = (spare, Items);
                Items.Clear();
                foreach ((int kept, _) in sources)
                {
                    for (int at = 0; at < Width; at++) Items.Add(kept < 0 ? default : spare[kept * Width + at]);
                }
            }
        }

        private sealed class Vector : Table<(long Steps, long Last)>
        {
            public Vector(int axes) : base(axes) { }
        }
    }
}
