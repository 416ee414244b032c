// Draws the town. The tiles come with the game, as they would in any client.

import type { Point, v1 } from "@throng/client/web";
import { radius, sightRadius } from "./rules.js";

const pixelsPerTile = 32;

/** All the map's tile layers, as one picture with `tile` pixels to a tile. */
async function paintMap(): Promise<{ picture: OffscreenCanvas; tile: number }> {
  const text = await (await fetch("/town.tmx")).text();
  const tiles = await createImageBitmap(await (await fetch("/town.png")).blob());
  const map = new DOMParser().parseFromString(text, "text/xml").documentElement;
  const size = (name: string) => Number(map.getAttribute(name));
  const [columns, tile] = [size("width"), size("tilewidth")];
  const picture = new OffscreenCanvas(columns * tile, size("height") * tile);
  const pen = picture.getContext("2d");
  for (const layer of map.querySelectorAll("data")) {
    for (const [at, cell] of (layer.textContent ?? "").split(",").map(Number).entries()) {
      if (!pen || cell === 0) continue;
      // The high bits flip a tile: in x, in y, and along its diagonal.
      const flip = (bit: number) => ((cell >>> bit) & 1 ? -1 : 1);
      const [x, y] = [(at % columns) + 0.5, Math.floor(at / columns) + 0.5];
      pen.setTransform(flip(31), 0, 0, flip(30), x * tile, y * tile);
      if (flip(29) < 0) pen.transform(0, 1, 1, 0, 0, 0);
      pen.drawImage(
        tiles,
        ((cell & 0xffff) - 1) * tile,
        0,
        tile,
        tile,
        -tile / 2,
        -tile / 2,
        tile,
        tile,
      );
    }
  }
  return { picture, tile };
}

const { picture, tile } = await paintMap();

export class Stage {
  readonly canvas = document.querySelector("canvas") as HTMLCanvasElement;
  readonly #pen = this.canvas.getContext("2d") as CanvasRenderingContext2D;

  /** The point of the world under the mouse. */
  pointAt({ offsetX, offsetY }: MouseEvent): Point {
    return this.#pen.getTransform().inverse().transformPoint({ x: offsetX, y: offsetY });
  }

  /** Starts a picture, with the camera on `center`. */
  drawMap(center: Point, obstacles: Iterable<v1.Obstacle>): void {
    const pen = this.#pen;
    Object.assign(this.canvas, { width: window.innerWidth, height: window.innerHeight });
    pen.translate(this.canvas.width / 2, this.canvas.height / 2);
    pen.scale(pixelsPerTile, pixelsPerTile);
    pen.translate(-center.x, -center.y);
    pen.imageSmoothingEnabled = false;
    pen.drawImage(picture, 0, 0, picture.width / tile, picture.height / tile);
    for (const { shape } of obstacles) this.#outline(shape);
    const dusk = pen.createRadialGradient(
      center.x,
      center.y,
      sightRadius - 3,
      center.x,
      center.y,
      sightRadius,
    );
    dusk.addColorStop(0, "#11151c00");
    dusk.addColorStop(1, "#11151caa");
    pen.fillStyle = dusk;
    pen.fillRect(0, 0, picture.width / tile, picture.height / tile);
  }

  drawAgent({ x, y }: Point, color: string): void {
    const pen = this.#pen;
    pen.beginPath();
    pen.arc(x, y, radius, 0, 2 * Math.PI);
    Object.assign(pen, { fillStyle: color, strokeStyle: "#11151c", lineWidth: 0.08 });
    pen.fill();
    pen.stroke();
  }

  /** The map's objects have no tiles, so they are drawn as the server sends them. */
  #outline(shape: v1.Obstacle["shape"]): void {
    const pen = this.#pen;
    pen.beginPath();
    if (shape.case === "circle") {
      const { center, radius = 0 } = shape.value;
      pen.arc(center?.x ?? 0, center?.y ?? 0, radius, 0, 2 * Math.PI);
    } else if (shape.case === "polygon" || shape.case === "polyline") {
      for (const { x, y } of shape.value.points) pen.lineTo(x, y);
      if (shape.case === "polygon") pen.closePath();
    }
    Object.assign(pen, { fillStyle: "#3d332655", strokeStyle: "#3d3326", lineWidth: 0.1 });
    if (shape.case !== "polyline") pen.fill();
    pen.stroke();
  }
}
