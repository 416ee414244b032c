import {
  type DescField,
  type DescMessage,
  fromBinary,
  isMessage,
  type Message,
  type MessageShape,
  ScalarType,
  toBinary,
} from "@bufbuild/protobuf";
import { type ReflectMessage, reflect } from "@bufbuild/protobuf/reflect";

type Oneof = { case: string | undefined };
type Chosen<T> = Extract<T[keyof T], { case: string; value: unknown }>;

type Flat<T> = {
  [K in keyof T as K extends `$${string}` ? never : T[K] extends Oneof ? never : K]: T[K];
} & { [Member in Chosen<T> as Member["case"]]: Member["value"] };
type Fields<T> = { [K in keyof T]?: Plain<T[K]> };

/**
 * A message, or an object with any of its fields. The members of a oneof are fields like the rest,
 * so `{ despawn: { id: 7n } }` is a command.
 */
export type Plain<T> = T extends Message
  ? T | Fields<Flat<T>>
  : T extends (infer Item)[]
    ? Iterable<Plain<Item>>
    : T;

const masks = /^(\w*layers?|blocked_by|collides_with|\w*mask)$/;

/** A new message. A mistake throws a TypeError here, and not later inside a stream. */
export function build<Schema extends DescMessage>(
  schema: Schema,
  plain: Plain<MessageShape<Schema>>,
): MessageShape<Schema> {
  return buildAt(schema.name, schema, plain).message as MessageShape<Schema>;
}

function buildAt(path: string, schema: DescMessage, plain: unknown): ReflectMessage {
  if (isMessage(plain, schema)) {
    return at(path, () => reflect(schema, fromBinary(schema, toBinary(schema, plain))));
  }
  if (typeof plain !== "object" || plain === null || Array.isArray(plain) || isMessage(plain)) {
    throw new TypeError(`${path} must be a ${schema.name} or a plain object`);
  }
  const message = reflect(schema);
  for (const [name, value] of Object.entries(plain)) {
    const field = Object.hasOwn(schema.field, name) ? schema.field[name] : undefined;
    if (!field) throw new TypeError(`${path} has no field named ${name}`);
    if (value === undefined) continue;
    const rival = field.oneof && message.oneofCase(field.oneof);
    if (rival) throw new TypeError(`${path} cannot have both ${rival.localName} and ${name}`);
    assign(`${path}.${name}`, message, field, value);
  }
  return message;
}

function assign(path: string, message: ReflectMessage, field: DescField, value: unknown): void {
  const convert = (where: string, item: unknown) =>
    field.message ? buildAt(where, field.message, item) : exact(where, item, field);
  if (field.fieldKind === "list") {
    if (typeof value !== "object" || value === null || !(Symbol.iterator in value)) {
      throw new TypeError(`${path} must be a list`);
    }
    const list = message.get(field);
    for (const item of value as Iterable<unknown>) {
      const converted = convert(`${path}[${list.size}]`, item);
      at(path, () => list.add(converted));
    }
  } else if (field.fieldKind === "map") {
    for (const [key, item] of Object.entries(value as object)) {
      const converted = convert(`${path}.${key}`, item);
      at(path, () => message.get(field).set(key, converted));
    }
  } else {
    const converted = convert(path, value);
    at(path, () => message.set(field, converted));
  }
}

/** A large id in a `number` has already been rounded, and would name some other agent. */
function exact(path: string, value: unknown, field: DescField): unknown {
  if (field.scalar === ScalarType.UINT64 && typeof value === "number") {
    if (!Number.isSafeInteger(value)) throw new TypeError(`${path} is ${value}: use a bigint`);
  }
  // JavaScript's bit operators give signed results, so `~2` and `1 << 31` are negative.
  if (masks.test(field.name) && typeof value === "number" && value === (value | 0)) {
    return value >>> 0;
  }
  return value;
}

function at<T>(path: string, action: () => T): T {
  try {
    return action();
  } catch (cause) {
    throw new TypeError(`${path}: ${(cause as Error).message}`, { cause });
  }
}
