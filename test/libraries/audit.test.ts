import { expect, test } from "vitest";
import { builtinNotes } from "../../dist/notes/builtin.js";
import { audit } from "./audit.ts";

// Notes with no versions describe the platform, which has an audit of its own, or extend those of another package.
test.for(builtinNotes.filter((notes) => notes.versions !== undefined))(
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
