// The obstacles near a point, as the capsules that the server collides with.

import { isSolid } from "./cells.js";
import type * as v1 from "./gen/index.js";

export interface Point {
  x: number;
  y: number;
}

export interface Wall {
  center: Point;
  /** A unit vector along it. */
  axis: Point;
  halfLength: number;
  radius: number;
}

/** What decides which obstacles block an agent. */
export interface Filter {
  layer: number;
  collisionMask: number;
}

type AddWall = (a: Point, b: Point, radius?: number) => void;

const origin = { x: 0, y: 0 };

/** At least those within `reach` of `near`. */
export function wallsNear(
  obstacles: Iterable<v1.Obstacle>,
  filter: Filter,
  near: Point,
  reach: number,
): Wall[] {
  const walls: Wall[] = [];
  const add: AddWall = (a, b, radius = 0) => {
    const center = { x: (a.x + b.x) / 2, y: (a.y + b.y) / 2 };
    const length = Math.hypot(b.x - a.x, b.y - a.y);
    if (Math.hypot(center.x - near.x, center.y - near.y) > length / 2 + radius + reach) return;
    const axis = length > 0 ? { x: (b.x - a.x) / length, y: (b.y - a.y) / length } : { x: 1, y: 0 };
    walls.push({ center, axis, halfLength: length / 2, radius });
  };
  for (const { layer = 1, collidesWith = ~0, shape } of obstacles) {
    if (!(layer & filter.collisionMask) || !(collidesWith & filter.layer)) continue;
    if (shape.case === "circle") {
      const { center = origin, radius } = shape.value;
      add(center, center, radius);
    } else if (shape.case === "segment") {
      add(shape.value.a ?? origin, shape.value.b ?? origin, shape.value.radius);
    } else if (shape.case === "polyline") {
      addChain(shape.value.points, shape.value.radius, add);
    } else if (shape.case === "polygon") {
      addPolygon(shape.value, add);
    } else if (shape.case === "bounds" && shape.value.area.case === "polygon") {
      addPolygon(shape.value.area.value, add);
    } else if (shape.case === "grid") {
      addOutline(shape.value, near, reach, add);
    }
  }
  return walls;
}

function addChain(points: Point[], radius: number, add: AddWall): void {
  for (let at = 1; at < points.length; at++) {
    add(points[at - 1] as Point, points[at] as Point, radius);
  }
}

function addPolygon(polygon: v1.Polygon, add: AddWall): void {
  for (const { points } of [polygon, ...polygon.holes]) {
    addChain([...points, ...points.slice(0, 1)], 0, add);
  }
}

/** Each straight run of edges between solid and open cells is one wall. */
function addOutline(grid: v1.TileGrid, near: Point, reach: number, add: AddWall): void {
  const { origin: corner = origin, cellSize = { x: 1, y: 1 } } = grid;
  const span = (axis: "x" | "y", cells: number) => ({
    first: Math.max(Math.floor((near[axis] - reach - corner[axis]) / cellSize[axis]), 0),
    end: Math.min(Math.ceil((near[axis] + reach - corner[axis]) / cellSize[axis]), cells),
  });
  const [columns, rows] = [span("x", grid.columns), span("y", grid.rows)];
  for (const upright of [false, true]) {
    const [lines, steps] = upright ? [columns, rows] : [rows, columns];
    const solid = (line: number, step: number) =>
      Number(upright ? isSolid(grid, line, step) : isSolid(grid, step, line));
    const point = (line: number, step: number) => ({
      x: corner.x + (upright ? line : step) * cellSize.x,
      y: corner.y + (upright ? step : line) * cellSize.y,
    });
    for (let line = lines.first; line <= lines.end; line++) {
      const side = (step: number) => solid(line, step) - solid(line - 1, step);
      for (let step = steps.first; step < steps.end; ) {
        const start = step;
        while (step < steps.end && side(step) === side(start)) step++;
        if (side(start) !== 0) add(point(line, start), point(line, step));
      }
    }
  }
}
