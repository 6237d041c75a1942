// Loaded into a measured process, to report its CPU time and memory. The programs that it runs are not counted.
const { writeFileSync } = process.getBuiltinModule('node:fs');

function usage() {
  const { user, system } = process.cpuUsage();
  return {
    cpu: (user + system) / 1000,
    peak: process.resourceUsage().maxRSS / 1024,
  };
}

process.on('message', () => process.send(usage()));
process.channel?.unref();
if (process.env.USAGE_FILE) process.on('exit', () => writeFileSync(process.env.USAGE_FILE, JSON.stringify(usage())));
