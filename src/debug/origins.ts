// Objects are grouped by origin: one type, made at one site.
import { Flag, type Header } from "../runtime/core/header.ts";
import { nameOf } from "../runtime/core/release.ts";
import { formatSite, NOWHERE, type Site } from "./sites.ts";

export interface Origin {
  type: string;
  site: Site;
  /** A resource is a Managed or library object. A root is a module-level variable, or a class's static fields. */
  role: "resource" | "holder" | "box" | "root";
  /** For a resource, its type's place in the timeline. */
  series: number;
  created: number;
  live: number;
  peak: number;
}

function isClass(value: object | undefined): value is Function {
  return typeof value === "function" && Object.getOwnPropertyDescriptor(value, "prototype")?.writable === false;
}

export function roleOf({ flags }: Header, value: object | undefined): Origin["role"] {
  if (flags & (Flag.MANAGED | Flag.LIBRARY)) return "resource";
  if (flags & Flag.ROOT || isClass(value)) return "root";
  return flags & Flag.BOX ? "box" : "holder";
}

export function typeOf({ flags, kind }: Header, value: object | undefined): string {
  if (flags & Flag.BOX) return flags & Flag.ROOT ? "module-level variable" : "shared variable";
  if (flags & Flag.PROMISE) return "Promise";
  if (flags & Flag.GENERATOR) return "generator";
  if (isClass(value)) return `class ${value.name}`;
  if (typeof value === "function" && kind === undefined) return "closure";
  return nameOf(value, kind) ?? (flags & Flag.COLLECTION ? "record" : "object");
}

export function formatOrigin({ type, site }: Origin): string {
  return site === NOWHERE ? type : `${type} (${formatSite(site)})`;
}
