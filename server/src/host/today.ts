/** Returns the date in UTC, as the dates of measurements are. */
export function getToday(): string {
  return new Date().toISOString().slice(0, 10);
}

/** Formats a time to the second, as snapshots and usage files store it. */
export function toTimestamp(date: Date): string {
  return date.toISOString().replace(/\.\d+/, '');
}
