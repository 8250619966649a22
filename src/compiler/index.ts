// The compiler, as its callers see it.
export * from "./api.ts";
export { formatDiagnostic } from "./check/format.ts";
export { Project } from "./project.ts";
export { SharedTypeScript } from "./types/shared.ts";
