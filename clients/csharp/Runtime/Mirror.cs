#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using Google.Protobuf;
using Throng.V1;

namespace Throng
{
    /// <summary>A copy of a view, the same whether its frames are full or delta. Change nothing in it.</summary>
    public sealed class Mirror
    {
        private readonly DeltaDecoder decoder = new();
        private readonly Dictionary<ulong, Obstacle> obstacles = new();
        // The memory behind each tile grid's cells.
        private readonly Dictionary<ulong, byte[]> cells = new();
        private bool inStep;

        public ulong Epoch { get; private set; }
        public ulong Tick { get; private set; }

        /// <summary>Ticks a second, which only the first frame of a stream has.</summary>
        public double TickRate { get; private set; }

        /// <summary>Every agent in view, by rising id, as a full frame has them. A later frame replaces it.</summary>
        public AgentColumns Agents { get; private set; } = new();

        /// <summary>A tile grid has its cells as they were when last in view, and open if they never were.</summary>
        public IReadOnlyDictionary<ulong, Obstacle> Obstacles => obstacles;

        /// <summary>
        /// With <see cref="Left"/> and <see cref="Despawned"/>, how the last frame changed who is in view,
        /// also across a reconnect. An id that was despawned and spawned again is in two, so remove
        /// before adding.
        /// </summary>
        public IReadOnlyList<ulong> Entered { get; private set; } = Array.Empty<ulong>();
        public IReadOnlyList<ulong> Left { get; private set; } = Array.Empty<ulong>();
        public IReadOnlyList<ulong> Despawned { get; private set; } = Array.Empty<ulong>();

        /// <summary>Cells beyond the grid are open.</summary>
        public static bool IsSolid(TileGrid grid, int column, int row) =>
            column >= 0 && column < grid.Columns && row >= 0 && row < grid.Rows &&
            (grid.Cells[row * RowBytes(grid.Columns) + column / 8] & (0x80 >> (column % 8))) != 0;

        /// <summary>Takes each whole frame of a stream, in order. After an error it needs a first frame.</summary>
        public void Apply(Frame frame)
        {
            bool follows = inStep && frame.Epoch == Epoch && frame.EventsAfter == Tick;
            inStep = false;
            if (!frame.First && !follows)
            {
                throw new ThrongException(ErrorCode.FailedPrecondition,
                    $"the frame follows one of tick {frame.EventsAfter}, which the mirror has not had");
            }
            AgentColumns agents = frame.Deltas != null ? decoder.Decode(frame) : frame.Agents ?? new AgentColumns();

            if (frame.First) StartOver(agents.Ids, frame);
            else (Entered, Left, Despawned) = (frame.Entered, frame.Left, frame.Despawned);
            foreach (ulong id in frame.RemovedObstacles)
            {
                obstacles.Remove(id);
                cells.Remove(id);
            }
            foreach (Obstacle obstacle in frame.Obstacles) Put(obstacle);
            foreach (SetCells patch in frame.Cells) Patch(patch);
            (Agents, Epoch, Tick, inStep) = (agents, frame.Epoch, frame.Tick, true);
        }

        /// <summary>An agent's index in the columns, or null if it is not in view.</summary>
        public int? Find(ulong id) => IndexOf(Agents, id);

        /// <summary>Where an agent is, or null if it is not in view or the view has no positions.</summary>
        public Point? Position(ulong id) =>
            Find(id) is int at && at < Agents.X.Count ? new Point(Agents.X[at], Agents.Y[at]) : null;

        internal static int? IndexOf(AgentColumns agents, ulong id)
        {
            int low = 0;
            for (int high = agents.Ids.Count; low < high;)
            {
                int middle = (low + high) / 2;
                if (agents.Ids[middle] < id) low = middle + 1;
                else high = middle;
            }
            return low < agents.Ids.Count && agents.Ids[low] == id ? low : null;
        }

        private static int RowBytes(uint columns) => (int)(columns + 7) / 8;

        // The server of a first frame does not know what this mirror held.
        private void StartOver(IList<ulong> ids, Frame frame)
        {
            TickRate = frame.TickRate;
            obstacles.Clear();
            cells.Clear();
            // In another history, no agent is the one that it was.
            var gone = new HashSet<ulong>(frame.Epoch == Epoch ? frame.Despawned : Agents.Ids);
            List<ulong> survivors = Agents.Ids.Except(gone).ToList();
            Entered = ids.Except(survivors).ToList();
            Left = survivors.Except(ids).ToList();
            Despawned = Agents.Ids.Where(gone.Contains).ToList();
        }

        // A tile grid gets cells of its own, so that the frame's stay as they came.
        private void Put(Obstacle obstacle)
        {
            cells.Remove(obstacle.Id);
            if (obstacle.Grid != null)
            {
                obstacle = obstacle.Clone();
                cells[obstacle.Id] = new byte[obstacle.Grid.Rows * RowBytes(obstacle.Grid.Columns)];
                obstacle.Grid.Cells = UnsafeByteOperations.UnsafeWrap(cells[obstacle.Id]);
            }
            obstacles[obstacle.Id] = obstacle;
        }

        // A frame's patch starts on a byte.
        private void Patch(SetCells patch)
        {
            if (!cells.TryGetValue(patch.Id, out byte[] bytes))
                throw new ThrongException(ErrorCode.DataLoss, $"the frame's cells do not fit obstacle {patch.Id}");
            int width = RowBytes(patch.Columns), stride = RowBytes(obstacles[patch.Id].Grid.Columns);
            for (int row = 0; row < patch.Rows; row++)
            {
                int at = ((int)patch.Row + row) * stride + (int)patch.Column / 8;
                patch.Cells.Span.Slice(row * width, width).CopyTo(bytes.AsSpan(at));
            }
        }
    }
}
