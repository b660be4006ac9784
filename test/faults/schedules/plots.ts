/** Orders of acts that chance would take too long to find. The drawn acts come in the middle. */
import type { Act } from './schedule.js';

const sync = (publish: Act['publish'], more: Partial<Act> = {}): Act => ({
  command: 'sync',
  publish,
  ...more,
});

export const PLOTS = {
  'interleaved revisions': {
    before: [sync('newer', { maxRestarts: 1 }), sync('bad')],
    after: [sync('newer'), { command: 'rollback' }],
  },
  'split inventory': {
    before: [sync('good'), sync('newer', { inventory: 'east' })],
    after: [{ command: 'rollback', inventory: 'west' }],
  },
  'Lease lost after a rollback': {
    before: [sync('good'), { command: 'rollback' }],
    after: [sync('good', { mishap: { name: 'Lease replaced' } })],
  },
  'ledger lost before a rollback': {
    before: [sync('good')],
    after: [{ command: 'rollback', mishap: { name: 'ledger lost' } }],
  },
  'neighbour uninstalled': {
    before: [sync('good'), { command: 'rollback', inventory: 'east' }],
    after: [{ command: 'uninstall', inventory: 'west' }, sync('good', { inventory: 'east' })],
  },
  'bad value, run after run': {
    before: [sync('bad', { maxRestarts: 2 })],
    after: [sync('bad'), sync('bad')],
  },
  'pods that stay away': {
    before: [sync('good', { mishap: { name: 'pods do not start' } }), sync('good')],
    after: [],
  },
  'a bystander down': {
    // With two hosts, `minAvailable` would hold the other one back first.
    thirdHost: true,
    before: [sync('good', { mishap: { name: 'kubelet dies' }, inventory: 'east' })],
    after: [],
  },
} satisfies Record<string, { thirdHost?: true; before: Act[]; after: Act[] }>;
