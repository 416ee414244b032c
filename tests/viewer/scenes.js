// Scenarios for the tests, the measurements and the screenshot.

/** @import {Vec2} from "../../clients/viewer/page/link/contract.js" */

/**
 * Agents in rows.
 * @param {{columns: number, rows: number, center?: Vec2, spacing?: number, firstId?: number}} shape
 * @param {(position: Vec2, row: number) => object} [fieldsOf]
 */
export function block(
  { columns, rows, center = { x: 0, y: 0 }, spacing = 1.5, firstId = 1 },
  fieldsOf,
) {
  return Array.from({ length: columns * rows }, (_, i) => {
    const row = Math.floor(i / columns);
    const position = {
      x: center.x + spacing * ((i % columns) - (columns - 1) / 2),
      y: center.y + spacing * (row - (rows - 1) / 2),
    };
    return { id: firstId + i, position, radius: 0.4, ...fieldsOf?.(position, row) };
  });
}

/** 100,000 agents, in bands that walk past each other and report their contacts. */
export function multitude() {
  const agents = block({ columns: 400, rows: 250 }, (_, row) => {
    const east = row % 10 < 5;
    const desired_velocity = { x: east ? 1 : -1, y: east ? 0.2 : -0.2 };
    return { desired_velocity, layer: east ? 1 : 2, contact_event_mask: east ? 2 : 1 };
  });
  return { agents };
}

/** 12,500 rocks of four edges, as one tile grid and as polygons, with 3,000 agents among them. */
export function rubble() {
  const [columns, rows, pitch] = [125, 100, 4];
  const lines = Array.from({ length: rows * pitch }, (_, row) =>
    (row % pitch === 0 ? "#..." : "....").repeat(columns),
  );
  const polygons = Array.from({ length: columns * rows }, (_, i) => {
    const [x, y] = [pitch * (i % columns), pitch * Math.floor(i / columns)];
    const points = [
      { x, y },
      { x: x + 1, y },
      { x: x + 1.2, y: y + 1 },
      { x, y: y + 1.3 },
    ];
    return { id: i + 1, polygon: { points } };
  });
  const crowd = { columns: 60, rows: 50, center: { x: 250, y: 200.5 }, spacing: pitch };
  const agents = block(crowd, (_, row) => ({ desired_velocity: { x: row % 2 ? 2 : -2 } }));
  return {
    grid: { agents, obstacles: [{ id: 1, grid: { lines } }] },
    polygons: { agents, obstacles: polygons },
  };
}
