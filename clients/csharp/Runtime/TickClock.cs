#nullable enable
using System;
using System.Collections.Generic;
using System.Diagnostics;
using Throng.V1;

namespace Throng
{
    /// <summary>
    /// Relates a world's ticks to this machine's time. A frame can be late but never early, so the
    /// clock goes by the least delayed of the recent frames.
    /// </summary>
    public sealed class TickClock
    {
        // A world that has fallen behind, or a route that has got slower, is believed after this long.
        private const double WindowSeconds = 2;

        private readonly Queue<(double Arrival, double Offset)> samples = new();
        private double offset;

        /// <summary>Ticks a second, and 0 until a frame has come.</summary>
        public double Rate { get; private set; }

        /// <summary>This machine's time in seconds, from no particular moment.</summary>
        public static double Now() => (double)Stopwatch.GetTimestamp() / Stopwatch.Frequency;

        public void Observe(Frame frame, double rate, double arrival)
        {
            if (!(rate > 0)) throw new ArgumentException("the server's frames have no tick rate");
            Rate = rate;
            if (frame.First) samples.Clear();
            while (samples.Count > 0 && arrival - samples.Peek().Arrival >= WindowSeconds) samples.Dequeue();
            samples.Enqueue((arrival, offset = frame.Tick - arrival * Rate));
            foreach ((_, double other) in samples) offset = Math.Max(offset, other);
        }

        /// <summary>The tick, with its fraction, whose frame could be arriving at that time.</summary>
        public double TickAt(double seconds) => seconds * Rate + offset;
    }
}
