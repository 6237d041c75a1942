import { EventEmitter } from 'node:events';
import { expect, test, vi } from 'vitest';
import { REAL_DISK } from '../host/files/disk';
import { BackgroundIndex } from './background-index';
import { Uris } from './uris';

test('file events from node_modules do not touch the disk', async () => {
  const host = { events: new EventEmitter(), index: vi.fn(() => Promise.resolve(false)) };
  const index = new BackgroundIndex({ host, roots: ['/repo'], uris: new Uris() } as never, vi.fn());
  const realPath = vi.spyOn(REAL_DISK, 'realPath');
  index.recordEvents([{ uri: 'file:///repo/node_modules/a/package.json', type: 1 }]);
  expect(realPath).not.toHaveBeenCalled();
  index.recordEvents([{ uri: 'file:///repo/web.yaml', type: 1 }]);
  expect(realPath).toHaveBeenCalled();
  await index.whenIdle();
  realPath.mockRestore();
});
