// Styles come from an asynchronous store, as they would from a settings service.
export interface Style {
  colour: [red: number, green: number, blue: number];
  /** A style with no width fills its shape. */
  width?: number;
}

export async function loadStyle(series: number, highlighted: boolean): Promise<Style> {
  await Promise.resolve();
  return { colour: [(series * 37) % 256, (series * 91) % 256, 128], width: highlighted ? 2 : undefined };
}
