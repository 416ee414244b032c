import {
  type DescMessage,
  isMessage,
  type Message,
  type MessageShape,
  toBinary,
} from "@bufbuild/protobuf";
import { ScriptEntrySchema } from "./gen/index.js";

const tagAndLength = 4;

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
    // Entries for one tick play in order, so a large one can become many.
    const items = listOf(whole, localName).flatMap((item) =>
      isMessage(item, ScriptEntrySchema) ? split(ScriptEntrySchema, item, limit) : item,
    );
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
