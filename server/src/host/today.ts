/** In UTC, as the dates of measurements are. */
export function today(): string {
  return new Date().toISOString().slice(0, 10);
}

/** To the second, as snapshots and usage files have it. */
export function timestampOf(date: Date): string {
  return date.toISOString().replace(/\.\d+/, '');
}
