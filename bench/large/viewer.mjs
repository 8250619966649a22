// The declaration file beside this one keeps it from being compiled.
export const show = (image) => image.rows;
