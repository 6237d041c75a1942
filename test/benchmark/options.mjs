import { parseArgs } from 'node:util';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    list: { type: 'boolean' },
    keep: { type: 'boolean' },
    profile: { type: 'boolean' },
    runs: { type: 'string', default: '3' },
    timeout: { type: 'string', default: '120' },
  },
});

function wholeNumber(name) {
  if (!/^[1-9]\d*$/.test(values[name])) throw new Error(`--${name} takes a whole number above 0`);
  return Number(values[name]);
}

export const options = {
  names: positionals,
  listsNames: values.list,
  keepsInputs: values.keep || values.profile,
  profiles: values.profile,
  runs: wholeNumber('runs'),
  timeoutSeconds: wholeNumber('timeout'),
};
