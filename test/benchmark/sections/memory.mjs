import { repository } from '../inputs/repositories.mjs';
import { heapOverEdits } from '../measure/editing.mjs';
import { row } from '../table.mjs';

export const memory = {
  async heap() {
    const [before, after] = await heapOverEdits(repository(100, 100));
    row({
      measure: 'Heap after 10,000 more edits, against before',
      ours: `${after.toFixed(1)} MB`,
      other: `${before.toFixed(1)} MB`,
      ratio: `${(after / before).toFixed(2)}× as much`,
      limit: 'under 1.1× as much',
      isMet: after < before * 1.1,
    });
  },
};
