export const device: GPUDevice;
export function live(): number;
