#nullable enable
using System;

namespace Throng
{
    /// <summary>A point or a direction on the plane.</summary>
    public readonly struct Point
    {
        public Point(double x, double y) => (X, Y) = (x, y);

        public double X { get; }
        public double Y { get; }
        public double Length => Math.Sqrt(Dot(this));

        public static Point operator +(Point a, Point b) => new(a.X + b.X, a.Y + b.Y);
        public static Point operator -(Point a, Point b) => new(a.X - b.X, a.Y - b.Y);
        public static Point operator *(Point a, double times) => new(a.X * times, a.Y * times);

        public double Dot(Point other) => X * other.X + Y * other.Y;
        public double Cross(Point other) => X * other.Y - Y * other.X;
        public override string ToString() => FormattableString.Invariant($"({X}, {Y})");

        internal static Point Of(V1.Vec2? vector) => vector == null ? default : new Point(vector.X, vector.Y);
    }
}
