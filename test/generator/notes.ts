// API notes for the library in project/handles.
import type { MemberNote, Notes, TypeNote } from "../../src/notes/define.ts";

const common: Partial<TypeNote> = {
  free: (value) => value.allocation.reclaim(),
  frees: ["free"],
  duplicate: (value) => value.duplicate(),
};

/** What foreign code may be given. `freed` does not show tsarc's own frees, so it hides no double free. */
const shared: Partial<TypeNote> = {
  ...common,
  freed: (value) => value.allocation.freedByHand,
  standIn: (value) => ({ allocation: value.allocation }),
};

const members: Record<string, MemberNote> = {
  bytes: { result: "view" },
  absorb: { args: ["consumed"] },
  visit: { args: [{ keep: "borrowed", callback: { result: "held" } }] },
  later: { receiver: "untilSettled" },
};

export const notes: Notes = {
  package: "handles",
  globals: ["handles"],
  root: (value) => typeof value.Tile === "function" && typeof value.flip === "function",
  types: {
    Tile: { ...shared, is: (value) => value.brand === "tile", plain: true, unique: true, collectable: true },
    Port: { ...shared, is: (value) => value.brand === "port" },
    Lock: { ...common, is: (value) => value.brand === "lock" },
    Part: { is: (value) => value.constructor?.name === "Part" },
  },
  members: {
    dispose: { manual: "freesArguments" },
    tidy: { manual: "runsCallback", result: "borrowed", args: [{ keep: "borrowed", callback: {} }] },
    ...Object.fromEntries(
      ["Tile", "Port", "Lock"].flatMap((type) =>
        Object.entries(members).map(([name, note]) => [`${type}.${name}`, note]),
      ),
    ),
  },
};

/** Where a type names its owner, every object has a header. So only the programs that need these notes get them. */
export const twigNotes: Notes = {
  package: "handles",
  types: { Twig: { is: (value) => value.constructor?.name === "Twig", plain: true, owner: (value) => value.owner } },
  members: { "Twig.children": { result: "owned" } },
};
