import { expect } from 'chai';
import fc from 'fast-check';
import type { HostFacts } from '../../../src/windows/types.js';
import { ISSUING_CA, PROXY_CA, SECOND_CA } from '../../harness/support/certificates.js';
import {
  change,
  expandable,
  host,
  intermediatesOf,
  layersOf,
  NEW,
  OLD,
  plan,
  PLANTED,
  registryOf,
  restart,
  rootsOf,
  synced,
  undo,
  undoPlan,
} from './support.js';

const RUNS = { seed: 20260105, numRuns: 500 };

const some = <T extends object>(model: { [K in keyof T]: fc.Arbitrary<T[K]> }) =>
  fc.record(model, { requiredKeys: [], noNullPrototype: true });

const url = fc.constantFrom(OLD, NEW, `http://svc:${PLANTED}@proxy.example`);
const noProxy = fc.constantFrom('.svc', '.svc,a.test', 'A.test,.svc', '*');
const word = fc.constantFrom('a', 'b', '%OS%');
const roots = fc.subarray([PROXY_CA, SECOND_CA, ISSUING_CA]);
const winhttp = fc.record(
  { proxy: fc.constantFrom('a:80', 'b:80'), bypass: fc.constantFrom('', '*') },
  { noNullPrototype: true },
);
const stored = (text: fc.Arbitrary<string>) =>
  fc.oneof(text, text.map(expandable), fc.constant(''));
const entries = some({ HTTP_PROXY: url, NO_PROXY: noProxy, MODE: word, PATH: word }).map((values) =>
  Object.entries(values).map(([name, value]) => `${name}=${value}`),
);

const found = fc.record({
  registry: some({
    HTTP_PROXY: stored(url),
    HTTPS_PROXY: stored(url),
    NO_PROXY: stored(noProxy),
    MODE: stored(word),
    THEIRS: word,
  }),
  roots,
  intermediates: fc.subarray([ISSUING_CA]),
  winhttp,
  layers: some({ Environment: entries, AppEnvironment: entries, AppEnvironmentExtra: entries }),
});
const wanted = some({
  HTTP_PROXY: url,
  HTTPS_PROXY: url,
  NO_PROXY: noProxy,
  env: some({ MODE: word }),
  secrets: some({ TOKEN: fc.constantFrom(PLANTED, `${PLANTED}-2`) }),
  roots,
  winhttp,
  align: fc.boolean(),
});
const history = fc.array(wanted, { maxLength: 3 });
const managedHost = fc
  .tuple(found, history)
  .map(([first, settings]) => synced(host(first), ...settings));
/** How many values an earlier attempt wrote, if there was one. */
const attempt = fc.option(fc.nat(8), { nil: undefined });

/** An entry that is put back goes to the end of its list. */
function stateOf(facts: HostFacts) {
  const layers = Object.entries(layersOf(facts)).map(([layer, each]) => [layer, each.toSorted()]);
  return [registryOf(facts), rootsOf(facts), intermediatesOf(facts), facts.winhttp, layers];
}

describe('for any host and settings', () => {
  it('carrying out the plan leaves an empty one', () => {
    const property = fc.property(managedHost, wanted, attempt, (facts, settings, steps) => {
      const after = plan(settings, synced(change(facts, settings, steps), settings));
      expect(after).to.deep.include({ changes: [], restartReasons: [] });
      const blamed = after.services.flatMap(({ differences }) => differences);
      if (settings.align)
        expect(blamed.filter(({ variable }) => /PROXY/.test(variable))).to.eql([]);
    });
    fc.assert(property, RUNS);
  });

  it('undoing gives back the original', () => {
    const property = fc.property(managedHost, wanted, attempt, (facts, settings, steps) => {
      const undone = restart(undo(synced(change(facts, settings, steps), settings)));
      expect(stateOf(undone)).to.eql(stateOf(facts));
      expect(undoPlan(undone)).to.deep.include({ changes: [], restartReasons: [] });
    });
    fc.assert(property, RUNS);
  });

  it('wanting nothing removes the proxy and what wproxy added, and no more', () => {
    const property = fc.property(found, history, (first, settings) => {
      const cleared = synced(host(first), ...settings, {});
      const { MODE, THEIRS } = first.registry;
      const textOf = (value: typeof MODE) => (typeof value === 'object' ? value.value : value);
      const { MODE: left, THEIRS: untouched, ...rest } = registryOf(cleared);
      expect([textOf(left), untouched, rest]).to.eql([textOf(MODE), THEIRS, {}]);
      expect(rootsOf(cleared)).to.eql(rootsOf(host(first)));
      expect(intermediatesOf(cleared)).to.eql(intermediatesOf(host(first)));
      expect(cleared.winhttp).to.eql(first.winhttp);
    });
    fc.assert(property, RUNS);
  });

  it('no stage of a change or of its undoing shows a secret', () => {
    const property = fc.property(managedHost, wanted, attempt, (facts, settings, steps) => {
      const written = change(facts, settings, steps);
      const plans = [
        ...[facts, written].map((each) => plan(settings, each)),
        ...[written, restart(written), undo(restart(written))].map(undoPlan),
      ];
      const text = JSON.stringify(plans.map(({ changes, services }) => [changes, services]));
      expect(text).not.to.include(PLANTED);
    });
    fc.assert(property, RUNS);
  });
});
