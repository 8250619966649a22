// How the IR refers to API notes. The emit pass writes each reference into the output once.
import type { MemberNote, Notes, TypeNote } from "../../notes/define.ts";

export interface Library {
  sources: readonly Notes[];
}

export interface CountedType {
  name: string;
  note: TypeNote;
  notes: Library;
}

/** A member's note, and what the compiler knows about one call of it. The runtime's `NotedSite` explains the facts. */
export interface SiteReference {
  member: { notes: Library; note: MemberNote; key?: string };
  types: readonly CountedType[];
  receiver?: CountedType;
  facts: Partial<
    Record<
      "constructs" | "awaited" | "drains" | "unsure" | "offers" | "quiet" | "marks" | "at" | "hosted",
      true | number
    >
  >;
}
