// What a bundler's name for a module says about it.
import { installedPath } from "../project-files.ts";

export const moduleId: RegExp = /^[^\0?]*\.([cm]?[jt]s|[jt]sx|vue|svelte)(\?|$)/;

/** Packages, and files that are imported as text or as an address. */
export const notSource: RegExp = new RegExp(`${installedPath.source}|[?&](raw|url|worker|sharedworker)(&|$)`);
