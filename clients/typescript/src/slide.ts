// Moves a circle among walls, by collide-and-slide and depenetration. The steps and constants are
// those of the server's WallCollider, so that the two end in the same place.

import type { Point, Wall } from "./walls.js";

/** A move of up to this many radii is simply made, and the circle is then pushed out. */
const shortMove = 0.25;
/** A sweep stops this share of the way to contact, so that it glides over the joints of a wall. */
const sweepShare = 0.998;
/** An overlap of this many radii is rounding. */
const slop = 0.001;
const slides = 3;
/** A circle that this many pushes do not free is in a crack narrower than itself. */
const ejectionRounds = 6;
/** Below this sine of the angle between two walls, the way out along one is too long to trust. */
const leastWedge = 0.1;

const zero = { x: 0, y: 0 };
const dot = (a: Point, b: Point) => a.x * b.x + a.y * b.y;
const cross = (a: Point, b: Point) => a.x * b.y - a.y * b.x;
const size = (a: Point) => Math.hypot(a.x, a.y);
const clamp = (value: number, most: number) => Math.max(-most, Math.min(value, most));

/** `a` and `times` times `b`. */
export function plus(a: Point, b: Point, times = 1): Point {
  return { x: a.x + b.x * times, y: a.y + b.y * times };
}

/** Where a circle ends up when it tries to move by `move`. */
export function slide(walls: Wall[], radius: number, from: Point, move: Point): Point {
  const startingGap = nearest(walls, radius, from).gap;
  const travel = (start: Point, by: Point, gap: number) =>
    size(by) > shortMove * radius || gap < -shortMove * radius
      ? sweep(walls, radius, start, by)
      : plus(start, by);
  let position = travel(from, move, startingGap);
  let lastNormal = zero;
  for (let round = 0; ; round++) {
    const { gap, normal } = nearest(walls, radius, position);
    if (gap >= (round === 0 ? 0 : -slop * radius)) return position;
    // A frame's positions are rounded, so a shallow start counts as clear.
    if (round === ejectionRounds) return startingGap > -shortMove * radius ? from : position;
    const wayOut = plus(normal, lastNormal, -Math.min(dot(normal, lastNormal), 0));
    const gain = dot(wayOut, wayOut);
    const push =
      gain > leastWedge ** 2 ? plus(zero, wayOut, -gap / gain) : plus(zero, normal, -gap / 2);
    position = travel(position, push, gap);
    lastNormal = normal;
  }
}

/** From the wall's centre line to the point. */
function separation(wall: Wall, point: Point): { distance: number; normal: Point } {
  const offset = plus(point, wall.center, -1);
  const away = plus(offset, wall.axis, -clamp(dot(offset, wall.axis), wall.halfLength));
  const distance = size(away);
  const normal =
    distance > 0 ? plus(zero, away, 1 / distance) : { x: -wall.axis.y, y: wall.axis.x };
  return { distance, normal };
}

function nearest(walls: Wall[], radius: number, point: Point): { gap: number; normal: Point } {
  let best = { gap: Infinity, normal: zero };
  for (const wall of walls) {
    const { distance, normal } = separation(wall, point);
    const gap = distance - radius - wall.radius;
    if (gap < best.gap) best = { gap, normal };
  }
  return best;
}

function sweep(walls: Wall[], radius: number, from: Point, move: Point): Point {
  let [position, rest, lastNormal] = [from, move, zero];
  for (let turn = 0; turn < slides && size(rest) > 0; turn++) {
    const length = size(rest);
    const direction = plus(zero, rest, 1 / length);
    let free = length;
    let met: Wall | undefined;
    for (const wall of walls) {
      // A circle that is already in the wall may leave it, but go no deeper.
      const contact = Math.min(separation(wall, position).distance, radius + wall.radius);
      const reach = contact - Math.min(contact, radius) * (1 - sweepShare);
      const travel = freeTravel(wall, position, direction, reach);
      if (travel < free && contact > 0) [free, met] = [travel, wall];
    }
    position = plus(position, direction, free);
    if (!met) break;
    const { normal } = separation(met, position);
    rest = plus(zero, direction, length - free);
    const into = dot(rest, normal);
    if (into < 0) rest = plus(rest, normal, -into);
    if (into < 0 && dot(rest, lastNormal) < 0 && dot(normal, lastNormal) < 0) break;
    lastNormal = normal;
  }
  return position;
}

/** How far a point can go before it is within `reach` of the wall's centre line. */
function freeTravel(wall: Wall, point: Point, direction: Point, reach: number): number {
  const offset = plus(point, wall.center, -1);
  const [along, across] = [dot(offset, wall.axis), cross(wall.axis, offset)];
  const [forward, sideways] = [dot(direction, wall.axis), cross(wall.axis, direction)];
  const closing = across < 0 ? sideways : -sideways;
  const outside = Math.abs(across) - reach;
  if (outside > 0 && closing <= 0) return Infinity;
  // Where the path enters the band along the wall says which part it can hit: flank or end.
  const toBand = outside > 0 ? outside / closing : 0;
  const entry = along + forward * toBand;
  const end = clamp(entry, wall.halfLength);
  if (outside > 0 && end === entry) return toBand;
  const toClosest = -((along - end) * forward + across * sideways);
  const slack = reach ** 2 - ((along - end) * sideways - across * forward) ** 2;
  return slack > 0 && toClosest > 0 ? Math.max(toClosest - Math.sqrt(slack), 0) : Infinity;
}
