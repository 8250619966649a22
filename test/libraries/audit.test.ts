import { expect, test } from "vitest";
import { builtinNotes } from "../../dist/notes/builtin.js";
import { audit } from "./audit.ts";

// The platform is no package, and has an audit of its own.
test.for(builtinNotes.filter((notes) => notes.package !== "standard"))(
  "the notes of $package decide every member, and name only real ones",
  { timeout: 60_000 },
  (notes) => {
    const { undecided, missing, members } = audit(notes);
    expect({ undecided, missing }).toEqual({ undecided: [], missing: [] });
    expect(members).toBeGreaterThan(20);
  },
);

test("the audit finds what notes leave out or misspell", { timeout: 60_000 }, () => {
  const notes = builtinNotes.find((each) => each.package === "manifold-3d")!;
  const { "Manifold.warp": warp, ...members } = notes.members!;
  const types = { ...notes.types, CrossSection: { ...notes.types!.CrossSection, frees: [] } };
  expect(audit({ ...notes, types, members: { ...members, "Manifold.wrap": warp } })).toMatchObject({
    undecided: ["CrossSection.delete looks like a free method", "Manifold.warp takes a callback"],
    missing: ["Manifold.wrap"],
  });
});
