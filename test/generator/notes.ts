// API notes for the library in project/handles. They leave out `freed`, which would hide a double free.
import type { MemberNote, Notes, TypeNote } from "../../src/notes/define.ts";

const common: Partial<TypeNote> = {
  free: (value) => value.free(),
  frees: ["free"],
  duplicate: (value) => value.duplicate(),
};

const members: Record<string, MemberNote> = {
  bytes: { result: "view" },
  absorb: { args: ["consumed"] },
  visit: { args: [{ keep: "borrowed", callback: { result: "held" } }] },
  later: { receiver: "untilSettled" },
};

export const notes: Notes = {
  package: "handles",
  types: {
    Tile: { ...common, is: (value) => value.brand === "tile", plain: true, unique: true },
    Port: { ...common, is: (value) => value.brand === "port" },
    Part: { is: (value) => value.constructor?.name === "Part" },
  },
  members: Object.fromEntries(
    ["Tile", "Port"].flatMap((type) => Object.entries(members).map(([name, note]) => [`${type}.${name}`, note])),
  ),
};
