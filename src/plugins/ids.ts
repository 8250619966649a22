// What a bundler's name for a module says about it.
import { installedPath } from "../project-files.ts";

export const moduleId: RegExp = /^[^\0?]*\.([cm]?[jt]s|[jt]sx|vue|svelte)(\?|$)/;

/** Files that are imported as text or as an address. */
export const notCode: RegExp = /[?&](raw|url|worker|sharedworker)(&|$)/;

/** Those, and packages. */
export const notSource: RegExp = new RegExp(`${installedPath.source}|${notCode.source}`);
