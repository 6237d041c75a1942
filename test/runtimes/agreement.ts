// What must hold between the product and each runtime.
import { expect } from 'vitest';
import { computeHeaps } from '../../server/src/kubernetes/heaps/heap';
import { getContainers } from '../../server/src/kubernetes/objects/objects';
import { UNIT } from '../../server/src/kubernetes/quantity';
import { Fixture, MAIN, ROOT } from '../support/fixture';
import { bytesOf, manifestOf } from './container';

const RULE = 'invalid-runtime-size';

/** A runtime rounds its heap to its own alignment. */
function expectSize(alignment, actual, wanted, context) {
  expect(Math.abs(actual - wanted), `${context}\n${actual} is not ${wanted}`).toBeLessThanOrEqual(alignment);
}

function predictedHeap(manifest, limit) {
  const [object] = new Fixture(manifest).analysis.fileAt(`${ROOT}/${MAIN}`).manifests[0].manifest.objects;
  const [heap] = computeHeaps(getContainers(object)[0], BigInt(bytesOf(limit)) * UNIT);
  return heap && Number(heap.nanos / UNIT);
}

export async function expectSameVerdict(image, launch) {
  const manifest = manifestOf(image, launch);
  const { sizes, log } = await image.run(manifest);
  const message = new Fixture(manifest).message(RULE);
  expect(message ? 'stops' : 'starts', `${log}\n${message ?? 'No finding.'}`).toBe(sizes ? 'starts' : 'stops');
}

/** It stops as written. After the fix it starts, and prints `meant` for `key`. */
export async function expectMended(image, launch, meant, key = 'heap') {
  const manifest = manifestOf(image, launch);
  const before = await image.run(manifest);
  expect(before.sizes, before.log).toBeUndefined();
  await expectAfterFix(image, manifest, 'Change to', meant, key);
}

export async function expectLowered(image, launch, meant) {
  await expectAfterFix(image, manifestOf(image, launch), 'Lower the', meant, 'heap');
}

async function expectAfterFix(image, manifest, title, meant, key) {
  const { sizes, log } = await image.run(new Fixture(manifest).apply(title)[MAIN]);
  expect(sizes, log).toBeDefined();
  expectSize(key === 'heap' ? image.alignment : 0, sizes[key], bytesOf(meant), log);
}

/** Where the product knows of no heap, the program must have the one that it has with no settings. */
export async function expectSameHeap(image, { limit = '512Mi', ...launch }) {
  const manifest = manifestOf(image, { ...launch, limit });
  const { sizes, log } = await image.run(manifest);
  expect(sizes, log).toBeDefined();
  const wanted = predictedHeap(manifest, limit) ?? (await image.run(manifestOf(image, { limit }))).sizes.heap;
  expectSize(image.alignment, sizes.heap, wanted, log);
}
