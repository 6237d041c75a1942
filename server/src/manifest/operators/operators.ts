import type { KindDefinition } from './definition';
import { BATCH } from './rows/batch';
import { DATABASES } from './rows/databases';
import { MESSAGING } from './rows/messaging';
import { MONITORING } from './rows/monitoring';
import { SERVING } from './rows/serving';

/** The kinds that are known without a config, as each operator is installed by default. */
export const OPERATORS: readonly KindDefinition[] = [...DATABASES, ...MONITORING, ...MESSAGING, ...SERVING, ...BATCH];
