#nullable enable
using System;
using System.Collections.Generic;

namespace Throng
{
    /// <summary>
    /// Moves a circle among walls, by collide-and-slide and depenetration. The steps and constants are
    /// those of the server's class of this name, so that the two end in the same place.
    /// </summary>
    internal readonly struct WallCollider
    {
        // A move of up to this many radii is simply made, and the circle is then pushed out.
        private const double ShortMove = 0.25;
        // A sweep stops this share of the way to contact, so that it glides over the joints of a wall.
        private const double SweepShare = 0.998;
        // An overlap of this many radii is rounding.
        private const double Slop = 0.001;
        private const int Slides = 3;
        // A circle that this many pushes do not free is in a crack narrower than itself.
        private const int EjectionRounds = 6;
        // Below this sine of the angle between two walls, the way out along one is too long to trust.
        private const double LeastWedge = 0.1;

        private readonly List<Wall> walls;
        private readonly double radius;

        public WallCollider(List<Wall> walls, double radius) => (this.walls, this.radius) = (walls, radius);

        public Point Move(Point from, Point move)
        {
            double startingGap = Nearest(from).Gap;
            Point position = Travel(from, move, startingGap), lastNormal = default;
            for (int round = 0; ; round++)
            {
                (double gap, Point normal) = Nearest(position);
                if (gap >= (round == 0 ? 0 : -Slop * radius)) return position;
                // A frame's positions are rounded, so a shallow start counts as clear.
                if (round == EjectionRounds) return startingGap > -ShortMove * radius ? from : position;
                Point wayOut = normal - lastNormal * Math.Min(normal.Dot(lastNormal), 0);
                double gain = wayOut.Dot(wayOut);
                Point push = gain > LeastWedge * LeastWedge ? wayOut * (-gap / gain) : normal * (-gap / 2);
                position = Travel(position, push, gap);
                lastNormal = normal;
            }
        }

        // From the wall's centre line to the point.
        private static (double Distance, Point Normal) Separation(Wall wall, Point point)
        {
            Point offset = point - wall.Center;
            Point away = offset - wall.Axis * Math.Clamp(offset.Dot(wall.Axis), -wall.HalfLength, wall.HalfLength);
            double distance = away.Length;
            return (distance, distance > 0 ? away * (1 / distance) : new Point(-wall.Axis.Y, wall.Axis.X));
        }

        // How far a point can go before it is within reach of the wall's centre line.
        private static double FreeTravel(Wall wall, Point point, Point direction, double reach)
        {
            double along = (point - wall.Center).Dot(wall.Axis), across = wall.Axis.Cross(point - wall.Center);
            double forward = direction.Dot(wall.Axis), sideways = wall.Axis.Cross(direction);
            double closing = across < 0 ? sideways : -sideways, outside = Math.Abs(across) - reach;
            if (outside > 0 && closing <= 0) return double.PositiveInfinity;
            // Where the path enters the band along the wall says which part it can hit: flank or end.
            double toBand = outside > 0 ? outside / closing : 0, entry = along + forward * toBand;
            double end = Math.Clamp(entry, -wall.HalfLength, wall.HalfLength);
            if (outside > 0 && end == entry) return toBand;
            double toClosest = -((along - end) * forward + across * sideways);
            double miss = (along - end) * sideways - across * forward, slack = reach * reach - miss * miss;
            return slack > 0 && toClosest > 0 ? Math.Max(toClosest - Math.Sqrt(slack), 0) : double.PositiveInfinity;
        }

        private (double Gap, Point Normal) Nearest(Point point)
        {
            (double Gap, Point Normal) best = (double.PositiveInfinity, default);
            foreach (Wall wall in walls)
            {
                (double distance, Point normal) = Separation(wall, point);
                if (distance - radius - wall.Radius < best.Gap) best = (distance - radius - wall.Radius, normal);
            }
            return best;
        }

        private Point Travel(Point from, Point move, double gap) =>
            move.Length > ShortMove * radius || gap < -ShortMove * radius ? Sweep(from, move) : from + move;

        private Point Sweep(Point position, Point rest)
        {
            Point lastNormal = default;
            for (int slide = 0; slide < Slides && rest.Length > 0; slide++)
            {
                double length = rest.Length, free = length;
                Point direction = rest * (1 / length);
                Wall? met = null;
                foreach (Wall wall in walls)
                {
                    // A circle that is already in the wall may leave it, but go no deeper.
                    double contact = Math.Min(Separation(wall, position).Distance, radius + wall.Radius);
                    double reach = contact - Math.Min(contact, radius) * (1 - SweepShare);
                    double travel = FreeTravel(wall, position, direction, reach);
                    if (travel < free && contact > 0) (free, met) = (travel, wall);
                }
                position += direction * free;
                if (met == null) break;
                Point normal = Separation(met.Value, position).Normal;
                rest = direction * (length - free);
                double into = rest.Dot(normal);
                if (into < 0) rest -= normal * into;
                if (into < 0 && rest.Dot(lastNormal) < 0 && normal.Dot(lastNormal) < 0) break;
                lastNormal = normal;
            }
            return position;
        }
    }
}
