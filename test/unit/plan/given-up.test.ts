import { expect } from 'chai';
import { change, edit, host, ledgerOf, plan, registryOf, restart, synced } from './support.js';

const FIRST = { env: { SITE: 'oak' } };
const SECOND = { env: { SITE: 'elm' } };

describe('a name that leaves env', () => {
  for (const registry of [{}, { SITE: 'theirs' }] as Record<string, string>[]) {
    it(`keeps a value that was set by hand since, over ${JSON.stringify(registry)}`, () => {
      const facts = restart(edit(synced(host({ registry }), FIRST), { SITE: 'by hand' }));
      expect(plan({}, facts)).to.deep.include({ changes: [], restartReasons: [] });
    });
  }

  for (const steps of [0, 1]) {
    it(`is removed after an update that broke off after ${steps} values`, () => {
      const facts = change(synced(host(), FIRST), SECOND, steps);
      expect(registryOf(synced(facts, {}))).to.eql({});
    });
  }

  it('is removed where the ledger does not say what was written', () => {
    const facts = synced(host(), FIRST);
    const variables = [{ name: 'SITE', original: null, secret: false }];
    const ledger = { ...ledgerOf(facts), owned: { ...ledgerOf(facts).owned, variables } };
    expect(registryOf(synced({ ...facts, ledger }, {}))).to.eql({});
  });
});
