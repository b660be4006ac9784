import { expect } from 'chai';
import fc from 'fast-check';
import { serviceProblem } from '../../../src/plan/service-problem.js';
import { decodeLedger, encodeLedger } from '../../../src/windows/ledger.js';
import type { HostFacts } from '../../../src/windows/types.js';
import {
  change,
  edit,
  editLayers,
  expandable,
  host,
  NEW,
  OLD,
  plan,
  restart,
  undo,
} from './support.js';

/** A host as `verification: boot` observes it. */
function unread(facts: HostFacts, variables: boolean, overrides = false): HostFacts {
  const services = facts.services.map((service) => ({
    ...service,
    processes: service.processes.map((process) => ({
      ...process,
      environment: null,
      writtenSince: { variables, overrides },
    })),
  }));
  return { ...facts, services, ledger: facts.ledger && decodeLedger(encodeLedger(facts.ledger)) };
}

const STEPS = {
  boot: (facts: HostFacts) => unread(restart(facts), false),
  'wproxy writes NEW': (facts: HostFacts) => unread(change(facts, { HTTP_PROXY: NEW }), true),
  'wproxy writes OLD': (facts: HostFacts) => unread(change(facts, { HTTP_PROXY: OLD }), true),
  'wproxy breaks off': (facts: HostFacts) => unread(change(facts, { HTTP_PROXY: NEW }, 0), true),
  'wproxy undoes': (facts: HostFacts) => (facts.ledger ? unread(undo(facts), true) : facts),
  'someone writes NEW': (facts: HostFacts) => unread(edit(facts, { HTTP_PROXY: NEW }), true),
  'someone writes OLD': (facts: HostFacts) => unread(edit(facts, { HTTP_PROXY: OLD }), true),
  'someone edits PATH': (facts: HostFacts) => unread(edit(facts, { PATH: 'C:\\k' }), true),
};
type Step = keyof typeof STEPS;

const start = () => unread(host({ registry: { HTTP_PROXY: OLD } }), false);
const after = (...steps: Step[]) => steps.reduce((facts, step) => STEPS[step](facts), start());
const kubelet = (facts: HostFacts, url: string) => plan({ HTTP_PROXY: url }, facts).services[0];

describe('verification by boot', () => {
  const histories: [Step[], string, string][] = [
    [[], OLD, 'current'],
    [[], NEW, 'stale'],
    [['wproxy writes NEW'], NEW, 'stale'],
    [['wproxy writes NEW', 'boot'], NEW, 'current'],
    [['wproxy writes NEW', 'wproxy undoes'], OLD, 'current'],
    [['wproxy writes NEW', 'boot', 'wproxy undoes'], OLD, 'stale'],
    [['wproxy writes NEW', 'boot', 'wproxy undoes', 'boot', 'someone edits PATH'], OLD, 'current'],
    [['someone writes NEW'], NEW, 'stale'],
    [['someone writes NEW', 'boot'], NEW, 'current'],
    [['wproxy writes NEW', 'boot', 'someone edits PATH'], NEW, 'current'],
    [['wproxy writes NEW', 'boot', 'someone writes OLD'], OLD, 'stale'],
    [
      ['wproxy writes NEW', 'boot', 'someone writes OLD', 'boot', 'someone writes NEW'],
      NEW,
      'stale',
    ],
    [['wproxy breaks off', 'boot', 'someone writes NEW'], NEW, 'stale'],
  ];
  for (const [steps, wanted, state] of histories) {
    it(`finds ${wanted === NEW ? 'NEW' : 'OLD'} ${state} after: ${steps.join(', ')}`, () => {
      expect(kubelet(after(...steps), wanted)).to.include({ state, verification: 'boot' });
    });
  }

  it("calls no service current for other values than its boot's, unless a restart of wproxy's was forestalled", () => {
    const steps = fc.array(fc.constantFrom(...(Object.keys(STEPS) as Step[])), { maxLength: 10 });
    const property = fc.property(steps, (history) => {
      fc.pre(!/wproxy[^,]*(,someone[^,]*)+,boot/.test(history.join()));
      const facts = after(...history);
      const booted = after(...history.slice(0, history.lastIndexOf('boot') + 1));
      const other = booted.variables.get('HTTP_PROXY')?.value === NEW ? OLD : NEW;
      expect(kubelet(facts, other).state).to.equal('stale');
    });
    fc.assert(property, { seed: 10, numRuns: 300 });
  });

  it('says that it does not know what a service holds, and why', () => {
    const verdict = kubelet(after('someone writes NEW'), NEW);
    expect(verdict.differences[0]).to.include({ variable: 'HTTP_PROXY', holds: '(not known)' });
    expect(serviceProblem([verdict])?.message).to.match(/^kubelet may hold .* was written after/);
  });

  it('blames an override, and wants a restart once it is gone', () => {
    const synced = after('wproxy writes NEW', 'boot');
    const shadowed = editLayers(synced, { Environment: [`HTTP_PROXY=${OLD}`] });
    expect(kubelet(shadowed, NEW).state).to.equal('overridden');
    expect(plan({ HTTP_PROXY: NEW, align: true }, shadowed).services[0].state).to.equal('stale');
    expect(kubelet(unread(synced, false, true), NEW).state).to.equal('stale');
  });

  it('repairs the type of a value without a restart, unless Windows may have expanded it', () => {
    const stored = (url: string) =>
      unread(host({ registry: { HTTP_PROXY: expandable(url) } }), false);
    expect(plan({ HTTP_PROXY: NEW }, stored(NEW)).restartReasons).to.eql([]);
    expect(kubelet(STEPS['wproxy writes NEW'](stored(NEW)), NEW).state).to.equal('current');
    const encoded = 'http://svc:a%40OS%40@new.example:3128';
    expect(kubelet(stored(encoded), encoded).state).to.equal('stale');
  });
});
