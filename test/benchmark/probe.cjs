// Loaded into a measured process, to report its memory.
const { writeFileSync } = process.getBuiltinModule('node:fs');
const peakMegabytes = () => process.resourceUsage().maxRSS / 1024;

process.on('message', () => {
  globalThis.gc?.();
  process.send({ peak: peakMegabytes(), heap: process.memoryUsage().heapUsed / 2 ** 20 });
});
process.channel?.unref();
if (process.env.PEAK_FILE) process.on('exit', () => writeFileSync(process.env.PEAK_FILE, String(peakMegabytes())));
