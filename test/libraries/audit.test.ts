import { expect, test } from "vitest";
import { builtinNotes } from "../../dist/notes/builtin.js";
import manifest from "../../package.json" with { type: "json" };
import { audit } from "./audit.ts";

/** The other versions of a package that the checkout installs. */
const aliasesOf = (name) =>
  Object.entries(manifest.devDependencies).flatMap(([alias, pin]) => (pin.startsWith(`npm:${name}@`) ? [alias] : []));

// Notes with no versions describe the platform, which has an audit of its own, or extend those of another package.
test.for(builtinNotes.filter((notes) => notes.versions !== undefined))(
  "the notes of $package decide every member, and name only real ones",
  { timeout: 60_000 },
  (notes) => {
    const audits = [notes.package, ...aliasesOf(notes.package)].map((name) => audit(notes, name));
    expect(audits.flatMap(({ undecided }) => undecided)).toEqual([]);
    // A name may belong to some of the versions only.
    expect(audits[0].missing.filter((name) => audits.every(({ missing }) => missing.includes(name)))).toEqual([]);
    expect(audits[0].members).toBeGreaterThan(20);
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
