#nullable enable
using System;
using System.Collections.Generic;
using Google.Protobuf;
using Throng.V1;

namespace Throng
{
    /// <summary>The Golomb-Rice codes of <see cref="Steps.Blocks"/>.</summary>
    internal static class Rice
    {
        private const int Escape = 15;
        private const int MostLowBits = 24;
        private const int HeadBits = 24;

        /// <summary>Adds the residuals to the list. False if they are malformed.</summary>
        public static bool Unpack(Steps steps, List<long> residuals)
        {
            int outliers = 0;
            foreach (ByteString bytes in steps.Blocks)
            {
                ReadOnlySpan<byte> block = bytes.Span;
                int lowBits = Bits(block, 0, 8), count = Bits(block, 8, 16);
                if (lowBits > MostLowBits) return false;
                int unary = HeadBits + (count * lowBits + 7) / 8 * 8;
                for (int at = 0; at < count; at++)
                {
                    int bits = Bits(block, unary, Escape + 1), high = 0;
                    if (bits == 0) return false;
                    while ((bits >> high & 1) == 0) high++;
                    if (high == Escape && outliers == steps.Changes.Count) return false;
                    unary += high + 1;
                    int code = high << lowBits | Bits(block, HeadBits + at * lowBits, lowBits);
                    residuals.Add(high == Escape ? steps.Changes[outliers++] : code >> 1 ^ -(code & 1));
                }
            }
            return outliers == steps.Changes.Count;
        }

        // Those past the end are 0.
        private static int Bits(ReadOnlySpan<byte> bytes, int first, int count)
        {
            int word = 0;
            for (int at = first / 8, shift = 0; at < bytes.Length && shift < 32; at++, shift += 8)
                word |= bytes[at] << shift;
            return word >> first % 8 & (1 << count) - 1;
        }
    }
}
