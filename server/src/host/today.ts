/** In UTC, as the dates of measurements are. */
export function today(): string {
  return new Date().toISOString().slice(0, 10);
}
