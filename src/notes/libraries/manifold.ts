import { type Argument, defineNotes, type Notes, type TypeNote } from "../define.ts";

const handle: TypeNote = {
  is: (value) => value.$$ !== undefined && typeof value.isAliasOf === "function",
  free: (value) => value.delete(),
  freed: (value) => value.isDeleted(),
  frees: ["delete"],
  plain: true,
};

/** It sees numbers only, and runs before the call returns. */
const runsNow: Argument = { keep: "borrowed", callback: { result: "ignored" } };

/** The defaults say the rest: every operation borrows its operands and gives a new handle. */
export const manifold: Notes = defineNotes({
  package: "manifold-3d",
  versions: "~4.0.0",
  types: { Manifold: handle, CrossSection: handle, ExecutionContext: handle },
  uncounted: ["ManifoldToplevel"],
  members: {
    "CrossSection.warp": { args: [runsNow] },
    "CrossSection.warpBatch": { args: [runsNow] },
    "Manifold.warp": { args: [runsNow] },
    "Manifold.warpBatch": { args: [runsNow] },
    "Manifold.setProperties": { args: ["borrowed", runsNow] },
    "Manifold.levelSet": { args: [runsNow] },
    "ExecutionContext.levelSet": { args: [runsNow] },
  },
});
