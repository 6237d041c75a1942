import type { Location } from '../../../server/src/lsp/protocol';

export type PageMessage = { type: 'ready' } | { type: 'select'; target: string } | { type: 'open'; location: Location };
