// Notes are loaded with no type check, and a misspelt word in one would be a silent leak or an early free.
import validRange from "semver/ranges/valid.js";
import type { ArgumentNote, CallbackNote, Keep, MemberNote, Notes, Result, TypeNote } from "../notes/define.ts";

/** Says what is wrong with the value at `path`, if anything is. */
type Rule = (value: unknown, path: string) => string | undefined;

const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

const first = (mistakes: (string | undefined)[]): string | undefined => mistakes.find(Boolean);

function kind(...types: string[]): Rule {
  return (value, path) =>
    types.includes(value === null ? "null" : typeof value) ? undefined : `${path} must be a ${types.join(" or ")}.`;
}

/** The words are a record's keys, so that the type checker notices one that is left out here. */
function word<Word extends string>(words: Record<Word, 1>): Rule {
  return (value, path) =>
    typeof value === "string" && Object.hasOwn(words, value)
      ? undefined
      : `${path} is ${JSON.stringify(value)}. Write one of: ${Object.keys(words).join(", ")}.`;
}

function list(rule: Rule): Rule {
  return (value, path) =>
    Array.isArray(value) ? first(value.map((item, i) => rule(item, `${path}[${i}]`))) : `${path} must be an array.`;
}

function table(rule: Rule): Rule {
  return (value, path) =>
    isRecord(value)
      ? first(Object.entries(value).map(([key, item]) => rule(item, `${path}[${JSON.stringify(key)}]`)))
      : `${path} must be an object.`;
}

function shape<Shape>(rules: Record<keyof Shape & string, Rule>, ...required: (keyof Shape & string)[]): Rule {
  return (value, path) => {
    if (!isRecord(value)) return `${path} must be an object.`;
    const keys = new Set([...Object.keys(value).filter((key) => value[key] !== undefined), ...required]);
    return first(
      [...keys].map((key) =>
        Object.hasOwn(rules, key)
          ? rules[key as keyof Shape & string](value[key], `${path}.${key}`)
          : `${path}.${key} is unknown. Write one of: ${Object.keys(rules).join(", ")}.`,
      ),
    );
  };
}

const text = kind("string");
const flag = kind("boolean");
const code = kind("function");

const keep = word<Keep>({
  borrowed: 1,
  consumed: 1,
  untilSettled: 1,
  keptByReceiver: 1,
  keptByResult: 1,
  freedByReceiver: 1,
  freedByResult: 1,
  changed: 1,
  collected: 1,
});

const callback = shape<CallbackNote>({
  indexAt: kind("number"),
  args: word<NonNullable<CallbackNote["args"]>>({ borrowed: 1, held: 1, owned: 1, duplicated: 1 }),
  result: word<NonNullable<CallbackNote["result"]>>({ held: 1, latest: 1, ignored: 1, consumed: 1, iterated: 1 }),
});

const argument: Rule = (value, path) => (isRecord(value) ? argumentNote : keep)(value, path);
const argumentNote = shape<ArgumentNote>({ keep, callback, iterated: flag, enumerated: flag, fields: table(argument) });

const member: Rule = shape<MemberNote>({
  result: word<Result>({ owned: 1, borrowed: 1, immortal: 1, dependent: 1, view: 1, fresh: 1, freshNested: 1 }),
  resultType: kind("string", "null"),
  typedArray: flag,
  viewOf: kind("number"),
  returns: (value, path) => member(value, path),
  receiver: keep,
  args: list(argument),
  rest: argument,
  manual: word<NonNullable<MemberNote["manual"]>>({
    freesReceiver: 1,
    freesArguments: 1,
    returnsReceiver: 1,
    returnsArgument: 1,
    runsCallback: 1,
  }),
  holds: text,
  recursive: flag,
  observes: flag,
  lookedUp: code,
  refuse: text,
  via: kind("string", "function"),
  spares: list(text),
  exposes: list(text),
  flow: text,
  cancels: text,
  lingers: flag,
  replaceable: flag,
});

const type = shape<TypeNote>(
  {
    is: code,
    free: code,
    freeAsync: code,
    freed: code,
    frees: list(text),
    bytes: code,
    alive: code,
    standIn: code,
    collectable: flag,
    finalized: flag,
    plain: flag,
    unique: flag,
    stored: code,
    handedOver: code,
    duplicate: code,
    owner: code,
    parts: code,
    interior: code,
    keptByOwner: flag,
    isView: code,
    owns: code,
    records: list(text),
    tree: shape<NonNullable<TypeNote["tree"]>>(
      { parent: code, children: code, leftWhenFreed: flag },
      "parent",
      "children",
    ),
    identity: code,
    references: code,
    elements: code,
    consumedByConversion: flag,
    called: member,
    overrides: table(callback),
  },
  "is",
);

const notes = shape<Notes>(
  {
    package: text,
    also: list(text),
    globals: list(text),
    root: code,
    classes: table(code),
    versions: (value, path) =>
      typeof value === "string" && validRange(value) !== null ? undefined : `${path} must be a semver range.`,
    types: table(type),
    uncounted: list(text),
    defaults: shape<NonNullable<Notes["defaults"]>>({ call: member, read: member }),
    members: table(member),
  },
  "package",
);

export function findMistake(value: unknown): string | undefined {
  return isRecord(value) ? notes(value, "notes") : "the default export must be defineNotes({ … }), or a list of them.";
}
