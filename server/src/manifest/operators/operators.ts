import type { KindDefinition } from './definition';
import { BATCH } from './rows/batch';
import { DATABASES } from './rows/databases';
import { MESSAGING } from './rows/messaging';
import { MONITORING } from './rows/monitoring';
import { SERVING } from './rows/serving';

/** The built-in definitions, which describe a default installation of each operator. */
export const OPERATORS: readonly KindDefinition[] = [...DATABASES, ...MONITORING, ...MESSAGING, ...SERVING, ...BATCH];
