#nullable enable
using System;
using System.Collections.Generic;
using Google.Protobuf.Collections;
using Throng.V1;

namespace Throng
{
    /// <summary>The three steps that the comment on <see cref="AgentDeltas"/> gives.</summary>
    internal sealed class DeltaDecoder
    {
        private readonly Vector position = new(2);
        private readonly Vector velocity = new(2);
        private readonly Vector movedPosition = new(2);
        private readonly Vector z = new(1);
        // Where each agent's values come from: its index among those kept and among the rows, or -1.
        private readonly List<(int Kept, int Row)> sources = new();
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

            var agents = new AgentColumns();
            bool fits = sources.Count == frame.AgentCount &&
                position.Add(deltas.Position, sources, precision.Precision, agents.X, agents.Y) &&
                velocity.Add(deltas.Velocity, sources, precision.VelocityPrecision, agents.Vx, agents.Vy) &&
                movedPosition.Add(deltas.MovedPosition, sources, precision.Precision, agents.MovedX, agents.MovedY) &&
                z.Add(deltas.Z, sources, precision.Precision, agents.Z);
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

        // One vector of every agent, in whole steps.
        private sealed class Vector
        {
            private readonly int axes;
            private List<long> steps = new();
            private List<long> spare = new();

            public Vector(int axes) => this.axes = axes;

            // False if the runs do not fit the agents.
            public bool Add(Steps? delta, List<(int Kept, int Row)> sources, double precision,
                            params RepeatedField<float>[] columns)
            {
                if (delta == null) return true;
                (steps, spare) = (spare, steps);
                steps.Clear();
                foreach ((int kept, _) in sources)
                {
                    for (int axis = 0; axis < axes; axis++) steps.Add(kept < 0 ? 0 : spare[kept * axes + axis]);
                }

                int at = 0, change = 0;
                for (int run = 0; run < delta.Runs.Count; run++)
                {
                    long end = at + (long)delta.Runs[run] * axes;
                    bool changed = run % 2 == 1;
                    if (end > steps.Count || (changed && change + end - at > delta.Changes.Count)) return false;
                    while (changed && at < end) steps[at++] += delta.Changes[change++];
                    at = (int)end;
                }

                foreach (RepeatedField<float> column in columns) column.Capacity = sources.Count;
                for (int i = 0; i < steps.Count; i++) columns[i % axes].Add((float)(steps[i] * precision));
                return change == delta.Changes.Count;
            }
        }
    }
}
