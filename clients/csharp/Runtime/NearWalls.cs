#nullable enable
using System;
using System.Collections.Generic;
using Throng.V1;

namespace Throng
{
    /// <summary>A capsule. Its axis is a unit vector along it.</summary>
    internal readonly struct Wall
    {
        public Wall(Point a, Point b, double radius)
        {
            double length = (b - a).Length;
            Axis = length > 0 ? (b - a) * (1 / length) : new Point(1, 0);
            (Center, HalfLength, Radius) = ((a + b) * 0.5, length / 2, radius);
        }

        public Point Center { get; }
        public Point Axis { get; }
        public double HalfLength { get; }
        public double Radius { get; }
    }

    /// <summary>The obstacles near a point, as the walls that the server collides with.</summary>
    internal sealed class NearWalls
    {
        private readonly List<Wall> walls = new();
        private Point near;
        private double reach;

        /// <summary>At least those within the distance. The next call reuses the list.</summary>
        public List<Wall> Find(
            IEnumerable<Obstacle> obstacles, uint layer, uint collisionMask, Point point, double distance)
        {
            (near, reach) = (point, distance);
            walls.Clear();
            foreach (Obstacle obstacle in obstacles)
            {
                if (((obstacle.HasLayer ? obstacle.Layer : 1) & collisionMask) == 0 ||
                    ((obstacle.HasCollidesWith ? obstacle.CollidesWith : uint.MaxValue) & layer) == 0) continue;
                if (obstacle.Circle is { } circle) Add(Point.Of(circle.Center), Point.Of(circle.Center), circle.Radius);
                if (obstacle.Segment is { } segment) Add(Point.Of(segment.A), Point.Of(segment.B), segment.Radius);
                if (obstacle.Polyline is { } line) AddChain(line.Points, line.Radius, closed: false);
                if (obstacle.Grid is { } grid) AddOutline(grid);
                if ((obstacle.Polygon ?? obstacle.Bounds?.Polygon) is not { } polygon) continue;
                AddChain(polygon.Points, 0, closed: true);
                foreach (Hole hole in polygon.Holes) AddChain(hole.Points, 0, closed: true);
            }
            return walls;
        }

        private void Add(Point a, Point b, double radius)
        {
            var wall = new Wall(a, b, radius);
            if ((wall.Center - near).Length <= wall.HalfLength + radius + reach) walls.Add(wall);
        }

        private void AddChain(IList<Vec2> points, double radius, bool closed)
        {
            for (int at = closed ? 0 : 1; at < points.Count; at++)
                Add(Point.Of(points[(at > 0 ? at : points.Count) - 1]), Point.Of(points[at]), radius);
        }

        // Each straight run of edges between solid and open cells is one wall.
        private void AddOutline(TileGrid grid)
        {
            Point corner = Point.Of(grid.Origin);
            Point size = grid.CellSize == null ? new Point(1, 1) : Point.Of(grid.CellSize);
            (int First, int End) Span(double from, double cell, uint count) =>
                ((int)Math.Clamp(Math.Floor((from - reach) / cell), 0, count),
                 (int)Math.Clamp(Math.Ceiling((from + reach) / cell), 0, count));
            var columns = Span(near.X - corner.X, size.X, grid.Columns);
            var rows = Span(near.Y - corner.Y, size.Y, grid.Rows);
            AddRuns(rows, columns, upright: false);
            AddRuns(columns, rows, upright: true);

            void AddRuns((int First, int End) lines, (int First, int End) steps, bool upright)
            {
                int Solid(int line, int step) =>
                    Mirror.IsSolid(grid, upright ? line : step, upright ? step : line) ? 1 : 0;
                int Side(int line, int step) => Solid(line, step) - Solid(line - 1, step);
                Point At(int line, int step) =>
                    corner + new Point((upright ? line : step) * size.X, (upright ? step : line) * size.Y);
                for (int line = lines.First; line <= lines.End; line++)
                {
                    for (int start = steps.First, step = start; step < steps.End; start = step)
                    {
                        while (step < steps.End && Side(line, step) == Side(line, start)) step++;
                        if (Side(line, start) != 0) Add(At(line, start), At(line, step), 0);
                    }
                }
            }
        }
    }
}
