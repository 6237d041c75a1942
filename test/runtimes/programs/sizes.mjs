import { getHeapStatistics } from 'node:v8';

// V8's limit includes three semi-spaces, which the stand-in for `node` fixes at 1 MiB each.
console.log(`heap ${getHeapStatistics().heap_size_limit - 3 * 2 ** 20}`);
