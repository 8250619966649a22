import { type Argument, defineNotes, type Notes, type TypeNote } from "../define.ts";
import { embindStandIn } from "./embind.ts";
import { has, orItsClass } from "./recognise.ts";

/** A mesh is a copy, so nothing points into a handle. Its size is left out: asking for it would run a lazy operation. */
const handle: Omit<TypeNote, "is"> = {
  free: (value) => value.delete(),
  freed: (value) => value.isDeleted(),
  frees: ["delete"],
  standIn: embindStandIn,
  collectable: true,
  plain: true,
};

/** A callback that sees only numbers, and runs before the call returns. */
const runsNow: Argument = { keep: "borrowed", callback: { result: "ignored" } };

/** The defaults say the rest: every operation borrows its operands and gives a new handle. */
export const manifold: Notes = defineNotes({
  package: "manifold-3d",
  versions: ">=2.5.1 <4.1",
  root: has("Manifold", "CrossSection", "setup"),
  classes: { Manifold: orItsClass(has("isAliasOf", "genus")) },
  types: {
    Manifold: { ...handle, is: (value) => value.$$?.ptrType?.registeredClass?.name === "Manifold" && "genus" in value },
    CrossSection: { ...handle, is: (value) => value.$$?.ptrType?.registeredClass?.name === "CrossSection" },
    ExecutionContext: {
      ...handle,
      is: (value) => value.$$?.ptrType?.registeredClass?.name === "ExecutionContext" && "cancel" in value,
    },
  },
  uncounted: ["ManifoldToplevel"],
  members: {
    // A mesh uses the arrays that it is given, which may be views of other memory.
    "Mesh.constructor": { rest: "keptByResult" },
    "CrossSection.warp": { args: [runsNow] },
    "CrossSection.warpBatch": { args: [runsNow] },
    "Manifold.warp": { args: [runsNow] },
    "Manifold.warpBatch": { args: [runsNow] },
    "Manifold.setProperties": { args: ["borrowed", runsNow] },
    "Manifold.levelSet": { args: [runsNow] },
    "ExecutionContext.levelSet": { args: [runsNow] },
  },
});
