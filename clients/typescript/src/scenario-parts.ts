import {
  create,
  type DescMessage,
  isMessage,
  type Message,
  type MessageShape,
  toBinary,
} from "@bufbuild/protobuf";
import { type GroundPiece, GroundPieceSchema, ScriptEntrySchema } from "./gen/index.js";

const tagAndLength = 4;
/** Of a triangle with three vertices of its own. */
const triangleBytes = 48;

/** Parts of about `limit` bytes, which share out the lists and repeat the other fields. */
export function split<Schema extends DescMessage>(
  schema: Schema,
  whole: MessageShape<Schema>,
  limit: number,
): MessageShape<Schema>[] {
  const lists = schema.fields.flatMap((field) =>
    field.fieldKind === "list" && field.listKind === "message" ? [field] : [],
  );
  const listOf = (message: object, name: string) => Reflect.get(message, name) as Message[];
  const emptyPart = (): MessageShape<Schema> => ({
    ...whole,
    ...Object.fromEntries(lists.map((field) => [field.localName, []])),
  });

  const parts: MessageShape<Schema>[] = [];
  let part = emptyPart();
  let size = 0;
  for (const { localName, message } of lists) {
    const items = listOf(whole, localName).flatMap((item) => piecesOf(item, limit));
    for (const item of items) {
      const added = toBinary(message, item).length + tagAndLength;
      if (size > 0 && size + added > limit) {
        parts.push(part);
        part = emptyPart();
        size = 0;
      }
      listOf(part, localName).push(item);
      size += added;
    }
  }
  return [...parts, part];
}

function piecesOf(item: Message, limit: number): Message[] {
  // Entries for one tick play in order, so a large one can become many.
  if (isMessage(item, ScriptEntrySchema)) return split(ScriptEntrySchema, item, limit);
  return isMessage(item, GroundPieceSchema) ? cut(item, limit) : [item];
}

/** The server joins the vertices that the pieces repeat, and refuses a malformed piece. */
function cut(whole: GroundPiece, limit: number): GroundPiece[] {
  const { vertices, triangles } = whole;
  const malformed = vertices.length % 3 !== 0 || triangles.some((v) => 3 * v >= vertices.length);
  if (malformed || toBinary(GroundPieceSchema, whole).length <= limit) return [whole];
  const cornersInPiece = 3 * Math.max(Math.floor(limit / triangleBytes), 1);
  const pieces = [];
  for (let at = 0; at < triangles.length; at += cornersInPiece) {
    const corners = triangles.slice(at, at + cornersInPiece);
    const own = corners.flatMap((v) => vertices.slice(3 * v, 3 * v + 3));
    pieces.push(create(GroundPieceSchema, { vertices: own, triangles: [...corners.keys()] }));
  }
  return pieces;
}
