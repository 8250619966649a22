// Objects are grouped by origin: one type, made at one site.
import { Flag, type Header } from "../runtime/core/header.ts";
import { nameOf } from "../runtime/core/release.ts";
import { formatSite, NOWHERE, type Site } from "./sites.ts";
import type { Gauge } from "./timeline.ts";

export interface Origin {
  type: string;
  site: Site;
  /** A resource is a Managed or library object. A root is a module-level variable, or a class's static fields. */
  role: "resource" | "holder" | "box" | "root";
  created: number;
  live: Gauge;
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
  if (flags & Flag.BOX && flags & Flag.COLLECTION) return "list of children";
  if (flags & Flag.BOX) return flags & Flag.ROOT ? "module-level variable" : "shared variable";
  if (flags & Flag.PROMISE) return "Promise";
  if (flags & Flag.GENERATOR) return "generator";
  if (isClass(value)) return `class ${value.name}`;
  if (typeof value === "function" && kind === undefined) return "closure";
  return publicName(nameOf(value, kind) ?? (flags & Flag.COLLECTION ? "record" : "object"), kind?.name);
}

/** Bundlers rename a class whose name is taken: `Array` becomes `Array$1`, `_Array` or `Array2`. */
function publicName(name: string, noted: string | undefined): string {
  const plain = name.replace(/(?<=.)\$\d+$/, "");
  if (noted === undefined) return plain;
  return plain.replace(/^_|\d+$/g, "") === noted ? noted : plain.replace(/^_/, "");
}

export function formatOrigin({ type, site }: Origin): string {
  return site === NOWHERE ? type : `${type} (${formatSite(site)})`;
}
