// What a file's extension says about it.
export const sourceName: RegExp = /\.([cm]?[jt]s|[jt]sx)$/;
export const typescriptName: RegExp = /\.([cm]?ts|tsx)$/;
/** A file with scripts that the compiler of Vue or Svelte reads. */
export const componentName: RegExp = /\.(vue|svelte|svelte\.[jt]s)$/;
export const declarationName: RegExp = /\.d\.([cm]?ts|[^./]+\.ts)$/;

/** The JavaScript that a declaration file describes. */
export function describedBy(declarations: string): string {
  return declarations.replace(/\.d\.([cm]?)ts$/, ".$1js");
}
