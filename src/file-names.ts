// What a file's extension says about it.
export const sourceName: RegExp = /\.([cm]?[jt]s|[jt]sx)$/;
export const typescriptName: RegExp = /\.([cm]?ts|tsx)$/;
export const declarationName: RegExp = /\.d\.([cm]?ts|[^./]+\.ts)$/;

/** The JavaScript that a declaration file describes. */
export function describedBy(declarations: string): string {
  return declarations.replace(/\.d\.([cm]?)ts$/, ".$1js");
}
